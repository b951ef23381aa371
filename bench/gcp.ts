/** Clusters of 6 and of 60 machines on the stand-in, whose deletions take time. */
import { Gcp } from "../test/support/gcp/index.js";
import { measureChain } from "./support/chain.js";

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
    await measureChain(gcp, { dir, before, machines, chain: CHAIN });
  } finally {
    gcp.stop();
  }
}
