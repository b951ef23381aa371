import { DeleteSnapshotCommand, DescribeSnapshotAttributeCommand } from "@aws-sdk/client-ec2";
import { except, pluck } from "../../../engine/lists.js";
import type { Resource } from "../../../engine/model.js";
import { GIB } from "../../shared/amounts.js";
import { listEach, refs } from "../../shared/listing.js";
import { type Aws, type AwsKind, holding, partOf, tagged, tiedTo } from "../context.js";
import { snapshots, volumes } from "../listings/ec2.js";
import { imagesBySnapshot, refuseIfShared } from "../listings/images.js";
import { forRelated } from "../listings/reads.js";
import { orFromIndex } from "../listings/tag-index.js";
import { asBackup } from "../ownership/backups.js";

/** The snapshots that somebody has taken of the cluster's volumes, whatever their tags. */
async function ofOwnVolumes(aws: Aws): ReturnType<typeof snapshots.where> {
  return snapshots.where(aws, "volume-id", pluck(await volumes.marked(aws), "VolumeId"));
}

async function list(aws: Aws): Promise<Resource<undefined>[]> {
  const [withTags, users] = await listEach(aws, snapshots.tagged, imagesBySnapshot);
  const [behind, taken] = await Promise.all([
    snapshots.where(aws, "snapshot-id", except(users.keys(), pluck(withTags, "SnapshotId"))),
    forRelated(aws, "untagged snapshots", ofOwnVolumes(aws)),
  ]);
  return [...taken, ...withTags, ...behind].map(({ SnapshotId = "", VolumeId, VolumeSize, Tags, StartTime }) => {
    const { own = [], foreign = false } = users.get(SnapshotId) ?? {};
    const parents = refs("ec2:image", ...own);
    // One that is behind a foreign image too may as well be that one's.
    const resource = {
      ...tagged(aws, SnapshotId, Tags, foreign ? [] : partOf(parents)),
      createdAt: StartTime,
      ...holding(VolumeSize && VolumeSize * GIB),
    };
    return foreign
      ? tiedTo(resource, parents, "it is behind an image of the cluster and a foreign one")
      : tiedTo(resource, refs("ec2:volume", VolumeId), "it was taken of a volume of the cluster");
  });
}

const found = orFromIndex({
  name: "ec2:snapshot",
  idPrefix: "snap-",
  permissions: {
    list: ["ec2:DescribeSnapshots"],
    delete: ["ec2:DeleteSnapshot", "ec2:DescribeSnapshotAttribute"],
    when: () => ({ "ec2:DescribeSnapshotAttribute": false }),
  },
  list,
  async remove(aws, { id: SnapshotId }) {
    const attribute = aws.ec2.send(DescribeSnapshotAttributeCommand, {
      SnapshotId,
      Attribute: "createVolumePermission",
    });
    await refuseIfShared(aws, attribute, "CreateVolumePermissions");
    await aws.ec2.send(DeleteSnapshotCommand, { SnapshotId });
  },
});

/** However a snapshot was found, its tags say whether it is a backup. */
export const snapshotKind: AwsKind = { ...found, list: async (aws) => (await found.list(aws)).map(asBackup) };
