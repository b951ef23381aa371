import {
  DeleteMountTargetCommand,
  DescribeMountTargetsCommand,
  type MountTargetDescription,
} from "@aws-sdk/client-efs";
import { unless } from "../../../engine/errors.js";
import { type Aws, type AwsKind, gather, partOf, refs } from "../context.js";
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

/** A mount target has no tags. One of a foreign file system shows through its interface. */
export const mountTargetKind: AwsKind<string> = {
  name: "efs:mount-target",
  mayUse: ["efs:file-system"],
  list: async (aws) =>
    (await mountTargets(aws, await ownFileSystems(aws))).map(
      ({ MountTargetId: id = "", FileSystemId, SubnetId, LifeCycleState }) => {
        const fileSystem = refs("efs:file-system", FileSystemId);
        const state = LifeCycleState === "deleting" ? "deleting" : undefined;
        return {
          id,
          claims: partOf(fileSystem),
          state,
          uses: [...fileSystem, ...refs("ec2:subnet", SubnetId)],
          data: FileSystemId,
        };
      },
    ),
  remove: ({ efs }, { id }) => efs.send(DeleteMountTargetCommand, { MountTargetId: id }),
  async poll(aws, batch) {
    const found = await mountTargets(
      aws,
      batch.map(({ data }) => data),
    );
    return found.map(({ MountTargetId: id = "", LifeCycleState: status }) => ({ id, status }));
  },
};
