import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { describe, expect, test } from "@jest/globals";
import { parse } from "yaml";
import { ROOT } from "../support/command.js";
import { added, released } from "./facts.js";

const FOLDER = join(ROOT, "config/crd");
const shipped = readdirSync(FOLDER).map((file) => parse(readFileSync(join(FOLDER, file), "utf8")));

const within = (few, many) => few.every((item) => many.includes(item));
const noLower = (then, now) => now === undefined || now >= then;
const noHigher = (then, now) => now === undefined || now <= then;

/** When a keyword still accepts all that it did. Those that are not here must be equal. */
const ACCEPTS = {
  required: (then = [], now = []) => within(now, then),
  enum: (then, now) => now === undefined || (then !== undefined && within(then, now)),
  // The pattern of a time only spells out its format.
  pattern: (then, now, { format }) => now === undefined || now === then || format === "date-time",
  ...Object.fromEntries(["maxLength", "maxItems", "maxProperties", "maximum"].map((key) => [key, noLower])),
  ...Object.fromEntries(["minLength", "minItems", "minProperties", "minimum"].map((key) => [key, noHigher])),
  description: () => true,
  // operator.test.ts tries the rules on an API server.
  "x-kubernetes-validations": () => true,
};

function breaks(then, now, path) {
  if (now === undefined) return [`${path} is gone`];
  return Object.keys({ ...then, ...now }).flatMap((key) => {
    if (key === "properties")
      return Object.entries(then[key] ?? {}).flatMap(([name, field]) =>
        breaks(field, now[key]?.[name], `${path}.${name}`),
      );
    if (["items", "additionalProperties"].includes(key) && then[key]) return breaks(then[key], now[key], `${path}[]`);
    if (ACCEPTS[key] ? ACCEPTS[key](then[key], now[key], then) : isDeepStrictEqual(then[key], now[key])) return [];
    return [`${path}: ${key} was ${JSON.stringify(then[key])}, and is ${JSON.stringify(now[key])}`];
  });
}

describe.each(Object.entries(released("crds")))("%s", (name, { group, scope, names, version }) => {
  const { spec } = shipped.find((crd) => crd.metadata?.name === name) ?? {};
  const served = spec?.versions.find((one) => one.name === version.name);

  test("keeps its names, scope and columns", () => {
    const lists = Object.entries(names).map(([key, value]) => [
      key,
      Array.isArray(value) ? expect.arrayContaining(value) : value,
    ]);
    expect(spec).toMatchObject({ group, scope, names: Object.fromEntries(lists) });
    expect(served).toMatchObject({
      served: true,
      subresources: version.subresources,
      additionalPrinterColumns: expect.arrayContaining(version.additionalPrinterColumns),
    });
  });

  test("accepts all that it did, with the same types and defaults", () => {
    const promised = JSON.parse(JSON.stringify(version.schema.openAPIV3Schema));
    Object.assign(promised.properties.status.properties, added.statusSchemas[name]);
    expect(breaks(promised, served.schema.openAPIV3Schema, "")).toEqual([]);
  });
});
