import { DeleteDhcpOptionsCommand, DescribeDhcpOptionsCommand } from "@aws-sdk/client-ec2";
import { type AwsKind, listEach, pluck, refs, tagged } from "../context.js";
import { source, vpcs } from "../listings/ec2.js";

const options = source(DescribeDhcpOptionsCommand, (page) => page.DhcpOptions);

/** Any VPC of the region may use a set of options. */
export const dhcpOptionsKind: AwsKind = {
  name: "ec2:dhcp-options",
  category: "network",
  idPrefix: "dopt-",
  permissions: { list: ["ec2:DescribeDhcpOptions"], delete: ["ec2:DeleteDhcpOptions"] },
  async list(aws) {
    const [found, owned] = await listEach(aws, options.tagged, options.marked);
    const users = await vpcs.where(aws, "dhcp-options-id", pluck(owned, "DhcpOptionsId"));
    return found.map(({ DhcpOptionsId, Tags }) => ({
      ...tagged(aws, DhcpOptionsId, Tags),
      usedBy: users.filter((vpc) => vpc.DhcpOptionsId === DhcpOptionsId).flatMap(({ VpcId }) => refs("ec2:vpc", VpcId)),
    }));
  },
  remove: ({ ec2 }, { id }) => ec2.send(DeleteDhcpOptionsCommand, { DhcpOptionsId: id }),
};
