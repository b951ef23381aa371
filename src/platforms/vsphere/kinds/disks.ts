import { pluck } from "../../../engine/lists.js";
import { ifListed } from "../../shared/listing.js";
import { thingIn, type VSphereKind } from "../context.js";
import { disksOf, foreignDisks } from "../listings/disks.js";
import { refTo } from "../listings/inventory.js";
import { volumesOf } from "../listings/volumes.js";
import { isOurs } from "./entities.js";
import { machinesOf } from "./vms.js";

/** What is detached from the cluster's VMs and stays, such as a volume of the in-tree driver, which bears no mark. */
export const diskKind: VSphereKind<undefined> = {
  name: "vsphere:disk",
  category: "other",
  async list(context) {
    const vms = pluck((await machinesOf(context)).filter(isOurs), "data");
    if (vms.length === 0) return [];
    const disks = await disksOf(context);
    const volumes = context.scope === "cluster" ? await ifListed(volumesOf(context)) : [];
    const own =
      volumes &&
      new Set(
        pluck(
          volumes.filter(({ cluster }) => cluster === context.cluster),
          "key",
        ),
      );
    return vms.flatMap((vm) => {
      const hardware = disks.of(vm);
      const reason = `${vm.name} has it attached, but nothing proves it the cluster's, so it is only detached; govc datastore.rm deletes it`;
      return (hardware ? foreignDisks(hardware) : [])
        .filter(({ volume }) => volume === undefined || own?.has(volume) === false)
        .map(({ files: [file = ""] }) => ({
          id: thingIn(vm.vCenter, file, file).id,
          claims: [],
          related: { reason, to: [refTo(vm)] },
          data: undefined,
        }));
    });
  },
};
