import { DeleteSubnetCommand } from "@aws-sdk/client-ec2";
import { type AwsKind, partOf, refs, tagged } from "../context.js";
import { subnets } from "../ec2-sources.js";

export const subnetKind: AwsKind = {
  name: "ec2:subnet",
  mayUse: ["ec2:vpc", "ec2:route-table", "ec2:network-acl"],
  list: async (aws) =>
    (await subnets.near(aws)).map(({ SubnetId, Tags, VpcId }) => {
      const vpc = refs("ec2:vpc", VpcId);
      return { ...tagged(aws, SubnetId, Tags, partOf(vpc)), uses: vpc };
    }),
  remove: ({ ec2 }, { id }) => ec2.send(DeleteSubnetCommand, { SubnetId: id }),
};
