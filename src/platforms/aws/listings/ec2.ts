/** The EC2 listings that several kinds read. Each runs once in a discovery. */
import {
  DescribeAddressesCommand,
  DescribeImagesCommand,
  DescribeInstancesCommand,
  DescribeInternetGatewaysCommand,
  DescribeNatGatewaysCommand,
  DescribeNetworkInterfacesCommand,
  DescribeRouteTablesCommand,
  DescribeSecurityGroupsCommand,
  DescribeSnapshotsCommand,
  DescribeSubnetsCommand,
  DescribeVolumesCommand,
  DescribeVpcEndpointsCommand,
  DescribeVpcsCommand,
  type Filter,
} from "@aws-sdk/client-ec2";
import type { Service } from "../client/service.js";
import { type Aws, chunks, gather, orNone, perDiscovery, type Ref, refs, type TagList } from "../context.js";
import { withManaged } from "./managed.js";
import { pointingKeys } from "./pointing-keys.js";
import { forRelated } from "./reads.js";

const MOST_FILTER_VALUES = 200;

export interface Source<Item> {
  /** Those whose `filter` has one of `values`. With no values there is no call. */
  where(aws: Aws, filter: string, values: readonly (string | undefined)[]): Promise<Item[]>;
  /** Those that the cluster owns or borrows, or whose tags point at it; in a survey, all. */
  tagged(aws: Aws): Promise<Item[]>;
  /** Those that carry the cluster's mark. None if the listing fails. */
  marked(aws: Aws): Promise<Item[]>;
  /** The tagged ones, and all in the cluster's own VPCs. */
  near(aws: Aws): Promise<Item[]>;
}

export function source<Item extends { Tags?: TagList }>(
  describe: (ec2: Service, filters: Filter[] | undefined) => Promise<Item[]>,
  vpcFilter = "vpc-id",
): Source<Item> {
  const where: Source<Item>["where"] = (aws, Name, values) => {
    const distinct = [...new Set(values)].filter((value) => value !== undefined);
    return gather(chunks(distinct, MOST_FILTER_VALUES), (Values) => describe(aws.ec2, [{ Name, Values }]));
  };
  const tagged = perDiscovery(async (aws) => {
    const { ownership } = aws;
    if (!ownership.target) return describe(aws.ec2, undefined);
    const keys = [...ownership.searchKeys, ...ownership.hints.searched.map(({ key }) => key)];
    const pointing = async (key: string): Promise<Item[]> =>
      (await where(aws, `tag:${key}`, [ownership.target?.infraID])).filter(({ Tags }) => !ownership.has(Tags));
    const others = pointingKeys(aws).then((more) =>
      forRelated(aws, "other tags with the infraID", gather(more, pointing)),
    );
    const found = await Promise.all([where(aws, "tag-key", keys), others]);
    return found.flat().filter(({ Tags }) => ownership.concerns(Tags));
  });
  const inOwnVpcs = async (aws: Aws): Promise<Item[]> => where(aws, vpcFilter, await ownVpcs(aws));
  return {
    where,
    tagged,
    marked: async (aws) => (await orNone(tagged(aws))).filter((item) => aws.ownership.marks(item.Tags)),
    near: perDiscovery((aws) => gather([tagged, inOwnVpcs], (list) => list(aws))),
  };
}

export const vpcs = source((ec2, Filters) => ec2.all(DescribeVpcsCommand, { Filters }, (page) => page.Vpcs));

export const subnets = source((ec2, Filters) => ec2.all(DescribeSubnetsCommand, { Filters }, (page) => page.Subnets));

export const instances = source((ec2, Filters) =>
  withManaged(ec2, (managed) =>
    ec2.all(DescribeInstancesCommand, { Filters, MaxResults: 1000, ...managed }, (page) =>
      page.Reservations?.flatMap((reservation) => reservation.Instances ?? []),
    ),
  ),
);

export const interfaces = source((ec2, Filters) =>
  withManaged(ec2, (managed) =>
    ec2.all(DescribeNetworkInterfacesCommand, { Filters, MaxResults: 1000, ...managed }, (page) =>
      page.NetworkInterfaces?.map((one) => ({ ...one, Tags: one.TagSet })),
    ),
  ),
);

export const volumes = source((ec2, Filters) =>
  withManaged(ec2, (managed) =>
    ec2.all(DescribeVolumesCommand, { Filters, MaxResults: 1000, ...managed }, (page) =>
      page.Volumes?.filter(({ State }) => State !== "deleted"),
    ),
  ),
);

export const routeTables = source((ec2, Filters) =>
  ec2.all(DescribeRouteTablesCommand, { Filters }, (page) => page.RouteTables),
);

export const groups = source((ec2, Filters) =>
  ec2.all(DescribeSecurityGroupsCommand, { Filters, MaxResults: 1000 }, (page) => page.SecurityGroups),
);

export const internetGateways = source(
  (ec2, Filters) => ec2.all(DescribeInternetGatewaysCommand, { Filters }, (page) => page.InternetGateways),
  "attachment.vpc-id",
);

/** One that has failed holds nothing, and leaves the listing by itself. */
export const natGateways = source((ec2, Filter) =>
  ec2.all(DescribeNatGatewaysCommand, { Filter }, (page) =>
    page.NatGateways?.filter(({ State }) => State !== "deleted" && State !== "failed"),
  ),
);

export const endpoints = source((ec2, Filters) =>
  ec2.all(DescribeVpcEndpointsCommand, { Filters }, (page) =>
    page.VpcEndpoints?.filter(({ State }) => State?.toLowerCase() !== "deleted"),
  ),
);

export const addresses = source((ec2, Filters) =>
  ec2.all(DescribeAddressesCommand, { Filters }, (page) => page.Addresses),
);

export const images = source((ec2, Filters) =>
  ec2.all(DescribeImagesCommand, { Filters, Owners: ["self"], IncludeDisabled: true, MaxResults: 1000 }, (page) =>
    page.Images?.filter(({ State }) => State !== "deregistered"),
  ),
);

export const snapshots = source((ec2, Filters) =>
  ec2.all(DescribeSnapshotsCommand, { Filters, OwnerIds: ["self"], MaxResults: 1000 }, (page) => page.Snapshots),
);

/** The VPCs whose untagged parts may go too. A bootstrap machine owns none. */
export async function ownVpcs(aws: Aws): Promise<string[]> {
  return aws.scope === "bootstrap" ? [] : (await vpcs.marked(aws)).flatMap(({ VpcId }) => VpcId ?? []);
}

/** The VPCs in which the cluster has or borrows something. */
export const vpcsInUse = perDiscovery(async (aws): Promise<Set<string | undefined>> => {
  type Placed = { VpcId?: string; Tags?: TagList };
  const found = await gather<Source<Placed>, Placed>([vpcs, subnets, groups, instances], (one) =>
    orNone(one.tagged(aws)),
  );
  return new Set(found.filter(({ Tags }) => aws.ownership.has(Tags)).flatMap(({ VpcId }) => VpcId ?? []));
});

/** The VPCs that the cluster has something in, but does not own. None in a survey. */
export async function borrowedVpcs(aws: Aws): Promise<(string | undefined)[]> {
  const [used, own] = await Promise.all([vpcsInUse(aws), ownVpcs(aws)]);
  return aws.ownership.target ? [...used].filter((id = "") => !own.includes(id)) : [];
}

/** The NAT gateways that are tagged as the cluster's, or stand in its own VPC. */
export async function ownNatGateways(aws: Aws): ReturnType<typeof natGateways.near> {
  const [near, own] = await Promise.all([orNone(natGateways.near(aws)), ownVpcs(aws)]);
  return near.filter(({ Tags, VpcId = "" }) => aws.ownership.marks(Tags) || own.includes(VpcId));
}

/** The internet gateways of each VPC. A public address there keeps them from being detached. */
export async function gatewaysByVpc(aws: Aws): Promise<(vpc: string | undefined) => Ref[]> {
  const gateways = await orNone(internetGateways.near(aws));
  return (vpc) =>
    gateways
      .filter(({ Attachments }) => Attachments?.some(({ VpcId }) => VpcId === vpc))
      .flatMap((gateway) => refs("ec2:internet-gateway", gateway.InternetGatewayId));
}
