import {
  DeregisterImageCommand,
  DescribeImageAttributeCommand,
  DisableImageDeregistrationProtectionCommand,
} from "@aws-sdk/client-ec2";
import { asBackup } from "../backups.js";
import { type AwsKind, refs, tagged } from "../context.js";
import { images } from "../ec2-sources.js";
import { markAsOwned } from "../ec2-tags.js";
import { imagesBySnapshot, imagesOnOwnSnapshots, refuseIfShared, snapshotsOf } from "../image-use.js";

/** An image must go before its snapshots, so those that are the cluster's only through it get its owner tag first. */
export const imageKind: AwsKind = {
  name: "ec2:image",
  mayUse: ["ec2:snapshot"],
  async list(aws) {
    const found = await Promise.all([images.tagged(aws), imagesOnOwnSnapshots(aws)]);
    return found.flat().map((image) => ({
      ...asBackup(tagged(aws, image.ImageId, image.Tags)),
      name: image.Name,
      createdAt: image.CreationDate ? new Date(image.CreationDate) : undefined,
      protection: image.DeregistrationProtection?.startsWith("enabled") ? "deregistration protection" : undefined,
      uses: refs("ec2:snapshot", ...snapshotsOf(image)),
    }));
  },
  async remove(aws, { id: ImageId, tags, uses = [] }) {
    const attribute = aws.ec2.send(DescribeImageAttributeCommand, { ImageId, Attribute: "launchPermission" });
    await refuseIfShared(
      aws,
      attribute.then((reply) => reply.LaunchPermissions),
    );
    const users = await imagesBySnapshot(aws);
    await markAsOwned(
      aws,
      uses.filter(({ id }) => !users.get(id)?.foreign),
      tags,
    );
    await aws.ec2.send(DeregisterImageCommand, { ImageId });
  },
  unprotect: ({ ec2 }, { id }) => ec2.send(DisableImageDeregistrationProtectionCommand, { ImageId: id }),
};
