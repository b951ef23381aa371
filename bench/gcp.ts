/** Clusters of 6 and of 60 machines on the stand-in, whose deletions take time. */
import { deepStrictEqual, strictEqual } from "node:assert";
import { Gcp } from "../test/support/gcp/index.js";
import { figure, measure } from "./support/measure.js";

const MASTERS = 3;
const SECONDS = { instances: 60, networks: 20, other: 10 };
/** An instance, its subnet, and the network. The load balancers go meanwhile. */
const CHAIN = SECONDS.instances + SECONDS.other + SECONDS.networks;

for (const machines of [6, 60]) {
  const gcp = await Gcp.start();
  try {
    for (const neighbour of ["alpha-x7k2p-b4n9q", "bravo-b4c5d"]) gcp.cluster(neighbour);
    const before = gcp.inventory();
    const { dir, make, workers, labels } = gcp.cluster("alpha-x7k2p", {
      masters: MASTERS,
      workers: machines - MASTERS,
    });
    for (const worker of workers) make.attach(worker, make.volume(labels));
    [gcp.clock.seconds, gcp.server.latencyMs, gcp.page] = [SECONDS, 80, 500];
    const run = await measure(["destroy", "cluster", "--dir", dir, "--output", "json"], { env: gcp.env });
    strictEqual(run.report.outcome, "Completed", run.report.message);
    deepStrictEqual(gcp.inventory(), before);
    const { calls } = gcp.server;
    figure(`${machines} machines: seconds`, run.seconds);
    figure(`${machines} machines: times the chain of ${CHAIN} s`, run.seconds / CHAIN, 1.15);
    figure(`${machines} machines: calls`, calls.length);
    figure(`${machines} machines: refused calls`, calls.filter(({ status }) => status >= 400 && status !== 404).length);
    figure(`${machines} machines: peak MB`, run.megabytes, 150);
  } finally {
    gcp.stop();
  }
}
