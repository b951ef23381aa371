import { expect, test } from "@jest/globals";
import { toDot } from "../../../src/cli/output/graph.js";
import { emptyReport } from "../../../src/engine/report.js";

const entry = (kind, id = kind) => ({ kind, id, evidence: "" });
const draw = (planned, edges) => toDot({ ...emptyReport("Planned", ""), planned }, edges, true);
const arrowsIn = (dot) => dot.match(/n\d+ -> n\d+/g);

test("sixty machines are one box and one arrow", () => {
  const machines = Array.from({ length: 60 }, (_, index) => entry("machine", `m${index}`));
  const dot = draw(
    [...machines, entry("subnet")],
    machines.map((from) => ({ from, to: entry("subnet") })),
  );
  expect(dot).toMatch(/machine × 60: to delete.*m4\\land 55 more/);
  expect(arrowsIn(dot)).toEqual(["n0 -> n1"]);
});

test("an arrow that a longer path implies is left out, but none in a ring is", () => {
  const [a, b, c, d] = ["a", "b", "c", "d"].map((kind) => entry(kind));
  const chain = [
    [a, b],
    [b, c],
    [a, c],
    [c, d],
  ].map(([from, to]) => ({ from, to }));
  expect(arrowsIn(draw([a, b, c, d], chain))).toEqual(["n0 -> n1", "n1 -> n2", "n2 -> n3"]);
  expect(arrowsIn(draw([a, b, c, d], [...chain, { from: d, to: a }]))).toContain("n0 -> n2");
});
