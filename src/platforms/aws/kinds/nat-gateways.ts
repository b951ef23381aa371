import { DeleteNatGatewayCommand } from "@aws-sdk/client-ec2";
import { type AwsKind, listEach, oneOf, partOf, pluck, refs, tagged } from "../context.js";
import { gatewaysByVpc, natGateways } from "../listings/ec2.js";

/** A NAT gateway keeps its address and subnet until it is `deleted`, about a minute after the call. */
export const natGatewayKind: AwsKind = {
  name: "ec2:nat-gateway",
  category: "network",
  idPrefix: "nat-",
  slow: true,
  usualMs: [40_000, 120_000],
  permissions: { list: ["ec2:DescribeNatGateways"], delete: ["ec2:DeleteNatGateway"] },
  mayUse: ["ec2:subnet", "ec2:elastic-ip"],
  async list(aws) {
    const [found, gatewaysOf] = await listEach(aws, natGateways.near, gatewaysByVpc);
    return found.map((gateway) => ({
      ...tagged(aws, gateway.NatGatewayId, gateway.Tags, partOf(refs("ec2:vpc", gateway.VpcId))),
      state: gateway.State === "deleting" ? "deleting" : undefined,
      usage: oneOf(),
      createdAt: gateway.CreateTime,
      uses: [
        ...refs("ec2:vpc", gateway.VpcId),
        ...refs("ec2:subnet", gateway.SubnetId),
        ...refs("ec2:elastic-ip", ...pluck(gateway.NatGatewayAddresses, "AllocationId")),
        ...(gateway.ConnectivityType === "private" ? [] : gatewaysOf(gateway.VpcId)),
      ],
    }));
  },
  remove: ({ ec2 }, { id }) => ec2.send(DeleteNatGatewayCommand, { NatGatewayId: id }),
  async poll(aws, batch) {
    const found = await natGateways.where(aws, "nat-gateway-id", pluck(batch, "id"));
    return found.map(({ NatGatewayId: id = "", State: status }) => ({ id, status }));
  },
};
