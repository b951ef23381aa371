import { DeleteSnapshotCommand } from "@aws-sdk/client-ec2";
import { backupMark } from "../backups.js";
import { type AwsKind, partOf, refs, tagged } from "../context.js";
import { images, snapshots } from "../ec2-sources.js";
import { orFromIndex } from "../tag-index.js";
import { snapshotsOf } from "./images.js";

const found = orFromIndex<undefined>("ec2:snapshot", {
  name: "ec2:snapshot",
  async list(aws) {
    const [withTags, owned] = await Promise.all([snapshots.tagged(aws), images.marked(aws)]);
    const behind = await snapshots.where(
      aws,
      "snapshot-id",
      owned.flatMap(snapshotsOf).map(({ id }) => id),
    );
    return [...withTags, ...behind].map(({ SnapshotId, Tags, StartTime }) => {
      const parents = owned.filter((image) => snapshotsOf(image).some(({ id }) => id === SnapshotId));
      const claims = partOf(refs("ec2:image", ...parents.map(({ ImageId }) => ImageId)));
      return { ...tagged(aws, SnapshotId, Tags, claims), createdAt: StartTime };
    });
  },
  remove: ({ ec2 }, { id }) => ec2.send(DeleteSnapshotCommand, { SnapshotId: id }),
});

/** However a snapshot was found, its tags say whether it is a backup. */
export const snapshotKind: AwsKind = {
  ...found,
  list: async (aws) => (await found.list(aws)).map((one) => ({ ...one, backup: backupMark(one.tags) })),
};
