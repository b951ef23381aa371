import type { RouteTable } from "@aws-sdk/client-ec2";
import { type Aws, type AwsKind, orNone, refs } from "../context.js";
import { ownVpcs, routeTables } from "../listings/ec2.js";
import { forRelated } from "../listings/reads.js";
import { peerings } from "./peering-connections.js";
import { gatewaysOf, hostTables } from "./route-tables.js";

/** The tables at the far end of the peerings of the cluster's VPCs. */
async function peerTables(aws: Aws, own: readonly string[]): Promise<RouteTable[]> {
  const ids = (await orNone(peerings(aws)))
    .filter((one) => [one.RequesterVpcInfo, one.AccepterVpcInfo].some((end) => own.includes(end?.VpcId ?? "")))
    .map(({ VpcPeeringConnectionId }) => VpcPeeringConnectionId);
  return routeTables.where(aws, "route.vpc-peering-connection-id", ids);
}

/** A route in somebody else's table that will lead nowhere. It is theirs, so it is only ever named. */
export const routeKind: AwsKind = {
  name: "ec2:route",
  category: "network",
  async list(aws) {
    const own = await ownVpcs(aws);
    const found = await Promise.all([
      orNone(hostTables(aws)),
      forRelated(aws, "routes to the cluster's peerings", peerTables(aws, own)),
    ]);
    const foreign = found.flat().filter(({ VpcId = "", Tags }) => !own.includes(VpcId) && !aws.ownership.marks(Tags));
    return foreign.flatMap(({ RouteTableId, Routes = [] }) =>
      Routes.map((route) => {
        const destination =
          route.DestinationCidrBlock ?? route.DestinationIpv6CidrBlock ?? route.DestinationPrefixListId;
        const to = [
          ...gatewaysOf(route),
          ...refs("ec2:instance", route.InstanceId),
          ...refs("ec2:network-interface", route.NetworkInterfaceId),
        ];
        const reason = `it leads to the cluster's ${to[0]?.id}, and drops its traffic once that is gone; delete the route`;
        return { id: `${RouteTableId}/${destination}`, claims: [], related: { to, reason } };
      }),
    );
  },
};
