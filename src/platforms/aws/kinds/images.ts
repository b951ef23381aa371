import {
  DeregisterImageCommand,
  DescribeImagesCommand,
  DisableImageDeregistrationProtectionCommand,
  type Image,
} from "@aws-sdk/client-ec2";
import type { Ref } from "../../../engine/model.js";
import { backupMark } from "../backups.js";
import { type AwsKind, refs, tagged } from "../context.js";
import { images, snapshots } from "../ec2-sources.js";
import { markAsOwned } from "../ec2-tags.js";
import { tagsOf } from "../subject.js";

export function snapshotsOf({ BlockDeviceMappings = [] }: Image): Ref[] {
  return refs("ec2:snapshot", ...BlockDeviceMappings.map(({ Ebs }) => Ebs?.SnapshotId));
}

/** An image must go before its snapshots, so those that are the cluster's only through it get its owner tag first. */
export const imageKind: AwsKind = {
  name: "ec2:image",
  mayUse: ["ec2:snapshot"],
  async list(aws) {
    const [found, owned] = await Promise.all([images.tagged(aws), snapshots.marked(aws)]);
    const needed = found.filter(({ Tags }) => aws.subject.marks(Tags)).flatMap(snapshotsOf);
    const ids = new Set([...owned.map(({ SnapshotId }) => SnapshotId), ...needed.map(({ id }) => id)]);
    const input = { Owners: ["self"], IncludeDisabled: true, MaxResults: 1000 };
    const all = ids.size > 0 ? await aws.ec2.all(DescribeImagesCommand, input, (page) => page.Images) : [];
    const users = all.filter(
      (image) => image.State !== "deregistered" && snapshotsOf(image).some(({ id }) => ids.has(id)),
    );
    return [...found, ...users].map((image) => ({
      ...tagged(aws, image.ImageId, image.Tags),
      name: image.Name,
      createdAt: image.CreationDate ? new Date(image.CreationDate) : undefined,
      backup: backupMark(tagsOf(image.Tags)),
      protection: image.DeregistrationProtection?.startsWith("enabled") ? "deregistration protection" : undefined,
      uses: snapshotsOf(image),
    }));
  },
  async remove(aws, { id, tags, uses = [] }) {
    await markAsOwned(aws, uses, tags);
    await aws.ec2.send(DeregisterImageCommand, { ImageId: id });
  },
  unprotect: ({ ec2 }, { id }) => ec2.send(DisableImageDeregistrationProtectionCommand, { ImageId: id }),
};
