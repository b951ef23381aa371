import { expect, test } from "@jest/globals";
import { groupByCluster, judge } from "../../../../src/operations/scan/clusters.js";

const HOUR = 3_600_000;
const kind = { name: "thing", list: async () => [] };
const thing = (id, claims, more = {}) => ({ kind, resource: { id, claims, ...more } });
const owned = (cluster) => ({ by: "other", cluster, evidence: "" });
const shared = (cluster) => ({ by: "shared", cluster, evidence: "" });
const partOf = (id) => ({ by: "parent", parent: { kind: "thing", id }, evidence: "" });
const aged = (hours) => thing("x", [], { createdAt: new Date(Date.now() - hours * HOUR) });

test("a cluster counts what it owns and the parts of that, but not what it borrows or what is gone", () => {
  const groups = groupByCluster([
    thing("network", [owned("a")]),
    thing("subnet", [partOf("network")]),
    thing("port", [partOf("subnet")]),
    thing("tenant", [partOf("network"), owned("b")]),
    thing("contested", [owned("a"), owned("b")]),
    thing("borrowed", [owned("a"), shared("a")]),
    thing("ended", [owned("c")], { state: "gone" }),
    thing("nobody's", []),
  ]);
  expect([...groups].map(([cluster, found]) => [cluster, found.map(({ resource }) => resource.id)])).toEqual([
    ["a", ["network", "contested", "subnet", "port"]],
    ["b", ["tenant", "contested"]],
  ]);
});

test("age is that of the oldest dated resource, and undated remains are old only on request", () => {
  const filter = { olderThanMs: 24 * HOUR };
  expect(judge("a", [aged(1), aged(25), thing("x", [])], filter)).toBe("chosen");
  expect(judge("a", [aged(23), thing("x", [])], { ...filter, includeUndated: true })).toBe("passed");
  expect(judge("a", [thing("x", [], { createdAt: new Date(Number.NaN) })], filter)).toBe("undated");
  expect(judge("a", [thing("x", [])], { ...filter, includeUndated: true })).toBe("chosen");
});

test("a glob matches the whole infraID, and a negation widens nothing", () => {
  const chosen = (...match) => ["ci-1", "ci", "my-ci-1", "prod"].filter((id) => judge(id, [], { match }) === "chosen");
  expect([chosen("ci"), chosen("ci-*"), chosen("ci-*", "!ci-2")]).toEqual([["ci"], ["ci-1"], ["ci-1"]]);
});

test("one resource with an excluding tag leaves out its whole cluster", () => {
  const found = [thing("x", []), thing("y", [], { tags: { keep: "" } })];
  const rules = [{ key: "keep" }, { key: "keep", value: "" }, { key: "keep", value: "yes" }, { key: "constructor" }];
  expect(rules.map((rule) => judge("a", found, { excludeTags: [rule] }))).toEqual([
    "passed",
    "passed",
    "chosen",
    "chosen",
  ]);
});
