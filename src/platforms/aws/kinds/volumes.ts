import { DeleteVolumeCommand, type Instance } from "@aws-sdk/client-ec2";
import { GIB, pvcIn } from "../../shared/amounts.js";
import { type AwsKind, except, holding, listEach, partOf, pluck, refs, tagged, tiedTo } from "../context.js";
import { volumes } from "../listings/ec2.js";
import { ownInstances } from "../listings/machines.js";
import { asBackup } from "../ownership/backups.js";

/** AWS reserves these names for a root volume, whose mapping need not spell its name as the image does. */
const ROOT_DEVICE = /^\/dev\/(sda1?|xvda)$/;

function rootOf({ RootDeviceName, BlockDeviceMappings: disks = [] }: Instance): string | undefined {
  const root = disks.find(({ DeviceName }) => DeviceName === RootDeviceName);
  return (root ?? disks.find(({ DeviceName = "" }) => ROOT_DEVICE.test(DeviceName)))?.Ebs?.VolumeId;
}

/**
 * An untagged volume is the cluster's only if it is set to go with one of its instances. The owner tag of a restored one
 * is a copy, and it may be meant for another cluster, so it counts as a backup unless one of this cluster's has it.
 */
export const volumeKind: AwsKind = {
  name: "ec2:volume",
  idPrefix: "vol-",
  permissions: { list: ["ec2:DescribeVolumes"], delete: ["ec2:DeleteVolume"] },
  async list(aws) {
    const [found, machines] = await listEach(aws, volumes.tagged, ownInstances);
    const disks = machines.flatMap(({ BlockDeviceMappings = [] }) =>
      BlockDeviceMappings.map(({ Ebs }) => Ebs?.VolumeId),
    );
    const untagged = await volumes.where(aws, "volume-id", except(disks, pluck(found, "VolumeId")));
    const mounted = new Set(disks);
    const roots = new Set(machines.map(rootOf));
    return [...found, ...untagged].map(({ VolumeId, Tags, State, Size, VolumeType, CreateTime, Attachments = [] }) => {
      const holders = Attachments.filter((attachment) => attachment.State !== "detached");
      const takers = holders.filter((attachment) => attachment.DeleteOnTermination);
      const machinesOf = (list: typeof holders): ReturnType<typeof refs> =>
        refs("ec2:instance", ...pluck(list, "InstanceId"));
      const resource = tagged(aws, VolumeId, Tags, partOf(machinesOf(takers), "deleted on termination of"));
      const pvc = pvcIn(resource.tags);
      return {
        ...(mounted.has(VolumeId)
          ? tiedTo(resource, machinesOf(holders), "a machine of the cluster had it attached")
          : asBackup(resource)),
        state: State === "deleting" ? "deleting" : undefined,
        bootDisk: roots.has(VolumeId) && !pvc,
        ...holding(Size && Size * GIB, VolumeType),
        pvc,
        createdAt: CreateTime,
        usedBy: machinesOf(holders),
      };
    });
  },
  remove: ({ ec2 }, { id }) => ec2.send(DeleteVolumeCommand, { VolumeId: id }),
  async poll(aws, batch) {
    const found = await volumes.where(aws, "volume-id", pluck(batch, "id"));
    return found.map(({ VolumeId: id = "", State: status }) => ({ id, status }));
  },
};
