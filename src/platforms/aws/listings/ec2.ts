/** The EC2 listings that several kinds read. Each runs once in a discovery. */

import * as api from "@aws-sdk/client-ec2";
import { pluck } from "../../../engine/lists.js";
import type { Ref } from "../../../engine/model.js";
import { chunks, listEach, orNone, refs } from "../../shared/listing.js";
import type { Action, Service } from "../client/service.js";
import { type Aws, gather, perDiscovery, type TagList } from "../context.js";
import { withManaged } from "./managed.js";
import { pointingKeys } from "./pointing-keys.js";
import { forRelated } from "./reads.js";

const MOST_FILTER_VALUES = 200;

export interface Source<Item> {
  /** All of the region. */
  readonly all: (aws: Aws) => Promise<Item[]>;
  /** Those whose `filter` has one of `values`. With no values there is no call. */
  readonly where: (aws: Aws, filter: string, values: readonly (string | undefined)[]) => Promise<Item[]>;
  /** Those that the cluster owns or borrows, or whose tags point at it; in a survey, all. */
  readonly tagged: (aws: Aws) => Promise<Item[]>;
  /** Those that carry the cluster's mark. None if the listing fails. */
  readonly marked: (aws: Aws) => Promise<Item[]>;
  /** The tagged ones, and all in the cluster's own VPCs. */
  readonly near: (aws: Aws) => Promise<Item[]>;
}

interface Quirks {
  /** What it calls `Filters`. */
  readonly parameter?: "Filter";
  readonly vpcFilter?: string;
  /** It hides what a service manages, unless asked. */
  readonly managed?: true;
  readonly input?: object;
}

/** Without it EC2 answers in one page, however large. Not every call takes it. */
export const PAGED = { MaxResults: 1000 };
const MANAGED = { managed: true, input: PAGED } as const;

/** Leaves out those in these states. What has ended stays listed for a while. */
export function notIn<T extends { State?: string }>(items: readonly T[] | undefined, ...states: string[]): T[] {
  return (items ?? []).filter(({ State = "" }) => !states.includes(State.toLowerCase()));
}

export function source<Output, Item extends { Tags?: TagList }>(
  Command: Action<object, Output>,
  itemsOf: (page: Output) => readonly Item[] | undefined,
  { parameter, vpcFilter = "vpc-id", managed, input }: Quirks = {},
): Source<Item> {
  function describe(ec2: Service, filters?: api.Filter[]): Promise<Item[]> {
    const all = (more: object): Promise<Item[]> =>
      ec2.all(Command, { [parameter ?? "Filters"]: filters, ...input, ...more }, itemsOf);
    return managed ? withManaged(ec2, all) : all({});
  }
  const where: Source<Item>["where"] = (aws, Name, values) => {
    const distinct = [...new Set(values)].filter((value) => value !== undefined);
    return gather(chunks(distinct, MOST_FILTER_VALUES), (Values) => describe(aws.ec2, [{ Name, Values }]));
  };
  const tagged = perDiscovery(async (aws) => {
    const { ownership } = aws;
    if (!ownership.target) return describe(aws.ec2);
    const keys = [...ownership.searchKeys, ...pluck(ownership.hints.searched, "key")];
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
    all: ({ ec2 }) => describe(ec2),
    where,
    tagged,
    marked: async (aws) => (await orNone(tagged(aws))).filter((item) => aws.ownership.marks(item.Tags)),
    near: perDiscovery((aws) => gather([tagged, inOwnVpcs], (list) => list(aws))),
  };
}

export const vpcs = source(api.DescribeVpcsCommand, (page) => page.Vpcs);
export const subnets = source(api.DescribeSubnetsCommand, (page) => page.Subnets);
export const routeTables = source(api.DescribeRouteTablesCommand, (page) => page.RouteTables);
export const addresses = source(api.DescribeAddressesCommand, (page) => page.Addresses);
export const groups = source(api.DescribeSecurityGroupsCommand, (page) => page.SecurityGroups, { input: PAGED });

export const instances = source(
  api.DescribeInstancesCommand,
  (page) => page.Reservations?.flatMap((reservation) => reservation.Instances ?? []),
  MANAGED,
);

export const interfaces = source(
  api.DescribeNetworkInterfacesCommand,
  (page) => page.NetworkInterfaces?.map((one) => ({ ...one, Tags: one.TagSet })),
  MANAGED,
);

export const volumes = source(api.DescribeVolumesCommand, (page) => notIn(page.Volumes, "deleted"), MANAGED);

export const internetGateways = source(api.DescribeInternetGatewaysCommand, (page) => page.InternetGateways, {
  vpcFilter: "attachment.vpc-id",
});

/** One that has failed holds nothing, and leaves the listing by itself. */
export const natGateways = source(
  api.DescribeNatGatewaysCommand,
  (page) => notIn(page.NatGateways, "deleted", "failed"),
  {
    parameter: "Filter",
  },
);

export const endpoints = source(api.DescribeVpcEndpointsCommand, (page) => notIn(page.VpcEndpoints, "deleted"));

export const images = source(api.DescribeImagesCommand, (page) => notIn(page.Images, "deregistered"), {
  input: { Owners: ["self"], IncludeDisabled: true, ...PAGED },
});

export const snapshots = source(api.DescribeSnapshotsCommand, (page) => page.Snapshots, {
  input: { OwnerIds: ["self"], ...PAGED },
});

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
  const [used, own] = await listEach(aws, vpcsInUse, ownVpcs);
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
