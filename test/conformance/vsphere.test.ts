import { afterAll, beforeAll } from "@jest/globals";
import { describeOn } from "../support/rigs.js";
import { VCenter } from "../support/vsphere/index.js";
import { holdsPromises } from "./promises.js";

const ID = "alpha-x7k2p";

describeOn("vsphere", "VMware's simulator", () => {
  let vc, cluster, lock;
  beforeAll(async () => {
    vc = await VCenter.start();
    await vc.neighbours();
    lock = await vc.tag(await vc.category("teardown.dev/protect"), "production");
  }, 400_000);
  afterAll(() => vc?.stop());

  const extra = async (name, options) => {
    const key = await vc.vm(name, options);
    return { id: vc.id(key), remove: () => vc.removeVm(key) };
  };

  holdsPromises("vsphere", {
    infraID: ID,
    machineKind: "vsphere:vm",
    site: () => ["--vcenter", vc.host],
    place: () => vc.host,
    inventory: () => vc.inventory(),
    seed: async () => (cluster = await vc.cluster(ID)).dir,
    stranger: () => extra("jenkins", { folder: cluster.folders[0] }),
    lookAlike: () => extra(`${ID}-worker-9-b4c5d`, { state: "off" }),
    async volume() {
      const id = await vc.volume(ID, { policy: cluster.policy });
      return { id, remove: () => vc.removeVolume(id) };
    },
    seedAnother: async () => (await vc.cluster("beta-b4c5d")).infraID,
    async protect() {
      await vc.attach(lock, "Folder", cluster.folders[1]);
      return () => vc.attach(lock, "Folder", cluster.folders[1], "detach");
    },
    proxy(gate) {
      vc.front.gate = ({ method, body, write }) =>
        gate({ write, deletes: write, machine: method === "PowerOffVM_Task" || body.includes("runtime.powerState") });
      return { env: vc.env, stop: () => vc.front.idle() };
    },
  });
});
