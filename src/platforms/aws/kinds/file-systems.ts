import { DeleteFileSystemCommand, DescribeFileSystemsCommand, TagResourceCommand } from "@aws-sdk/client-efs";
import { unless } from "../../../engine/errors.js";
import { type Aws, type AwsKind, arnOf, gather, holding, orNone, perDiscovery, tagged } from "../context.js";
import { orFromIndex } from "../listings/tag-index.js";
import { asBackup } from "../ownership/backups.js";

export const tagInEfs: AwsKind["addTag"] = ({ efs }, { id }, Key, Value) =>
  efs.send(TagResourceCommand, { ResourceId: id, Tags: [{ Key, Value }] });

const found = orFromIndex({
  name: "efs:file-system",
  indexTypes: ["elasticfilesystem:file-system"],
  permissions: {
    list: ["elasticfilesystem:DescribeFileSystems"],
    delete: ["elasticfilesystem:DeleteFileSystem"],
    tag: ["elasticfilesystem:TagResource"],
    arn: ({ id }, aws) => arnOf(aws, "elasticfilesystem", `file-system/${id}`),
  },
  async list(aws) {
    const all = await aws.efs.all(DescribeFileSystemsCommand, { MaxItems: 1000 }, (page) => page.FileSystems);
    return all
      .filter(({ LifeCycleState }) => LifeCycleState !== "deleted")
      .map(({ FileSystemId, Tags, CreationTime, LifeCycleState, SizeInBytes }) => ({
        ...tagged(aws, FileSystemId, Tags),
        createdAt: CreationTime,
        ...holding(SizeInBytes?.Value),
        state: LifeCycleState === "deleting" ? "deleting" : undefined,
      }));
  },
  remove: ({ efs }, { id }) => efs.send(DeleteFileSystemCommand, { FileSystemId: id }),
  addTag: tagInEfs,
  poll: ({ efs }, batch) =>
    gather(batch, async ({ id }) => {
      const reply = await unless("gone", efs.send(DescribeFileSystemsCommand, { FileSystemId: id }));
      const status = reply?.FileSystems?.[0]?.LifeCycleState ?? "deleted";
      return status === "deleted" ? [] : [{ id, status }];
    }),
});

const fileSystems = perDiscovery(async (aws) => (await found.list(aws)).map(asBackup));

export async function ownFileSystems(aws: Aws): Promise<string[]> {
  return (await orNone(fileSystems(aws)))
    .filter(({ claims }) => claims.some(({ by }) => by === "us"))
    .map(({ id }) => id);
}

export const fileSystemKind: AwsKind = { ...found, list: fileSystems };
