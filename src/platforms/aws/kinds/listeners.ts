import { DeleteListenerCommand, DeleteRuleCommand } from "@aws-sdk/client-elastic-load-balancing-v2";
import { unless } from "../../../engine/errors.js";
import { KEEP_TAG } from "../../../engine/keep.js";
import { type Aws, type AwsKind, gather, listEach, partOf, type Resource, tagged, tagsOf } from "../context.js";
import { v2Balancers, v2Tags } from "../listings/balancers.js";
import { isOn, onOwnBalancers, rulesOf } from "../listings/listeners.js";
import { entriesOfType } from "../listings/tag-index.js";

const INDEX_TYPES = ["elasticloadbalancing:listener", "elasticloadbalancing:listener-rule"];

/** The cluster's, on somebody else's load balancer. The rules that others have added to a listener would go with it. */
async function guests(aws: Aws): Promise<Resource<string>[]> {
  const entries = await gather(["listener", "listener-rule"], (type) =>
    entriesOfType(aws, `elasticloadbalancing:${type}`),
  );
  if (entries.length === 0) return [];
  const hosts = (await v2Balancers(aws)).filter(({ Tags }) => !aws.ownership.marks(Tags));
  return gather(entries, async ({ arn, resource }) => {
    if (!hosts.some(({ ref }) => isOn(resource, ref))) return [];
    const found = (await unless("gone", v2Tags(aws, [arn]))) ?? [];
    const isOwnListener = resource.startsWith("listener/") && found.some(([, tags]) => aws.ownership.marks(tags));
    const rules = isOwnListener ? await rulesOf(aws, arn) : [];
    const neededBy = rules.filter(({ Tags }) => !aws.ownership.marks(Tags)).map(({ ref }) => ref);
    return found.map(([, tags]) => ({ ...tagged(aws, resource, tags), neededBy, data: arn }));
  });
}

/** Those on the cluster's own load balancers go with them, unclaimed. One that is kept or another cluster's holds its own. */
async function residents(aws: Aws): Promise<Resource<string>[]> {
  const [found, all] = await listEach(aws, onOwnBalancers, v2Balancers);
  const own = all.filter(({ Tags }) => aws.ownership.marks(Tags)).map(({ ref }) => ref);
  return found.map(({ ref: { id }, Tags }) => {
    const [tags, rivals] = [tagsOf(Tags), aws.ownership.rivals(Tags)];
    const needs = own.filter((balancer) => isOn(id, balancer));
    if (rivals.length > 0) return { id, tags, claims: rivals, needs };
    return KEEP_TAG in tags ? { id, tags, claims: partOf(needs), needs } : { id, tags, claims: [] };
  });
}

/** Listeners and listener rules. */
export const listenerKind: AwsKind<string> = {
  name: "elbv2:listener",
  category: "network",
  indexTypes: INDEX_TYPES,
  permissions: {
    list: ["elasticloadbalancing:DescribeListeners", "elasticloadbalancing:DescribeRules"],
    delete: ["elasticloadbalancing:DeleteListener", "elasticloadbalancing:DeleteRule"],
    when: ({ id }) => ({
      [`elasticloadbalancing:Delete${id.startsWith("listener-rule/") ? "Listener" : "Rule"}`]: false,
    }),
    arn: ({ data }) => data,
  },
  mayUse: ["elbv2:target-group", "elbv2:load-balancer"],
  list: (aws) => gather([guests, residents], (list) => list(aws)),
  remove: ({ elbv2 }, { id, data }) =>
    id.startsWith("listener-rule/")
      ? elbv2.send(DeleteRuleCommand, { RuleArn: data })
      : elbv2.send(DeleteListenerCommand, { ListenerArn: data }),
};
