import { deepStrictEqual, strictEqual } from "node:assert";
import { figure, measure } from "./measure.js";

/** Destroys the cluster in `dir` on a stand-in, which must then be as `before`, and holds it against `chain` seconds. */
export async function measureChain(cloud, { dir, before, machines, chain }) {
  const run = await measure(["destroy", "cluster", "--dir", dir, "--output", "json"], { env: cloud.env });
  strictEqual(run.report.outcome, "Completed", run.report.message);
  deepStrictEqual(cloud.inventory(), before);
  const { calls } = cloud.server;
  figure(`${machines} machines: seconds`, run.seconds);
  figure(`${machines} machines: times the chain of ${chain} s`, run.seconds / chain, 1.15);
  figure(`${machines} machines: calls`, calls.length);
  figure(`${machines} machines: refused calls`, calls.filter(({ status }) => status >= 400 && status !== 404).length);
  figure(`${machines} machines: peak MB`, run.megabytes, 150);
}
