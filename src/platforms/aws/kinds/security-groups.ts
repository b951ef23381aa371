import { DeleteSecurityGroupCommand } from "@aws-sdk/client-ec2";
import { type AwsKind, builtInto, partOf, RELEASE_MS, refs, tagged } from "../context.js";
import { groups } from "../listings/ec2.js";

export const securityGroupKind: AwsKind<"builtIn"> = {
  name: "ec2:security-group",
  category: "network",
  idPrefix: "sg-",
  permissions: { list: ["ec2:DescribeSecurityGroups"], delete: ["ec2:DeleteSecurityGroup"] },
  mayUse: ["ec2:vpc"],
  patienceMs: RELEASE_MS,
  list: async (aws) =>
    (await groups.near(aws)).map(({ GroupId, GroupName, Tags, VpcId }) => {
      const vpc = refs("ec2:vpc", VpcId);
      const resource = tagged(aws, GroupId, Tags, partOf(vpc));
      const edges = GroupName === "default" ? builtInto(VpcId) : { uses: vpc };
      return { ...resource, ...edges, name: resource.name ?? GroupName };
    }),
  remove: async ({ ec2 }, { id, data }) => data ?? ec2.send(DeleteSecurityGroupCommand, { GroupId: id }),
};
