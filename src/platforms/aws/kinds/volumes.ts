import { DeleteVolumeCommand, DescribeVolumesCommand } from "@aws-sdk/client-ec2";
import { type AwsKind, partOf, refs, tagged } from "../context.js";
import { ownInstances, source } from "../ec2-sources.js";

const volumes = source((ec2, Filters) =>
  ec2.all(DescribeVolumesCommand, { Filters }, (page) => page.Volumes?.filter(({ State }) => State !== "deleted")),
);

/** An untagged volume is the cluster's only if it is set to go with one of its instances. */
export const volumeKind: AwsKind = {
  name: "ec2:volume",
  async list(aws) {
    const [found, machines] = await Promise.all([volumes.tagged(aws), ownInstances(aws)]);
    const known = new Set(found.map(({ VolumeId }) => VolumeId));
    const disks = machines.flatMap(({ BlockDeviceMappings = [] }) =>
      BlockDeviceMappings.map(({ Ebs }) => Ebs?.VolumeId),
    );
    const untagged = await volumes.where(
      aws,
      "volume-id",
      disks.filter((id) => !known.has(id)),
    );
    return [...found, ...untagged].map(({ VolumeId, Tags, State, CreateTime, Attachments = [] }) => {
      const holders = Attachments.filter((attachment) => attachment.State !== "detached");
      const takers = holders.filter((attachment) => attachment.DeleteOnTermination);
      const machinesOf = (list: typeof holders): ReturnType<typeof refs> =>
        refs("ec2:instance", ...list.map(({ InstanceId }) => InstanceId));
      return {
        ...tagged(aws, VolumeId, Tags, partOf(machinesOf(takers), "deleted on termination of")),
        state: State === "deleting" ? "deleting" : undefined,
        createdAt: CreateTime,
        usedBy: machinesOf(holders),
      };
    });
  },
  remove: ({ ec2 }, { id }) => ec2.send(DeleteVolumeCommand, { VolumeId: id }),
  async poll(aws, batch) {
    const found = await volumes.where(
      aws,
      "volume-id",
      batch.map(({ id }) => id),
    );
    return found.map(({ VolumeId: id = "", State: status }) => ({ id, status }));
  },
};
