import { afterAll, beforeAll, describe } from "@jest/globals";
import { hex, volumeIn } from "../support/azure/cluster.js";
import { Azure, SUBSCRIPTION, shortID } from "../support/azure/index.js";
import { holdsPromises } from "./promises.js";

const ID = "alpha-x7k2p";

describe.each([
  ["the installer's network", false],
  ["a user's group, network and zone", true],
])("on the stand-in, with %s", (_, brought) => {
  let azure, cluster;
  beforeAll(async () => {
    azure = await Azure.start();
    azure.neighbours();
  });
  afterAll(() => azure.stop());

  const extra = (id, ...parts) => ({
    id: shortID(id),
    remove: () => [id, ...parts].forEach((one) => azure.store.remove(one)),
  });

  holdsPromises("azure", {
    infraID: ID,
    machineKind: "azure:vm",
    requestID: /^[\da-f-]{36}$/,
    site: () => [],
    place: () => SUBSCRIPTION,
    inventory: () => azure.inventory(),
    seed: () => (cluster = azure.cluster(ID, { brought })).dir,
    stranger() {
      const { network } = azure;
      const parts = [
        network.idOf("Microsoft.Compute/disks", "jenkins_OSDisk"),
        network.idOf("Microsoft.Network/networkInterfaces", "jenkins-nic"),
      ];
      return extra(network.vm("jenkins", cluster.subnets[1]), ...parts);
    },
    lookAlike: () => extra(azure.network.address(`${ID}-a${hex(31)}`)),
    volume: () => extra(volumeIn(cluster.group)),
    seedAnother: () => azure.cluster("beta-b4c5d", { brought }).infraID,
    protect() {
      const { tags } = azure.store.get(cluster.group.id);
      tags["teardown.dev_protect"] = "true";
      return () => delete tags["teardown.dev_protect"];
    },
    proxy(gate) {
      azure.rest();
      azure.server.gate = ({ method, path, write }) =>
        gate({ write, deletes: method === "DELETE", machine: /\/virtualmachines(\/[^/]+)?$/.test(path) });
      return { env: azure.env, stop: () => azure.deletions.idle() };
    },
  });
});
