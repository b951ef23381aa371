import * as api from "@aws-sdk/client-ec2";
import { type AwsKind, listEach, perRun, refs, tagged } from "../context.js";
import { images } from "../listings/ec2.js";
import { markAsOwned } from "../listings/ec2-tags.js";
import { imagesBySnapshot, imagesOnOwnSnapshots, refuseIfShared, snapshotsOf } from "../listings/images.js";
import { forRelated } from "../listings/reads.js";
import { asBackup } from "../ownership/backups.js";
import { UNTAGGED } from "../ownership/hints.js";

/** The installer's copy of the boot image, if it ended before it had tagged that. */
const untaggedCopies = perRun(async (aws) => {
  const { infraID } = aws.ownership.target ?? {};
  const names = infraID ? [`${infraID}-master`] : [];
  const found = await forRelated(aws, "an untagged boot image", images.where(aws, "name", names));
  return found.filter(({ Name = "", Tags = [] }) => names.includes(Name) && Tags.length === 0);
});

/** An image must go before its snapshots, so those that are the cluster's only through it get its owner tag first. */
export const imageKind: AwsKind = {
  name: "ec2:image",
  idPrefix: "ami-",
  permissions: {
    list: ["ec2:DescribeImages"],
    delete: [
      "ec2:CreateTags",
      "ec2:DeregisterImage",
      "ec2:DescribeImageAttribute",
      "ec2:DisableImageDeregistrationProtection",
    ],
    when: ({ protection }) => ({
      "ec2:CreateTags": undefined,
      "ec2:DescribeImageAttribute": false,
      "ec2:DisableImageDeregistrationProtection": protection !== undefined,
    }),
  },
  mayUse: ["ec2:snapshot"],
  async list(aws) {
    const found = await listEach(aws, images.tagged, imagesOnOwnSnapshots, untaggedCopies);
    const copies = new Set(found[2]);
    return found.flat().map((image) => ({
      ...asBackup(tagged(aws, image.ImageId, image.Tags)),
      ...(copies.has(image) && { related: { reason: UNTAGGED } }),
      name: image.Name,
      createdAt: image.CreationDate ? new Date(image.CreationDate) : undefined,
      protection: image.DeregistrationProtection?.startsWith("enabled") ? "deregistration protection" : undefined,
      uses: refs("ec2:snapshot", ...snapshotsOf(image)),
    }));
  },
  async remove(aws, { id: ImageId, tags, uses = [] }) {
    const attribute = aws.ec2.send(api.DescribeImageAttributeCommand, { ImageId, Attribute: "launchPermission" });
    await refuseIfShared(aws, attribute, "LaunchPermissions");
    const users = await imagesBySnapshot(aws);
    const unshared = uses.filter(({ id }) => !users.get(id)?.foreign);
    await markAsOwned(aws, unshared, tags);
    await aws.ec2.send(api.DeregisterImageCommand, { ImageId });
  },
  unprotect: ({ ec2 }, { id }) => ec2.send(api.DisableImageDeregistrationProtectionCommand, { ImageId: id }),
};
