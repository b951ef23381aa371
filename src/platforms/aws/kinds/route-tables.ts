import * as api from "@aws-sdk/client-ec2";
import { unless } from "../../../engine/errors.js";
import { pluck } from "../../../engine/lists.js";
import type { Ref, Resource } from "../../../engine/model.js";
import { type Aws, type AwsKind, builtInto, listEach, orNone, partOf, perDiscovery, refs, tagged } from "../context.js";
import {
  borrowedVpcs,
  internetGateways,
  natGateways,
  ownVpcs,
  subnets,
  routeTables as tables,
} from "../listings/ec2.js";

/** The associations with gateways, which unlike those with subnets do not end by themselves. */
type Data = "builtIn" | readonly string[];

export const gatewaysOf = (route: api.Route): Ref[] => [
  ...refs("ec2:internet-gateway", route.GatewayId),
  ...refs("ec2:nat-gateway", route.NatGatewayId),
  ...refs("ec2:egress-only-internet-gateway", route.EgressOnlyInternetGatewayId),
  ...refs("ec2:carrier-gateway", route.CarrierGatewayId),
  ...refs("ec2:vpc-peering-connection", route.VpcPeeringConnectionId),
];

/** The tables of the VPCs that are not the cluster's, but have something of it. */
export const hostTables = perDiscovery(async (aws): Promise<api.RouteTable[]> => {
  const [own, borrowed, nats, gateways] = await listEach(
    aws,
    ownVpcs,
    borrowedVpcs,
    natGateways.marked,
    internetGateways.marked,
  );
  const hosts = [...nats, ...gateways.flatMap(({ Attachments = [] }) => Attachments)].map(({ VpcId }) => VpcId);
  const foreign = hosts.filter((id = "") => !own.includes(id));
  return tables.where(aws, "vpc-id", [...foreign, ...borrowed]);
});

/** The gateways that each subnet reaches through such a table. It needs them itself, since the table stays anyway. */
export async function gatewaysBySubnet(aws: Aws): Promise<(subnet: string | undefined) => Ref[]> {
  const found = await orNone(hostTables(aws));
  return (subnet) =>
    found
      .filter(({ Associations }) => Associations?.some(({ SubnetId }) => SubnetId === subnet))
      .flatMap(({ Routes = [] }) => Routes.flatMap(gatewaysOf));
}

function describe(
  aws: Aws,
  table: api.RouteTable,
  own: readonly string[],
  ownSubnets: ReadonlySet<unknown>,
): Resource<Data> {
  const { RouteTableId, Tags, VpcId = "", Routes = [], Associations = [] } = table;
  const vpc = refs("ec2:vpc", VpcId);
  const resource = tagged(aws, RouteTableId, Tags, partOf(vpc));
  const served = refs("ec2:subnet", ...pluck(Associations, "SubnetId"));
  const isMain = Associations.some(({ Main }) => Main);
  const gateways = Routes.flatMap(gatewaysOf);
  // Outside the cluster's VPC, a table that loses an endpoint falls back on its default route, if it has another.
  const fallsBack =
    !own.includes(VpcId) &&
    Routes.some((one) => one.DestinationCidrBlock === "0.0.0.0/0" && !one.GatewayId?.startsWith("vpce-"));
  const endpoints = fallsBack ? [] : refs("ec2:vpc-endpoint", ...pluck(Routes, "GatewayId"));
  const stays = !own.includes(VpcId) && !aws.ownership.marks(Tags);
  if (stays)
    return {
      ...resource,
      needs: isMain || served.some(({ id }) => !ownSubnets.has(id)) ? [...gateways, ...endpoints] : [],
    };
  if (isMain) return { ...resource, ...builtInto(VpcId), needs: [...vpc, ...gateways, ...endpoints] };
  const edges = Associations.filter(({ GatewayId }) => GatewayId).flatMap((one) => one.RouteTableAssociationId ?? []);
  return { ...resource, uses: vpc, usedBy: served, needs: [...gateways, ...endpoints], data: edges };
}

/** A subnet that stays keeps its table, and a table that stays keeps the gateways that it leads to. */
export const routeTableKind: AwsKind<Data> = {
  name: "ec2:route-table",
  category: "network",
  idPrefix: "rtb-",
  permissions: {
    list: ["ec2:DescribeRouteTables"],
    delete: ["ec2:DeleteRouteTable", "ec2:DisassociateRouteTable"],
    when: ({ data = [] }) => ({ "ec2:DisassociateRouteTable": data.length > 0 }),
  },
  mayUse: [
    "ec2:vpc",
    "ec2:nat-gateway",
    "ec2:internet-gateway",
    "ec2:egress-only-internet-gateway",
    "ec2:carrier-gateway",
    "ec2:vpc-peering-connection",
    "ec2:vpc-endpoint",
  ],
  async list(aws) {
    const [near, own, nets] = await listEach(aws, tables.near, ownVpcs, subnets.marked);
    const hosts = await hostTables(aws);
    const ownSubnets = new Set(pluck(nets, "SubnetId"));
    return [...near, ...hosts].map((table) => describe(aws, table, own, ownSubnets));
  },
  async remove({ ec2 }, { id, data = [] }) {
    if (data === "builtIn") return;
    for (const AssociationId of data)
      await unless("gone", ec2.send(api.DisassociateRouteTableCommand, { AssociationId }));
    await ec2.send(api.DeleteRouteTableCommand, { RouteTableId: id });
  },
};
