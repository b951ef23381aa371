/** VMs and templates. `Destroy_Task` deletes every disk that one has, so what is not its own is detached first. */
import { perDiscovery } from "../../../engine/discovery.js";
import { CloudError, hasCode } from "../../../engine/errors.js";
import { except } from "../../../engine/lists.js";
import { oneOf } from "../../shared/amounts.js";
import { type Context, FOLDER, TASKS_AT_ONCE, TEMPLATE, VM, VOLUME, type VSphereKind } from "../context.js";
import { disksInSnapshots, disksOf, foreignDisks, type Hardware, readHardware } from "../listings/disks.js";
import { type Entity, refTo } from "../listings/inventory.js";
import { estateOf } from "../ownership/index.js";
import { type Described, describeEntity, destroyEntity, isOurs } from "./entities.js";

const LOOK_ALIKE =
  "it is named for the cluster, but has neither its tag nor a generated name in its folder; if it is the cluster's, attach the tag and run again, or remove it with govc vm.destroy";

const foreignFiles = (hardware: Hardware): string[] => foreignDisks(hardware).map(({ files: [file = ""] }) => file);

function obstacleOf({ kind }: Entity, hardware: Hardware | undefined, inSnapshots: string[] = []): string | undefined {
  const [file] = [...(hardware ? foreignFiles(hardware) : []), ...inSnapshots];
  if (!file || !(kind === TEMPLATE || hardware?.hasSnapshots)) return undefined;
  const [cause, cure] =
    kind === TEMPLATE ? ["a template", "convert it to a VM"] : ["a snapshot", "delete its snapshots"];
  return `its deletion would take ${file} along, which cannot be detached from ${cause}; ${cure}, then run again`;
}

export const machinesOf = perDiscovery(async (context: Context): Promise<Described[]> => {
  const estate = await estateOf(context);
  const all = estate.all
    .filter(({ kind }) => kind !== FOLDER)
    .map((vm) => ({
      ...describeEntity(context, estate, vm, LOOK_ALIKE),
      createdAt: vm.createdAt,
      ...(vm.kind === VM && { running: vm.running, usage: vm.running ? oneOf(vm.size) : undefined }),
    }));
  if (!all.some(isOurs)) return all;
  const disks = await disksOf(context);
  return all.map((found) => {
    const { data: vm } = found;
    if (!isOurs(found)) return found;
    return { ...found, usedBy: disks.borrowersOf(vm).map(refTo), obstacle: obstacleOf(vm, disks.of(vm)) };
  });
});

/** The disks are read once more, since a machine that was dying may have got another. */
async function remove(context: Context, { data: vm }: Described): Promise<void> {
  const hardware = await readHardware(vm);
  if (!hardware) return;
  if (!hardware.readable)
    throw new CloudError(
      "inUse",
      "its disks cannot be read. It is being cloned, or is orphaned or inaccessible; if so, repair it, or remove it with govc vm.unregister",
    );
  const obstacle = obstacleOf(vm, hardware, await disksInSnapshots(vm, hardware));
  if (obstacle) throw new CloudError("fatal", obstacle);
  // With no `fileOperation`, the file stays.
  const deviceChange = foreignDisks(hardware).map(({ device }) => ({
    operation: "remove",
    device: { "@xsi:type": "VirtualDisk", ...device },
  }));
  const args = { spec: { changeVersion: hardware.version || undefined, deviceChange } };
  if (deviceChange.length > 0) {
    await vm.vCenter.tasks.run({ method: "ReconfigVM_Task", on: vm, args, changes: vm.id }).catch((error: unknown) => {
      // It may be the disk that is not found. Only a listing can say that the VM has gone.
      throw hasCode(error, "NotFound") ? new CloudError("inUse", error.message) : error;
    });
  }
  const listed = (await disksOf(context)).of(vm);
  for (const file of except(foreignFiles(hardware), listed ? foreignFiles(listed) : []))
    context.runtime.warn(
      `${vm.name} got the disk ${file} during the run. It is detached, and stays unless it is a volume of the cluster's.`,
    );
  await destroyEntity(vm);
}

const listOf =
  (kind: string) =>
  async (context: Context): Promise<Described[]> =>
    (await machinesOf(context)).filter(({ data }) => data.kind === kind);

export const vmKind: VSphereKind<Entity> = {
  name: VM,
  role: "machine",
  mayUse: [VOLUME],
  concurrency: TASKS_AT_ONCE,
  list: listOf(VM),
  async stop(_, { data: vm }) {
    await vm.vCenter.tasks.run({ method: "PowerOffVM_Task", on: vm, changes: vm.id }).catch((error: unknown) => {
      if (!hasCode(error, "InvalidPowerState")) throw error;
    });
  },
  remove,
};

export const templateKind: VSphereKind<Entity> = {
  name: TEMPLATE,
  category: "machines",
  list: listOf(TEMPLATE),
  remove,
};
