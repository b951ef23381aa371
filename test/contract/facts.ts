/**
 * A contract is a list of facts, and the product keeps it if it shows them all. It may show more.
 * `released/` holds what version 0.1.0 (commit df49914) did, and `added.yaml` what has been promised since.
 */
import { readFileSync } from "node:fs";
import { expect } from "@jest/globals";
import { parse } from "yaml";

const read = (file) => parse(readFileSync(new URL(file, import.meta.url), "utf8"));

export const released = (name) => read(`released/${name}.yaml`);
export const added = read("added.yaml");

export function expectFacts(shown, promised) {
  expect(promised.length).toBeGreaterThan(0);
  expect({ broken: promised.filter((fact) => !shown.includes(fact)) }).toEqual({ broken: [] });
}

/** Where programs act on the value. Elsewhere it is wording, a time or a cloud's ID, and only its type counts. */
const EXACT = /(^|\.)(target\..*|outcome|phase|completed|infraID|region|running)$|^conditions\[\w+\]\.(status|reason)$/;

/** Each leaf of a JSON value as `path=value` or `path:type`. An item of a list is known by its `kind` or `type`. */
export function factsOf(value, path = "") {
  if (Array.isArray(value)) {
    const items = value.flatMap((item) => factsOf(item, `${path}[${item.kind ?? item.type ?? ""}]`));
    return [...new Set([`${path}:array`, ...items])];
  }
  if (value !== null && typeof value === "object") {
    return Object.entries(value).flatMap(([key, item]) => factsOf(item, path ? `${path}.${key}` : key));
  }
  return [EXACT.test(path) || value === null ? `${path}=${value}` : `${path}:${typeof value}`];
}

/** The flags that a help text lists: each name, whether it takes a value, and its default if that is one word. */
export function factsOfHelp(help) {
  return help.split(/\n(?! {4})/).flatMap((entry) => {
    const [, short, long, value] = /^ {2}(?:(-\w), )?(--[\w-]+)( [<[])?/.exec(entry) ?? [];
    const [, preset] = /\(default:\s+"?([\w:-]+)"?\)/.exec(entry) ?? [];
    if (!long) return [];
    return [value ? `${long} VALUE` : long, short && `${short} is ${long}`, preset && `${long}=${preset}`].filter(
      Boolean,
    );
  });
}

/** The type and labels of each metric, with the values of the labels that are there from the start. */
export function factsOfMetrics(text) {
  const facts = text.split("\n").flatMap((line) => {
    if (line.startsWith("# TYPE ")) return line.slice("# TYPE ".length);
    const [, name, labels = ""] = /^(\w+)\{(.*)\}/.exec(line) ?? [];
    return [...labels.matchAll(/(\w+)="([^"]*)"/g)].map(([, label, value]) =>
      ["le", "cause"].includes(label) ? `${name} ${label}=${value}` : `${name} ${label}`,
    );
  });
  return [...new Set(facts)];
}
