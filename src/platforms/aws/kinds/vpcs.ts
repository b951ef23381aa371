import { DeleteVpcCommand, DescribeVpnGatewaysCommand } from "@aws-sdk/client-ec2";
import { CloudError, isClass } from "../../../engine/errors.js";
import { type Aws, type AwsKind, orNone, RELEASE_MS, refs, tagged } from "../context.js";
import { vpcs } from "../listings/ec2.js";

/** A VPN gateway is the one user of a VPC that has no interface in it. */
async function vpnGatewayOf({ ec2 }: Aws, id: string): Promise<string | undefined> {
  const Filters = [{ Name: "attachment.vpc-id", Values: [id] }];
  const found = await orNone(ec2.all(DescribeVpnGatewaysCommand, { Filters }, (page) => page.VpnGateways));
  return found.find(({ VpcAttachments }) =>
    VpcAttachments?.some(({ VpcId, State }) => VpcId === id && State === "attached"),
  )?.VpnGatewayId;
}

export const vpcKind: AwsKind = {
  name: "ec2:vpc",
  category: "network",
  idPrefix: "vpc-",
  reach: "home",
  permissions: {
    list: ["ec2:DescribeVpcs"],
    delete: ["ec2:DeleteVpc", "ec2:DescribeVpnGateways"],
    when: () => ({ "ec2:DescribeVpnGateways": false }),
  },
  mayUse: ["ec2:dhcp-options"],
  patienceMs: RELEASE_MS,
  list: async (aws) =>
    (await vpcs.tagged(aws)).map(({ VpcId, Tags, DhcpOptionsId, IsDefault }) => ({
      ...tagged(aws, VpcId, Tags),
      keep: IsDefault && aws.ownership.marks(Tags) ? "the region's default VPC, which no installer creates" : undefined,
      uses: refs("ec2:dhcp-options", DhcpOptionsId),
    })),
  async remove(aws, { id }) {
    try {
      await aws.ec2.send(DeleteVpcCommand, { VpcId: id });
    } catch (error) {
      const gateway = isClass(error, "inUse") && (await vpnGatewayOf(aws, id));
      throw gateway ? new CloudError("fatal", `VPN gateway ${gateway} is attached; detach it, then run again`) : error;
    }
  },
};
