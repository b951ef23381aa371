import type { IpPermission } from "@aws-sdk/client-ec2";
import {
  DeleteMountTargetCommand,
  DescribeMountTargetsCommand,
  type MountTargetDescription,
} from "@aws-sdk/client-efs";
import { unless } from "../../../engine/errors.js";
import type { Claim, Resource } from "../../../engine/model.js";
import { type Aws, type AwsKind, gather, partOf, refs } from "../context.js";
import { groups, interfaces, subnets, vpcs, vpcsInUse } from "../ec2-sources.js";
import { tagsOf } from "../subject.js";
import { ownFileSystems } from "./file-systems.js";

function mountTargets({ efs }: Aws, fileSystems: Iterable<string | undefined>): Promise<MountTargetDescription[]> {
  return gather([...new Set(fileSystems)], async (FileSystemId) => {
    const found = await unless(
      "gone",
      efs.all(DescribeMountTargetsCommand, { FileSystemId }, (page) => page.MountTargets),
    );
    return found?.filter(({ LifeCycleState }) => LifeCycleState !== "deleted") ?? [];
  });
}

const NFS_PORT = 2049;

const admitsNfs = ({ IpProtocol, FromPort = 0, ToPort = 0 }: IpPermission): boolean =>
  IpProtocol === "-1" || (IpProtocol === "tcp" && FromPort <= NFS_PORT && NFS_PORT <= ToPort);

/**
 * The claims of the other clusters that a mount target serves, or undefined if it serves this one alone. It has no tags,
 * so its place and its security groups speak for it. None means a stranger: it is where this cluster has nothing.
 */
async function servedClusters(aws: Aws, target: MountTargetDescription): Promise<Claim[] | undefined> {
  const { subject } = aws;
  const [used, [port], [subnet]] = await Promise.all([
    vpcsInUse(aws),
    interfaces.where(aws, "network-interface-id", [target.NetworkInterfaceId]),
    subnets.where(aws, "subnet-id", [target.SubnetId]),
  ]);
  const guards = await groups.where(
    aws,
    "group-id",
    (port?.Groups ?? []).map(({ GroupId }) => GroupId),
  );
  const peers = guards
    .flatMap(({ IpPermissions = [] }) => IpPermissions.filter(admitsNfs))
    .flatMap(({ UserIdGroupPairs = [] }) => UserIdGroupPairs.map(({ GroupId }) => GroupId));
  const admitted = [...guards, ...(await groups.where(aws, "group-id", peers))];
  const rivals = admitted.flatMap(({ Tags }) => subject.rivals(Tags));
  if (rivals.length > 0) return rivals;
  if (subject.has(subnet?.Tags) || admitted.some(({ Tags }) => subject.marks(Tags))) return undefined;
  const neighbours = subject.claims(tagsOf(subnet?.Tags));
  if (used.has(subnet?.VpcId) && neighbours.length === 0) return undefined;
  const [vpc] = await vpcs.where(aws, "vpc-id", [subnet?.VpcId]);
  return [...neighbours, ...subject.rivals(vpc?.Tags)];
}

async function describe(aws: Aws, target: MountTargetDescription): Promise<Resource<string>> {
  const { MountTargetId: id = "", FileSystemId, SubnetId, VpcId, LifeCycleState } = target;
  const fileSystem = refs("efs:file-system", FileSystemId);
  const state = LifeCycleState === "deleting" ? "deleting" : undefined;
  const others = state ? undefined : await servedClusters(aws, target);
  const [cluster] = others?.flatMap((claim) => ("cluster" in claim ? (claim.cluster ?? []) : [])) ?? [];
  return {
    id,
    name: others && `in ${VpcId ?? SubnetId}${cluster ? `, for cluster ${cluster}` : ""}`,
    claims: others ?? partOf(fileSystem),
    state,
    uses: [...fileSystem, ...refs("ec2:subnet", SubnetId)],
    data: FileSystemId,
  };
}

/** Those of the cluster's file systems. One of a foreign file system shows through its interface. */
export const mountTargetKind: AwsKind<string> = {
  name: "efs:mount-target",
  mayUse: ["efs:file-system"],
  list: async (aws) =>
    Promise.all((await mountTargets(aws, await ownFileSystems(aws))).map((one) => describe(aws, one))),
  remove: ({ efs }, { id }) => efs.send(DeleteMountTargetCommand, { MountTargetId: id }),
  async poll(aws, batch) {
    const found = await mountTargets(
      aws,
      batch.map(({ data }) => data),
    );
    return found.map(({ MountTargetId: id = "", LifeCycleState: status }) => ({ id, status }));
  },
};
