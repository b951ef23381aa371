/** Which instances are the cluster's: those with its mark, and the unmarked members of its Auto Scaling groups. */
import { type AutoScalingGroup, DescribeAutoScalingGroupsCommand } from "@aws-sdk/client-auto-scaling";
import type { Instance } from "@aws-sdk/client-ec2";
import { CloudError } from "../../../engine/errors.js";
import { TUNNEL_REFUSED } from "../../../net/agent.js";
import { sharedItems } from "../client/shared-listing.js";
import { type Aws, except, orNone, perDiscovery, pluck, type Ref, refs, tagsOf } from "../context.js";
import { instances } from "./ec2.js";
import { isClosed, isUnsupported } from "./reads.js";

export const GROUP_KEY = "aws:autoscaling:groupName";

export const isLive = ({ State }: Instance): boolean => State?.Name !== "terminated";

const listGroups = sharedItems("regional", ({ autoscaling }) =>
  autoscaling.all(DescribeAutoScalingGroupsCommand, { MaxRecords: 100 }, (page) => page.AutoScalingGroups),
);

/** The installer's destroyer never calls Auto Scaling, so a proxy may refuse it, and a private cloud have no endpoint. */
function isOutOfReach({ ownership }: Aws, error: unknown): error is CloudError {
  const endpoints = ownership.target?.serviceEndpoints ?? [];
  const unlisted = endpoints.length > 0 && !endpoints.some(({ name }) => /^auto ?scaling$/.test(name));
  if (!(error instanceof CloudError)) return false;
  if (error.code === TUNNEL_REFUSED) return error.errorClass === "fatal";
  return unlisted && /^(E[A-Z_]+|Timeout)$/.test(error.code ?? "");
}

/** Why each run has given up on the listing. */
const closed = new WeakMap<Aws["ownership"], CloudError>();

/** All groups of the region, since the tagging API omits them, and a foreign one may use what the cluster owns. */
export const scalingGroups = perDiscovery(async (aws): Promise<AutoScalingGroup[]> => {
  if (aws.scope === "bootstrap") return [];
  let refusal = closed.get(aws.ownership);
  try {
    if (!refusal) return await listGroups(aws);
  } catch (error) {
    if (isUnsupported(error)) return [];
    if (!isClosed(error) && !isOutOfReach(aws, error)) throw error;
    closed.set(aws.ownership, (refusal = error));
  }
  if ((await instances.marked(aws)).some((one) => isLive(one) && tagsOf(one.Tags)[GROUP_KEY])) throw refusal;
  aws.runtime.warn(`Did not check for Auto Scaling groups: ${refusal.message}.`);
  return [];
});

export async function ownScalingGroups(aws: Aws): Promise<AutoScalingGroup[]> {
  return (await orNone(scalingGroups(aws))).filter(({ Tags }) => aws.ownership.marks(Tags));
}

/** The instances of the cluster's own groups, those of their warm pools too. */
export const groupMembers = perDiscovery(async (aws): Promise<Instance[]> => {
  const names = pluck(await ownScalingGroups(aws), "AutoScalingGroupName");
  const found = await instances.where(aws, `tag:${GROUP_KEY}`, names);
  return found.filter(({ Tags }) => names.includes(tagsOf(Tags)[GROUP_KEY]));
});

/** The cluster's instances that have not ended. None if they cannot be listed. */
export const ownInstances = perDiscovery(async (aws): Promise<Instance[]> => {
  const [marked, members] = await Promise.all([instances.marked(aws), orNone(groupMembers(aws))]);
  return [...marked, ...members.filter(({ Tags }) => aws.ownership.claims(tagsOf(Tags)).length === 0)].filter(isLive);
});

/** Those of these instances that are alive and not the cluster's. The nodes that a user made for it are tagged `shared`. */
export async function foreignMachines(aws: Aws, ids: readonly (string | undefined)[]): Promise<Ref[]> {
  const found = await instances.where(aws, "instance-id", except(ids, pluck(await ownInstances(aws), "InstanceId")));
  return found
    .filter((one) => isLive(one) && one.State?.Name !== "shutting-down")
    .filter(
      ({ Tags }) => !aws.ownership.marks(Tags) && (!aws.ownership.has(Tags) || aws.ownership.rivals(Tags).length > 0),
    )
    .flatMap(({ InstanceId }) => refs("ec2:instance", InstanceId));
}

/** An instance's ID and addresses. An address means it only in its VPC: every cluster has a 10.0.0.5. */
export function answersTo({ InstanceId, PrivateIpAddress, NetworkInterfaces = [] }: Instance): (string | undefined)[] {
  const secondary = NetworkInterfaces.flatMap(({ PrivateIpAddresses = [], Ipv6Addresses = [] }) => [
    ...pluck(PrivateIpAddresses, "PrivateIpAddress"),
    ...pluck(Ipv6Addresses, "Ipv6Address"),
  ]);
  return [InstanceId, PrivateIpAddress, ...secondary];
}
