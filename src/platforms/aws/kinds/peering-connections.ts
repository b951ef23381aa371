import { DeleteVpcPeeringConnectionCommand, DescribeVpcPeeringConnectionsCommand } from "@aws-sdk/client-ec2";
import { partOf, refs, tagged } from "../context.js";
import { orFromIndex } from "../tag-index.js";

const name = "ec2:vpc-peering-connection";
/** One that has ended stays listed for hours. */
const ENDED = ["deleted", "deleting", "rejected", "failed", "expired"];

/** The cluster's VPC may be at either end, so all are listed. */
export const peeringConnectionKind = orFromIndex(name, {
  name,
  mayUse: ["ec2:vpc"],
  async list(aws) {
    const found = await aws.ec2.all(DescribeVpcPeeringConnectionsCommand, {}, (page) => page.VpcPeeringConnections);
    return found
      .filter(({ Status }) => !ENDED.includes(Status?.Code ?? ""))
      .map(({ VpcPeeringConnectionId, Tags, RequesterVpcInfo, AccepterVpcInfo }) => {
        const ends = refs("ec2:vpc", RequesterVpcInfo?.VpcId, AccepterVpcInfo?.VpcId);
        return { ...tagged(aws, VpcPeeringConnectionId, Tags, partOf(ends)), uses: ends };
      });
  },
  remove: ({ ec2 }, { id }) => ec2.send(DeleteVpcPeeringConnectionCommand, { VpcPeeringConnectionId: id }),
});
