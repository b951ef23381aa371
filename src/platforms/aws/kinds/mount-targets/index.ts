import * as api from "@aws-sdk/client-efs";
import { unless } from "../../../../engine/errors.js";
import { type Aws, type AwsKind, gather, partOf, pluck, type Resource, refs } from "../../context.js";
import { ownFileSystems } from "../file-systems.js";
import { strangersAt } from "./users.js";

function mountTargets({ efs }: Aws, fileSystems: Iterable<string | undefined>): Promise<api.MountTargetDescription[]> {
  return gather([...new Set(fileSystems)], async (FileSystemId) => {
    const listing = efs.all(api.DescribeMountTargetsCommand, { FileSystemId }, (page) => page.MountTargets);
    const found = await unless("gone", listing);
    return found?.filter(({ LifeCycleState }) => LifeCycleState !== "deleted") ?? [];
  });
}

async function describe(aws: Aws, target: api.MountTargetDescription): Promise<Resource<string>> {
  const { MountTargetId: id = "", FileSystemId, SubnetId, VpcId, LifeCycleState } = target;
  const fileSystem = refs("efs:file-system", FileSystemId);
  const state = LifeCycleState === "deleting" ? "deleting" : undefined;
  const others = state ? undefined : await strangersAt(aws, target);
  const [cluster] = others?.claims.flatMap((claim) => ("cluster" in claim ? (claim.cluster ?? []) : [])) ?? [];
  const client = cluster ? `cluster ${cluster}` : others?.machine;
  return {
    id,
    name: others && `in ${VpcId ?? SubnetId}${client ? `, for ${client}` : ""}`,
    claims: others?.claims ?? partOf(fileSystem),
    state,
    uses: [...fileSystem, ...refs("ec2:subnet", SubnetId)],
    data: FileSystemId,
  };
}

/** Those of the cluster's file systems. One of a foreign file system shows through its interface. */
export const mountTargetKind: AwsKind<string> = {
  name: "efs:mount-target",
  category: "network",
  permissions: { list: ["elasticfilesystem:DescribeMountTargets"], delete: ["elasticfilesystem:DeleteMountTarget"] },
  mayUse: ["efs:file-system"],
  list: async (aws) =>
    Promise.all((await mountTargets(aws, await ownFileSystems(aws))).map((one) => describe(aws, one))),
  remove: ({ efs }, { id }) => efs.send(api.DeleteMountTargetCommand, { MountTargetId: id }),
  async poll(aws, batch) {
    const found = await mountTargets(aws, pluck(batch, "data"));
    return found.map(({ MountTargetId: id = "", LifeCycleState: status }) => ({ id, status }));
  },
};
