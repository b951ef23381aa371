import { DeleteSecurityGroupCommand } from "@aws-sdk/client-ec2";
import { builtInto } from "../built-in.js";
import { type AwsKind, partOf, RELEASE_MS, refs, tagged } from "../context.js";
import { groups } from "../ec2-sources.js";

export const securityGroupKind: AwsKind<"builtIn"> = {
  name: "ec2:security-group",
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
