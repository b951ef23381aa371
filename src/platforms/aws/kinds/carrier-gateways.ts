import { DeleteCarrierGatewayCommand, DescribeCarrierGatewaysCommand } from "@aws-sdk/client-ec2";
import { partOf, refs, tagged } from "../context.js";
import { orFromIndex } from "../listings/tag-index.js";

/** A VPC has at most one, so a region has only a few. */
export const carrierGatewayKind = orFromIndex({
  name: "ec2:carrier-gateway",
  category: "network",
  idPrefix: "cagw-",
  permissions: { list: ["ec2:DescribeCarrierGateways"], delete: ["ec2:DeleteCarrierGateway"] },
  mayUse: ["ec2:vpc"],
  async list(aws) {
    const found = await aws.ec2.all(DescribeCarrierGatewaysCommand, {}, (page) => page.CarrierGateways);
    return found
      .filter(({ State }) => State !== "deleted")
      .map(({ CarrierGatewayId, Tags, VpcId }) => {
        const vpc = refs("ec2:vpc", VpcId);
        return { ...tagged(aws, CarrierGatewayId, Tags, partOf(vpc)), uses: vpc };
      });
  },
  remove: ({ ec2 }, { id }) => ec2.send(DeleteCarrierGatewayCommand, { CarrierGatewayId: id }),
});
