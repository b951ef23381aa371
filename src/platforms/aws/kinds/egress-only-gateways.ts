import { DeleteEgressOnlyInternetGatewayCommand, DescribeEgressOnlyInternetGatewaysCommand } from "@aws-sdk/client-ec2";
import { partOf, pluck, refs, tagged } from "../context.js";
import { source } from "../listings/ec2.js";
import { orFromIndex } from "../listings/tag-index.js";

const gateways = source(DescribeEgressOnlyInternetGatewaysCommand, (page) => page.EgressOnlyInternetGateways);

/** These cannot be filtered by VPC, and a region has only a few. */
export const egressOnlyGatewayKind = orFromIndex({
  name: "ec2:egress-only-internet-gateway",
  category: "network",
  idPrefix: "eigw-",
  permissions: { list: ["ec2:DescribeEgressOnlyInternetGateways"], delete: ["ec2:DeleteEgressOnlyInternetGateway"] },
  mayUse: ["ec2:vpc"],
  async list(aws) {
    return (await gateways.all(aws)).map(({ EgressOnlyInternetGatewayId, Tags, Attachments = [] }) => {
      const vpc = refs("ec2:vpc", ...pluck(Attachments, "VpcId"));
      return { ...tagged(aws, EgressOnlyInternetGatewayId, Tags, partOf(vpc)), uses: vpc };
    });
  },
  remove: ({ ec2 }, { id }) => ec2.send(DeleteEgressOnlyInternetGatewayCommand, { EgressOnlyInternetGatewayId: id }),
});
