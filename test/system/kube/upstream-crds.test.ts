/** CI runs the suites on the real CRDs, so this is what keeps the small ones true to them. */
import { expect, test } from "@jest/globals";
import { upstreamCrds } from "../../support/upstream-crds.js";

const ALL = [""];

/** One line for each thing that a schema says. */
function factsOf({ type, required = [], properties = {}, items }, path) {
  return [
    `${path} is ${type}`,
    ...required.map((name) => `${path} needs ${String(name)}`),
    ...Object.entries(properties).flatMap(([name, schema]) => factsOf(schema, `${path}.${name}`)),
    ...(items ? factsOf(items, `${path}[]`) : []),
  ];
}

const factsIn = (crds) =>
  crds.flatMap(({ metadata, spec }) =>
    spec.versions.flatMap(({ name, storage, subresources, schema }) => [
      `${metadata.name}/${name} is ${spec.scope} ${spec.names.kind}, stored: ${storage}`,
      ...(subresources?.status ? [`${metadata.name}/${name} has a status`] : []),
      ...factsOf(schema.openAPIV3Schema, `${metadata.name}/${name}`),
    ]),
  );

(process.env.UPSTREAM_CRDS ? test : test.skip)("the small CRDs say nothing that those in UPSTREAM_CRDS do not", () => {
  const real = new Set(factsIn(upstreamCrds(ALL)));
  const own = factsIn(upstreamCrds(ALL, ""));
  expect(own).toContain("clusters.cluster.x-k8s.io/v1beta1.spec.paused is boolean");
  expect(own.filter((fact) => !real.has(fact))).toEqual([]);
});

test("a folder that is named but missing is an error, and the small CRDs do not take its place", () => {
  expect(() => upstreamCrds(ALL, "/nonexistent")).toThrow("UPSTREAM_CRDS is set, but there is no /nonexistent/hive");
});
