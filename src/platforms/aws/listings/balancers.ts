/** The load balancers and target groups of a region. Their listings have no filters and no tags. */
import * as classic from "@aws-sdk/client-elastic-load-balancing";
import * as v2 from "@aws-sdk/client-elastic-load-balancing-v2";
import { parseArn } from "../client/partitions.js";
import { sharedItems } from "../client/shared-listing.js";
import { type Aws, gather, inBatches, orNone, perDiscovery, pluck, type Ref, type TagList } from "../context.js";
import { vpcsInUse } from "./ec2.js";
import { ownIndex } from "./tag-index.js";

const TAG_BATCH = 20;

export interface Member {
  readonly ref: Ref;
  readonly name: string | undefined;
  /** What the API takes: an ARN, or a classic load balancer's name. */
  readonly handle: string;
  readonly VpcId?: string;
  /** Read only where something suggests that it may be the cluster's. */
  readonly Tags?: TagList;
}

export interface Balancer extends Member {
  readonly dnsName: string | undefined;
  readonly createdAt: Date | undefined;
  readonly subnets: readonly (string | undefined)[];
  readonly groups: readonly string[];
  /** The instances registered with a classic one. */
  readonly instances: readonly (string | undefined)[];
  /** The Elastic IPs of a network one. */
  readonly allocations: readonly string[];
}

export interface TargetGroup extends Member {
  readonly balancers: readonly Ref[];
}

const idOf = (arn: string): string => parseArn(arn).resource.replace(/^\w+\//, "");

export const balancerRef = (arn: string): Ref => ({ kind: "elbv2:load-balancer", id: idOf(arn) });
export const targetGroupRef = (arn: string): Ref => ({ kind: "elbv2:target-group", id: idOf(arn) });

type TagReader = (aws: Aws, handles: string[]) => Promise<(readonly [string | undefined, TagList | undefined])[]>;

const classicTags: TagReader = async ({ elb }, LoadBalancerNames) => {
  const { TagDescriptions = [] } = await elb.send(classic.DescribeTagsCommand, { LoadBalancerNames });
  return TagDescriptions.map(({ LoadBalancerName, Tags }) => [LoadBalancerName, Tags]);
};

export const v2Tags: TagReader = async ({ elbv2 }, ResourceArns) => {
  const { TagDescriptions = [] } = await elbv2.send(v2.DescribeTagsCommand, { ResourceArns });
  return TagDescriptions.map(({ ResourceArn, Tags }) => [ResourceArn, Tags]);
};

/** Adds the tags of those that are in one of the cluster's VPCs, named after it, in the index, or `wanted`. */
async function withTags<T extends Member>(
  aws: Aws,
  listing: Promise<T[]>,
  read: TagReader,
  wanted?: (member: T) => boolean,
): Promise<T[]> {
  const [members, vpcs, indexed] = await Promise.all([listing, vpcsInUse(aws), orNone(ownIndex(aws))]);
  const hinted = new Set(
    indexed.filter(({ service }) => service === "elasticloadbalancing").map(({ arn }) => idOf(arn)),
  );
  const likely = members.filter(
    (one) => vpcs.has(one.VpcId) || hinted.has(one.ref.id) || aws.ownership.resembles(one.name) || wanted?.(one),
  );
  const handles = pluck(likely, "handle");
  const tags = new Map(await inBatches(handles, TAG_BATCH, (batch) => read(aws, batch)));
  return members.map((member) => (tags.has(member.handle) ? { ...member, Tags: tags.get(member.handle) } : member));
}

const listClassic = sharedItems("regional", async ({ elb }): Promise<Balancer[]> => {
  const found = await elb.all(
    classic.DescribeLoadBalancersCommand,
    { PageSize: 400 },
    (page) => page.LoadBalancerDescriptions,
  );
  return found.map(({ LoadBalancerName: name = "", ...one }) => ({
    ref: { kind: "elb:load-balancer", id: name },
    name,
    handle: name,
    VpcId: one.VPCId,
    dnsName: one.DNSName,
    createdAt: one.CreatedTime,
    subnets: one.Subnets ?? [],
    groups: one.SecurityGroups ?? [],
    instances: pluck(one.Instances, "InstanceId"),
    allocations: [],
  }));
});

const listV2 = sharedItems("regional", async ({ elbv2 }): Promise<Balancer[]> => {
  const found = await elbv2.all(v2.DescribeLoadBalancersCommand, { PageSize: 400 }, (page) => page.LoadBalancers);
  return found.map(({ LoadBalancerArn: handle = "", ...one }) => ({
    ref: balancerRef(handle),
    name: one.LoadBalancerName,
    handle,
    VpcId: one.VpcId,
    dnsName: one.DNSName,
    createdAt: one.CreatedTime,
    subnets: pluck(one.AvailabilityZones, "SubnetId"),
    groups: one.SecurityGroups ?? [],
    instances: [],
    allocations: (one.AvailabilityZones ?? []).flatMap(({ LoadBalancerAddresses = [] }) =>
      LoadBalancerAddresses.flatMap(({ AllocationId }) => AllocationId ?? []),
    ),
  }));
});

const listTargetGroups = sharedItems("regional", async ({ elbv2 }) => {
  const found = await elbv2.all(v2.DescribeTargetGroupsCommand, { PageSize: 400 }, (page) => page.TargetGroups);
  return found.map(({ TargetGroupArn: handle = "", TargetGroupName: name, VpcId, LoadBalancerArns = [] }) => {
    return { ref: targetGroupRef(handle), name, handle, VpcId, balancers: LoadBalancerArns.map(balancerRef) };
  });
});

export const classicBalancers = perDiscovery((aws) => withTags(aws, listClassic(aws), classicTags));
export const v2Balancers = perDiscovery((aws) => withTags(aws, listV2(aws), v2Tags));
export const targetGroups = perDiscovery(async (aws): Promise<TargetGroup[]> => {
  const [groups, all] = await Promise.all([listTargetGroups(aws), orNone(v2Balancers(aws))]);
  const own = new Set(all.filter(({ Tags }) => aws.ownership.marks(Tags)).map(({ ref }) => ref.id));
  return withTags(aws, Promise.resolve(groups), v2Tags, (group) => group.balancers.some(({ id }) => own.has(id)));
});

export function balancers(aws: Aws): Promise<Balancer[]> {
  return gather([classicBalancers, v2Balancers], (list) => list(aws));
}
