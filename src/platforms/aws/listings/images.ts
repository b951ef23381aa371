/** Which images stand on which snapshots, and who outside the account may use either. */
import { type Image } from "@aws-sdk/client-ec2";
import { CloudError } from "../../../engine/errors.js";
import { type Aws, listEach, orNone, perDiscovery, pluck } from "../context.js";
import { images, snapshots } from "./ec2.js";
import { ifAllowed } from "./reads.js";

export function snapshotsOf({ BlockDeviceMappings = [] }: Image): string[] {
  return BlockDeviceMappings.flatMap(({ Ebs }) => Ebs?.SnapshotId ?? []);
}

/** The images, whoever's they are, behind which is a snapshot of the cluster or of one of its images. */
export const imagesOnOwnSnapshots = perDiscovery(async (aws): Promise<Image[]> => {
  const [own, marked] = await listEach(aws, images.marked, snapshots.marked);
  const ids = new Set([...pluck(marked, "SnapshotId"), ...own.flatMap(snapshotsOf)]);
  if (ids.size === 0) return [];
  return (await images.all(aws)).filter((image) => snapshotsOf(image).some((id) => ids.has(id)));
});

/** By snapshot: the cluster's images that stand on it, and whether a foreign one does too. */
export const imagesBySnapshot = perDiscovery(async (aws) => {
  const [own, all] = await Promise.all([images.marked(aws), orNone(imagesOnOwnSnapshots(aws))]);
  const found = new Map<string, { readonly own: (string | undefined)[]; foreign: boolean }>();
  for (const image of own) {
    for (const id of snapshotsOf(image)) {
      if (!found.get(id)?.own.push(image.ImageId)) found.set(id, { own: [image.ImageId], foreign: false });
    }
  }
  for (const id of all.filter(({ Tags }) => !aws.ownership.marks(Tags)).flatMap(snapshotsOf)) {
    const users = found.get(id);
    if (users) users.foreign = true;
  }
  return found;
});

interface Grant {
  readonly UserId?: string;
  readonly Group?: string;
  readonly OrganizationArn?: string;
  readonly OrganizationalUnitArn?: string;
}

/** Throws if others may use an image or snapshot. No listing tells, so it is asked only of one that is about to go. */
export async function refuseIfShared<K extends string>(
  aws: Aws,
  read: Promise<{ [_ in K]?: Grant[] }>,
  field: K,
): Promise<void> {
  const reply = await ifAllowed(aws, "whether images and snapshots are shared with other accounts", read);
  const grant = reply?.[field]?.find(({ UserId }) => UserId !== aws.id);
  if (!grant) return;
  const whom = grant.UserId
    ? `account ${grant.UserId}`
    : (grant.OrganizationArn ?? grant.OrganizationalUnitArn ?? "everybody");
  throw new CloudError(
    "fatal",
    `it is shared with ${whom}; withdraw that, or accept it with ${aws.runtime.optionName("keep")}`,
  );
}
