import { DeleteNetworkAclCommand, DescribeNetworkAclsCommand } from "@aws-sdk/client-ec2";
import { type AwsKind, builtInto, partOf, pluck, refs, tagged } from "../context.js";
import { source } from "../listings/ec2.js";

const acls = source(DescribeNetworkAclsCommand, (page) => page.NetworkAcls);

export const networkAclKind: AwsKind<"builtIn"> = {
  name: "ec2:network-acl",
  category: "network",
  idPrefix: "acl-",
  permissions: { list: ["ec2:DescribeNetworkAcls"], delete: ["ec2:DeleteNetworkAcl"] },
  mayUse: ["ec2:vpc"],
  list: async (aws) =>
    (await acls.near(aws))
      // A default ACL that nobody has tagged says nothing that its VPC does not.
      .filter(({ IsDefault, Tags = [] }) => !IsDefault || Tags.length > 0)
      .map(({ NetworkAclId, Tags, VpcId, IsDefault, Associations = [] }) => {
        const vpc = refs("ec2:vpc", VpcId);
        const usedBy = refs("ec2:subnet", ...pluck(Associations, "SubnetId"));
        return {
          ...tagged(aws, NetworkAclId, Tags, partOf(vpc)),
          ...(IsDefault ? builtInto(VpcId) : { uses: vpc, usedBy }),
        };
      }),
  remove: async ({ ec2 }, { id, data }) => data ?? ec2.send(DeleteNetworkAclCommand, { NetworkAclId: id }),
};
