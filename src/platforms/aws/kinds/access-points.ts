import { DeleteAccessPointCommand, DescribeAccessPointsCommand } from "@aws-sdk/client-efs";
import { arnOf, partOf, refs, tagged } from "../context.js";
import { orFromIndex } from "../listings/tag-index.js";
import { tagInEfs } from "./file-systems.js";

/** The cluster may have access points in a user's file system, and another cluster in this one's. */
export const accessPointKind = orFromIndex({
  name: "efs:access-point",
  indexTypes: ["elasticfilesystem:access-point"],
  permissions: {
    list: ["elasticfilesystem:DescribeAccessPoints"],
    delete: ["elasticfilesystem:DeleteAccessPoint"],
    arn: ({ id }, aws) => arnOf(aws, "elasticfilesystem", `access-point/${id}`),
  },
  mayUse: ["efs:file-system"],
  async list(aws) {
    const all = await aws.efs.all(DescribeAccessPointsCommand, { MaxResults: 1000 }, (page) => page.AccessPoints);
    return all
      .filter(({ LifeCycleState }) => LifeCycleState !== "deleted")
      .map(({ AccessPointId, Tags, FileSystemId }) => {
        const uses = refs("efs:file-system", FileSystemId);
        return { ...tagged(aws, AccessPointId, Tags, partOf(uses)), uses };
      });
  },
  remove: ({ efs }, { id }) => efs.send(DeleteAccessPointCommand, { AccessPointId: id }),
  addTag: tagInEfs,
});
