import * as api from "@aws-sdk/client-ec2";
import { CloudError, isClass, orElse } from "../../../engine/errors.js";
import { type Aws, listEach, partOf, perDiscovery, refs, tagged } from "../context.js";
import { ownVpcs } from "../listings/ec2.js";
import { orFromIndex } from "../listings/tag-index.js";

/** One that has ended stays listed for hours. */
const ENDED = ["deleted", "deleting", "rejected", "failed", "expired"];

/** The cluster's VPC may be at either end, so all are listed. */
export const peerings = perDiscovery(async ({ ec2 }) => {
  const found = await ec2.all(api.DescribeVpcPeeringConnectionsCommand, {}, (page) => page.VpcPeeringConnections);
  return found.filter(({ Status }) => !ENDED.includes(Status?.Code ?? ""));
});

/** Only its requester can delete a request that is pending. `ownAccount` says that this account is the requester too. */
type Incoming = { readonly ownAccount: boolean };

async function end({ ec2 }: Aws, VpcPeeringConnectionId: string, incoming?: Incoming): Promise<unknown> {
  try {
    if (incoming) return await ec2.send(api.RejectVpcPeeringConnectionCommand, { VpcPeeringConnectionId });
  } catch (error) {
    if (!incoming?.ownAccount || !isClass(error, "denied")) throw error;
  }
  return ec2.send(api.DeleteVpcPeeringConnectionCommand, { VpcPeeringConnectionId });
}

export const peeringConnectionKind = orFromIndex<Incoming>({
  name: "ec2:vpc-peering-connection",
  category: "network",
  idPrefix: "pcx-",
  permissions: {
    list: ["ec2:DescribeVpcPeeringConnections"],
    delete: ["ec2:DeleteVpcPeeringConnection", "ec2:RejectVpcPeeringConnection"],
    when: ({ data: incoming }) => ({
      "ec2:DeleteVpcPeeringConnection": incoming?.ownAccount ? undefined : incoming === undefined,
      "ec2:RejectVpcPeeringConnection": incoming?.ownAccount ? undefined : incoming !== undefined,
    }),
  },
  mayUse: ["ec2:vpc"],
  async list(aws) {
    const [found, own] = await listEach(aws, peerings, ownVpcs);
    return found.map(({ VpcPeeringConnectionId, Tags, Status, RequesterVpcInfo: from, AccepterVpcInfo: to }) => {
      const ends = refs("ec2:vpc", from?.VpcId, to?.VpcId);
      const ownAccount = from?.OwnerId === aws.id;
      const isIncoming = Status?.Code === "pending-acceptance" && (!ownAccount || own.includes(to?.VpcId ?? ""));
      return {
        ...tagged(aws, VpcPeeringConnectionId, Tags, partOf(ends)),
        uses: ends,
        data: isIncoming ? { ownAccount } : undefined,
      };
    });
  },
  remove: (aws, { id, data }) =>
    orElse(end(aws, id, data), (error) => {
      // It is being set up, or has been accepted since it was listed.
      throw error.code === "InvalidStateTransition" ? new CloudError("inUse", error.message, error.code) : error;
    }),
});
