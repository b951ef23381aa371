import { afterAll, afterEach, beforeAll, describe, expect } from "@jest/globals";
import { REGION } from "../support/gcp/cluster.js";
import { Gcp, PROJECT, shortID } from "../support/gcp/index.js";
import { holdsPromises } from "./promises.js";

const ID = "alpha-x7k2p";

describe.each([
  ["a network of its own", false],
  ["a shared VPC", true],
])("on the stand-in, with %s", (_, shared) => {
  let gcp, cluster;
  beforeAll(async () => {
    gcp = await Gcp.start();
    for (const infraID of [`${ID}2-c5d6f`, `${ID}-b4n9q`]) gcp.cluster(infraID, { masters: 1, workers: 1, shared });
    gcp.page = 40;
  }, 400_000);
  afterEach(() => expect(gcp.server.faults).toEqual([]));
  afterAll(() => gcp.stop());

  const extra = (path) => ({ id: shortID(path), remove: () => gcp.compute.remove(path) });

  holdsPromises("gcp", {
    infraID: ID,
    machineKind: "gcp:instance",
    site: () => [],
    place: () => PROJECT,
    inventory: () => gcp.inventory(),
    seed: () => (cluster = gcp.cluster(ID, { shared })).dir,
    // On a shared network, it holds only the firewall rules that have its tag.
    stranger: () => extra(cluster.make.instance("jenkins", { tags: shared ? [`${ID}-worker`] : [] })),
    lookAlike: () => extra(gcp.user.put(`${REGION}/addresses`, `${ID}-bastion-ip`)),
    volume: () => extra(cluster.make.volume(cluster.labels)),
    seedAnother: () => gcp.cluster("beta-b4c5d", { shared }).infraID,
    protect() {
      const { labels } = gcp.compute.items.get(cluster.volumes[1]);
      gcp.compute.items.get(cluster.volumes[1]).labels = { ...labels, "teardown-dev-protect": "" };
      return () => (gcp.compute.items.get(cluster.volumes[1]).labels = labels);
    },
    proxy(gate) {
      gcp.server.calls = [];
      gcp.server.gate = ({ id = "", write }) =>
        gate({ write, deletes: write, machine: id.startsWith("compute.instances.") });
      return { env: gcp.env, stop: () => gcp.clock.idle() };
    },
  });
});
