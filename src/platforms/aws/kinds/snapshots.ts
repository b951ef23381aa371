import { DeleteSnapshotCommand, DescribeSnapshotAttributeCommand } from "@aws-sdk/client-ec2";
import type { Resource } from "../../../engine/model.js";
import { asBackup } from "../backups.js";
import { type Aws, type AwsKind, partOf, refs, tagged, tiedTo } from "../context.js";
import { snapshots, volumes } from "../ec2-sources.js";
import { imagesBySnapshot, refuseIfShared } from "../image-use.js";
import { forRelated } from "../optional.js";
import { orFromIndex } from "../tag-index.js";

/** The snapshots that somebody has taken of the cluster's volumes, whatever their tags. */
async function ofOwnVolumes(aws: Aws): ReturnType<typeof snapshots.where> {
  return snapshots.where(
    aws,
    "volume-id",
    (await volumes.marked(aws)).map(({ VolumeId }) => VolumeId),
  );
}

async function list(aws: Aws): Promise<Resource<undefined>[]> {
  const [withTags, users] = await Promise.all([snapshots.tagged(aws), imagesBySnapshot(aws)]);
  const known = new Set(withTags.map(({ SnapshotId }) => SnapshotId));
  const [behind, taken] = await Promise.all([
    snapshots.where(
      aws,
      "snapshot-id",
      [...users.keys()].filter((id) => !known.has(id)),
    ),
    forRelated(aws, "untagged snapshots", ofOwnVolumes(aws)),
  ]);
  return [...taken, ...withTags, ...behind].map(({ SnapshotId = "", VolumeId, Tags, StartTime }) => {
    const { own = [], foreign = false } = users.get(SnapshotId) ?? {};
    const parents = refs("ec2:image", ...own);
    // One that is behind a foreign image too may as well be that one's.
    const resource = { ...tagged(aws, SnapshotId, Tags, foreign ? [] : partOf(parents)), createdAt: StartTime };
    return foreign
      ? tiedTo(resource, parents, "it is behind an image of the cluster and a foreign one")
      : tiedTo(resource, refs("ec2:volume", VolumeId), "it was taken of a volume of the cluster");
  });
}

const found = orFromIndex<undefined>("ec2:snapshot", {
  name: "ec2:snapshot",
  list,
  async remove(aws, { id: SnapshotId }) {
    const attribute = aws.ec2.send(DescribeSnapshotAttributeCommand, {
      SnapshotId,
      Attribute: "createVolumePermission",
    });
    await refuseIfShared(
      aws,
      attribute.then((reply) => reply.CreateVolumePermissions),
    );
    await aws.ec2.send(DeleteSnapshotCommand, { SnapshotId });
  },
});

/** However a snapshot was found, its tags say whether it is a backup. */
export const snapshotKind: AwsKind = { ...found, list: async (aws) => (await found.list(aws)).map(asBackup) };
