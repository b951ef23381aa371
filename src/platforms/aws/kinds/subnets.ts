import { DeleteSubnetCommand } from "@aws-sdk/client-ec2";
import { type AwsKind, partOf, refs, tagged } from "../context.js";
import { subnets } from "../ec2-sources.js";
import { gatewaysBySubnet } from "./route-tables.js";

export const subnetKind: AwsKind = {
  name: "ec2:subnet",
  mayUse: ["ec2:vpc", "ec2:route-table", "ec2:network-acl", "ec2:nat-gateway", "ec2:internet-gateway"],
  async list(aws) {
    const [found, gatewaysOf] = await Promise.all([subnets.near(aws), gatewaysBySubnet(aws)]);
    return found.map(({ SubnetId, Tags, VpcId }) => {
      const vpc = refs("ec2:vpc", VpcId);
      return { ...tagged(aws, SubnetId, Tags, partOf(vpc)), uses: vpc, needs: gatewaysOf(SubnetId) };
    });
  },
  remove: ({ ec2 }, { id }) => ec2.send(DeleteSubnetCommand, { SubnetId: id }),
};
