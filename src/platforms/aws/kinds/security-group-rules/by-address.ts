/** The rules that are for the cluster, although their source is an address range and names no group. */

import type { SecurityGroup } from "@aws-sdk/client-ec2";
import { pluck } from "../../../../engine/lists.js";
import type { Ref, Resource } from "../../../../engine/model.js";
import { ifListed, listEach, orNone, refs } from "../../../shared/listing.js";
import { type Aws, partOf, tagsOf } from "../../context.js";
import { type Balancer, v2Balancers } from "../../listings/balancers.js";
import { addresses, borrowedVpcs, groups, ownVpcs } from "../../listings/ec2.js";
import { ownInstances } from "../../listings/machines.js";
import { forRelated } from "../../listings/reads.js";
import { type Range, type Rules, rangesOf } from "./revoke.js";

/** The cloud provider opens its nodes' groups to a network load balancer's clients and probes, and names it. */
const FOR_BALANCER = /^kubernetes\.io\/rule\/nlb\/(?:client|health)=(.+)$/;
/** It and the load balancer controller add these for all their balancers at once, and name none. The first goes with the last client rule. */
const FOR_ANY_BALANCER = /^kubernetes\.io\/rule\/nlb\/mtu=?$|^elbv2\.k8s\.aws\/targetGroupBinding=shared$/;

const idOf = ({ GroupId }: SecurityGroup, { rule, range }: Range): string =>
  `${GroupId}/from/${range}/${rule.IpProtocol}${rule.FromPort === undefined ? "" : `:${rule.FromPort}`}`;

function rulesFor(holder: SecurityGroup, { ref, name }: Balancer, ranges: readonly Range[]): Resource<Rules>[] {
  const IpPermissions = ranges
    .filter((one) => FOR_BALANCER.exec(one.description)?.[1] === name)
    .map(({ rule }) => rule);
  if (IpPermissions.length === 0) return [];
  const data = { GroupId: holder.GroupId, egress: false, IpPermissions };
  return [{ id: `${holder.GroupId}/for/${name}`, claims: partOf([ref], "described as being for"), uses: [ref], data }];
}

/** What the controllers wrote into a group that the cluster borrows, and that cannot be traced to a living balancer. */
function untraced(
  holder: SecurityGroup,
  ranges: readonly Range[],
  living: ReadonlyMap<string | undefined, "own" | "foreign">,
  to: readonly Ref[],
): Resource<Rules>[] {
  const balancerOf = ({ description }: Range): string | undefined => FOR_BALANCER.exec(description)?.[1];
  const isShared = ranges.some((one) => living.get(balancerOf(one)) === "foreign");
  return ranges.flatMap((one) => {
    const balancer = balancerOf(one);
    if (balancer ? living.has(balancer) : !FOR_ANY_BALANCER.test(one.description)) return [];
    if (isShared && one.description.includes("/mtu")) return [];
    const reason = `a controller added it to a group that the cluster borrowed, for ${balancer ? "a load balancer that is gone" : "any load balancer"}; revoke it if no other cluster uses the group`;
    return [{ id: idOf(holder, one), name: one.description, claims: [], related: { reason, to } }];
  });
}

/** The rules for the cluster's network load balancers, in any group of their VPC. They go before their evidence. */
export async function balancerRules(aws: Aws): Promise<Resource<Rules>[]> {
  const { ownership } = aws;
  const [all, near, borrowed, own, machines] = await Promise.all([
    ifListed(v2Balancers(aws)),
    orNone(groups.near(aws)),
    borrowedVpcs(aws),
    ownVpcs(aws),
    ownInstances(aws),
  ]);
  if (!all || !ownership.target) return [];
  const owned = all.filter(({ Tags }) => ownership.marks(Tags));
  const hosts = [...borrowed, ...pluck(owned, "VpcId").filter((id = "") => !own.includes(id))];
  const living = new Map(all.map((one) => [one.name, owned.includes(one) ? "own" : "foreign"] as const));
  const wearers = (id: string | undefined): Ref[] =>
    machines
      .filter(({ SecurityGroups }) => SecurityGroups?.some(({ GroupId }) => GroupId === id))
      .flatMap(({ InstanceId }) => refs("ec2:instance", InstanceId));
  return [...near, ...(await groups.where(aws, "vpc-id", hosts))].flatMap((holder) => {
    const ranges = rangesOf(holder.IpPermissions);
    const proven = owned
      .filter(({ VpcId }) => VpcId === holder.VpcId)
      .flatMap((balancer) => rulesFor(holder, balancer, ranges));
    if (ownership.marks(holder.Tags) || own.includes(holder.VpcId ?? "")) return proven;
    const loans = ownership.borrows(tagsOf(holder.Tags)).map((key) => `${holder.GroupId}/${key}`);
    const to = [...wearers(holder.GroupId), ...refs("aws:shared-tag", ...loans)];
    return [...proven, ...untraced(holder, ranges, living, to)];
  });
}

/** The rules in others' groups that let one of the cluster's public addresses in. AWS will hand that to a stranger. */
export async function allowListRules(aws: Aws): Promise<Resource<Rules>[]> {
  const [marked, own] = await listEach(aws, addresses.marked, ownVpcs);
  const owners = new Map(
    marked.map(({ PublicIp, AllocationId }) => [`${PublicIp}/32`, refs("ec2:elastic-ip", AllocationId)]),
  );
  const admitting = groups.where(aws, "ip-permission.cidr", [...owners.keys()]);
  const holders = await forRelated(aws, "rules that admit the cluster's addresses", admitting);
  const reason = "it admits an address of the cluster, which AWS may hand to anybody next; revoke it";
  return holders
    .filter(({ Tags, VpcId = "" }) => !aws.ownership.marks(Tags) && !own.includes(VpcId))
    .flatMap((holder) =>
      rangesOf(holder.IpPermissions).flatMap((one) => {
        const to = owners.get(one.range);
        return to ? [{ id: idOf(holder, one), claims: [], related: { to, reason } }] : [];
      }),
    );
}
