/** The listeners and rules that a deletion would take along, with their tags. */
import { DescribeListenersCommand, DescribeRulesCommand } from "@aws-sdk/client-elastic-load-balancing-v2";
import { unless } from "../../../engine/errors.js";
import { parseArn } from "../client/partitions.js";
import { type Aws, gather, inBatches, perDiscovery, type Ref, type TagList } from "../context.js";
import { type Balancer, v2Balancers, v2Tags } from "./balancers.js";
import { ifAllowed } from "./reads.js";

export interface ListenerOrRule {
  readonly ref: Ref;
  readonly Tags: TagList | undefined;
}

async function withTags(aws: Aws, arns: readonly string[]): Promise<ListenerOrRule[]> {
  const tags = new Map(await inBatches(arns, 20, (batch) => v2Tags(aws, batch)));
  return arns.map((arn) => ({ ref: { kind: "elbv2:listener", id: parseArn(arn).resource }, Tags: tags.get(arn) }));
}

async function ruleArns(aws: Aws, ListenerArn: string): Promise<string[]> {
  const listing = aws.elbv2.all(DescribeRulesCommand, { ListenerArn }, (page) => page.Rules);
  const rules = (await ifAllowed(aws, "the rules of listeners", unless("gone", listing))) ?? [];
  return rules.flatMap(({ RuleArn, IsDefault }) => (IsDefault ? [] : (RuleArn ?? [])));
}

export async function rulesOf(aws: Aws, listener: string): Promise<ListenerOrRule[]> {
  return withTags(aws, await ruleArns(aws, listener));
}

async function arnsOn(aws: Aws, { handle, ref }: Balancer): Promise<string[]> {
  const listing = aws.elbv2.all(DescribeListenersCommand, { LoadBalancerArn: handle }, (page) => page.Listeners);
  const found = (await ifAllowed(aws, "whose the listeners of the load balancers are", unless("gone", listing))) ?? [];
  const arns = found.flatMap(({ ListenerArn }) => ListenerArn ?? []);
  // Only an application load balancer has rules.
  return ref.id.startsWith("app/") ? [...arns, ...(await gather(arns, (arn) => ruleArns(aws, arn)))] : arns;
}

/** Whether a listener or rule is on this load balancer, whose ID is a part of its own. */
export const isOn = (id: string, balancer: Ref): boolean => id.includes(`/${balancer.id}/`);

/** Those of the cluster's own load balancers. */
export const onOwnBalancers = perDiscovery(async (aws): Promise<ListenerOrRule[]> => {
  const own = (await v2Balancers(aws)).filter(({ Tags }) => aws.ownership.marks(Tags));
  return withTags(aws, await gather(own, (balancer) => arnsOn(aws, balancer)));
});
