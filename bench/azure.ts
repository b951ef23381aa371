/** Clusters of 6 and of 60 machines on the stand-in, whose deletions take time. */
import { volumeIn } from "../test/support/azure/cluster.js";
import { Azure } from "../test/support/azure/index.js";
import { measureChain } from "./support/chain.js";

const MASTERS = 3;
const SECONDS = { virtualmachines: 60, resourcegroups: 45, privatednszones: 25, other: 10, reserved: 0 };
/** A VM, its interface, the network, the NAT gateway, that one's address, and the empty group. */
const CHAIN = SECONDS.virtualmachines + 4 * SECONDS.other + SECONDS.resourcegroups;

for (const machines of [6, 60]) {
  const azure = await Azure.start();
  try {
    azure.neighbours();
    const before = azure.inventory();
    const { dir, vms, group } = azure.cluster("alpha-x7k2p", { masters: MASTERS, workers: machines - MASTERS });
    for (const vm of vms.slice(MASTERS)) group.attach(vm, volumeIn(group));
    [azure.deletions.seconds, azure.server.latencyMs, azure.arm.page] = [SECONDS, 80, 50];
    await measureChain(azure, { dir, before, machines, chain: CHAIN });
  } finally {
    azure.stop();
  }
}
