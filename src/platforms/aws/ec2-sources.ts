/** The EC2 listings that several kinds read. Each runs once in a discovery. */
import {
  DescribeAddressesCommand,
  DescribeImagesCommand,
  DescribeInstancesCommand,
  DescribeInternetGatewaysCommand,
  DescribeNatGatewaysCommand,
  DescribeSecurityGroupsCommand,
  DescribeSnapshotsCommand,
  DescribeSubnetsCommand,
  DescribeVpcEndpointsCommand,
  DescribeVpcsCommand,
  type Filter,
} from "@aws-sdk/client-ec2";
import { perDiscovery } from "../../engine/discovery.js";
import type { Ref } from "../../engine/model.js";
import type { Service } from "./sdk/service.js";
import { type Aws, chunks, gather, orNone, refs } from "./context.js";
import type { TagList } from "./subject.js";

const MOST_FILTER_VALUES = 200;

export interface Source<Item> {
  /** Those whose `filter` has one of `values`. With no values there is no call. */
  where(aws: Aws, filter: string, values: readonly (string | undefined)[]): Promise<Item[]>;
  /** Those with one of the cluster's tag keys, or more; in a survey, all. */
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
  const tagged = perDiscovery((aws: Aws) =>
    aws.subject.target ? where(aws, "tag-key", aws.subject.searchKeys) : describe(aws.ec2, undefined),
  );
  const inOwnVpcs = async (aws: Aws): Promise<Item[]> => where(aws, vpcFilter, await ownVpcs(aws));
  return {
    where,
    tagged,
    marked: async (aws) => (await orNone(tagged(aws))).filter((item) => aws.subject.marks(item.Tags)),
    near: perDiscovery((aws: Aws) => gather([tagged, inOwnVpcs], (list) => list(aws))),
  };
}

export const vpcs = source((ec2, Filters) => ec2.all(DescribeVpcsCommand, { Filters }, (page) => page.Vpcs));

export const subnets = source((ec2, Filters) => ec2.all(DescribeSubnetsCommand, { Filters }, (page) => page.Subnets));

export const instances = source((ec2, Filters) =>
  ec2.all(DescribeInstancesCommand, { Filters, MaxResults: 1000 }, (page) =>
    page.Reservations?.flatMap((reservation) => reservation.Instances ?? []),
  ),
);

export const groups = source((ec2, Filters) =>
  ec2.all(DescribeSecurityGroupsCommand, { Filters }, (page) => page.SecurityGroups),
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
  ec2.all(DescribeImagesCommand, { Filters, Owners: ["self"], IncludeDisabled: true }, (page) =>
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

/** The cluster's instances that have not ended. */
export async function ownInstances(aws: Aws): ReturnType<typeof instances.marked> {
  return (await instances.marked(aws)).filter(({ State }) => State?.Name !== "terminated");
}

/** The VPCs in which the cluster has or borrows something. */
export const vpcsInUse = perDiscovery(async (aws: Aws): Promise<Set<string | undefined>> => {
  const found = await gather<Source<{ VpcId?: string }>, { VpcId?: string }>(
    [vpcs, subnets, groups, instances],
    (one) => orNone(one.tagged(aws)),
  );
  return new Set(found.flatMap(({ VpcId }) => VpcId ?? []));
});

/** The internet gateways of each VPC. A public address there keeps them from being detached. */
export async function gatewaysByVpc(aws: Aws): Promise<(vpc: string | undefined) => Ref[]> {
  const gateways = await orNone(internetGateways.near(aws));
  return (vpc) =>
    gateways
      .filter(({ Attachments }) => Attachments?.some(({ VpcId }) => VpcId === vpc))
      .flatMap((gateway) => refs("ec2:internet-gateway", gateway.InternetGatewayId));
}
