/** Whom a mount target serves. It has no tags, so its place and its security groups speak for it. */
import type { IpPermission } from "@aws-sdk/client-ec2";
import type { MountTargetDescription } from "@aws-sdk/client-efs";
import { type Aws, type Claim, pluck, type TagList, tagsOf } from "../../context.js";
import { groups, interfaces, subnets, vpcs, vpcsInUse } from "../../listings/ec2.js";
import { foreignMachines } from "../../listings/machines.js";

const NFS_PORT = 2049;

export interface Strangers {
  /** Those of other clusters, if it is known which. */
  readonly claims: readonly Claim[];
  /** A foreign instance that it admits. */
  readonly machine?: string;
}

const admitsNfs = ({ IpProtocol, FromPort = 0, ToPort = 0 }: IpPermission): boolean =>
  IpProtocol === "-1" || (IpProtocol === "tcp" && FromPort <= NFS_PORT && NFS_PORT <= ToPort);

/** That another cluster borrows a thing says something only where this one does not. */
function othersOn({ ownership }: Aws, Tags: TagList | undefined): Claim[] {
  return ownership.has(Tags) ? ownership.rivals(Tags) : ownership.claims(tagsOf(Tags));
}

/** Undefined if it serves this cluster alone. */
export async function strangersAt(aws: Aws, target: MountTargetDescription): Promise<Strangers | undefined> {
  const { ownership } = aws;
  const [used, [port], [subnet]] = await Promise.all([
    vpcsInUse(aws),
    interfaces.where(aws, "network-interface-id", [target.NetworkInterfaceId]),
    subnets.where(aws, "subnet-id", [target.SubnetId]),
  ]);
  const guardIds = pluck(port?.Groups, "GroupId");
  const guards = await groups.where(aws, "group-id", guardIds);
  const peerIds = guards
    .flatMap(({ IpPermissions = [] }) => IpPermissions.filter(admitsNfs))
    .flatMap(({ UserIdGroupPairs = [] }) => pluck(UserIdGroupPairs, "GroupId"))
    .filter((id) => !guardIds.includes(id));
  const peers = await groups.where(aws, "group-id", peerIds);
  const claims = [...guards, ...peers].flatMap(({ Tags }) => othersOn(aws, Tags));
  if (claims.length > 0) return { claims };
  const unmarked = peers.filter(({ Tags }) => !ownership.has(Tags));
  const clients = await interfaces.where(aws, "group-id", pluck(unmarked, "GroupId"));
  const attached = clients.map(({ Attachment }) => Attachment?.InstanceId);
  const [machine] = await foreignMachines(aws, attached);
  if (machine) return { claims, machine: machine.id };
  if (ownership.has(subnet?.Tags) || [...guards, ...peers].some(({ Tags }) => ownership.marks(Tags))) return undefined;
  const neighbours = othersOn(aws, subnet?.Tags);
  if (used.has(subnet?.VpcId) && neighbours.length === 0) return undefined;
  const [vpc] = await vpcs.where(aws, "vpc-id", [subnet?.VpcId]);
  return { claims: [...neighbours, ...ownership.rivals(vpc?.Tags)] };
}
