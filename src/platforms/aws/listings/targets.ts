/** Whom load balancers send their traffic to. */
import { DescribeTargetHealthCommand, type TargetHealthDescription } from "@aws-sdk/client-elastic-load-balancing-v2";
import { unless } from "../../../engine/errors.js";
import { parseArn } from "../client/partitions.js";
import { type Aws, listEach, perDiscovery, perItem, pluck, type Ref, refs } from "../context.js";
import { balancerRef, type TargetGroup, targetGroups, v2Balancers } from "./balancers.js";
import { interfaces } from "./ec2.js";
import { answersTo, foreignMachines, ownInstances } from "./machines.js";

export const targetsIn = perItem(
  ({ handle }: TargetGroup) => handle,
  async ({ elbv2 }, { handle }) => {
    const reply = await unless("gone", elbv2.send(DescribeTargetHealthCommand, { TargetGroupArn: handle }));
    // A deregistered target is listed for some minutes more, and gets no new traffic.
    return (
      reply?.TargetHealthDescriptions?.filter(({ TargetHealth }) => !TargetHealth?.State?.endsWith("draining")) ?? []
    );
  },
);

/** An address stays registered when its machine is replaced, and may be handed out again. So it must answer, too. */
async function foreignAddresses(
  aws: Aws,
  { VpcId }: TargetGroup,
  all: readonly TargetHealthDescription[],
): Promise<Ref[]> {
  const machines = (await ownInstances(aws)).filter((machine) => machine.VpcId === VpcId);
  const own = new Set(machines.flatMap(answersTo));
  const answering = all
    .filter(({ Target, TargetHealth }) => !own.has(Target?.Id) && TargetHealth?.State !== "unhealthy")
    .flatMap(({ Target }) => Target ?? []);
  const afar = answering.filter(({ AvailabilityZone }) => AvailabilityZone === "all");
  const holders = (await interfaces.where(aws, "addresses.private-ip-address", pluck(answering, "Id"))).filter(
    (one) => one.VpcId === VpcId && one.Status === "in-use" && !aws.ownership.marks(one.Tags),
  );
  const attached = holders.map(({ Attachment }) => Attachment?.InstanceId);
  const others = holders.filter(({ Attachment }) => !Attachment?.InstanceId);
  return [
    ...refs("ip-address", ...pluck(afar, "Id")),
    ...refs("ec2:network-interface", ...pluck(others, "NetworkInterfaceId")),
    ...(await foreignMachines(aws, attached)),
  ];
}

async function foreignTargets(aws: Aws, group: TargetGroup, living: ReadonlySet<string>): Promise<Ref[]> {
  const all = await targetsIn(aws, group);
  const ids = all.map(({ Target }) => Target?.Id ?? "");
  const ofService = (service: string): string[] =>
    ids.filter((id) => id.startsWith("arn:") && parseArn(id).service === service);
  const machines = ids.filter((id) => id.startsWith("i-"));
  const byAddress = all.filter(({ Target }) => !/^(i-|arn:)/.test(Target?.Id ?? ""));
  return [
    ...(await foreignMachines(aws, machines)),
    ...(await foreignAddresses(aws, group, byAddress)),
    ...refs("lambda:function", ...ofService("lambda")),
    ...ofService("elasticloadbalancing")
      .map(balancerRef)
      .filter(({ id }) => living.has(id)),
  ];
}

/** The foreign workloads that each target group serves, for those in use that are, or are behind, the cluster's. */
export const servedByGroup = perDiscovery(async (aws): Promise<Map<TargetGroup, Ref[]>> => {
  const [groups, balancers] = await listEach(aws, targetGroups, v2Balancers);
  const idsOf = (own: boolean): Set<string> =>
    new Set(balancers.filter(({ Tags }) => aws.ownership.marks(Tags) === own).map(({ ref }) => ref.id));
  const [own, foreign] = [idsOf(true), idsOf(false)];
  const relevant = groups.filter((group) =>
    group.balancers.some(({ id }) => own.has(id) || (foreign.has(id) && aws.ownership.marks(group.Tags))),
  );
  return new Map(
    await Promise.all(relevant.map(async (group) => [group, await foreignTargets(aws, group, foreign)] as const)),
  );
});
