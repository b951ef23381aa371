import { DeleteSubnetCommand } from "@aws-sdk/client-ec2";
import { type AwsKind, orNone, partOf, RELEASE_MS, refs, type TagList, tagged } from "../context.js";
import { subnets, vpcs } from "../listings/ec2.js";
import { withoutProviderShared } from "../ownership/index.js";
import { gatewaysBySubnet } from "./route-tables.js";

export const subnetKind: AwsKind = {
  name: "ec2:subnet",
  category: "network",
  idPrefix: "subnet-",
  reach: "home",
  permissions: { list: ["ec2:DescribeSubnets"], delete: ["ec2:DeleteSubnet"] },
  mayUse: ["ec2:vpc", "ec2:route-table", "ec2:network-acl", "ec2:nat-gateway", "ec2:internet-gateway"],
  patienceMs: RELEASE_MS,
  async list(aws) {
    const { ownership } = aws;
    const [found, gatewaysOf, networks] = await Promise.all([
      subnets.near(aws),
      gatewaysBySubnet(aws),
      orNone(vpcs.tagged(aws)),
    ]);
    // In a survey, that is any VPC that some cluster owns.
    const isOwned = (Tags?: TagList): boolean =>
      ownership.target ? ownership.marks(Tags) : ownership.rivals(Tags).length > 0;
    const owned = new Set(networks.filter(({ Tags }) => isOwned(Tags)).map(({ VpcId }) => VpcId));
    return found.map(({ SubnetId, Tags, VpcId }) => {
      const vpc = refs("ec2:vpc", VpcId);
      const tags = owned.has(VpcId) ? withoutProviderShared(Tags) : Tags;
      return { ...tagged(aws, SubnetId, tags, partOf(vpc)), uses: vpc, needs: gatewaysOf(SubnetId) };
    });
  },
  remove: ({ ec2 }, { id }) => ec2.send(DeleteSubnetCommand, { SubnetId: id }),
};
