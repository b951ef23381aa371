import {
  DeleteListenerCommand,
  DeleteRuleCommand,
  DescribeRulesCommand,
} from "@aws-sdk/client-elastic-load-balancing-v2";
import { unless } from "../../../engine/errors.js";
import type { Ref } from "../../../engine/model.js";
import { v2Balancers, v2Tags } from "../balancers.js";
import { type Aws, type AwsKind, gather, inBatches, refs, tagged } from "../context.js";
import { ifAllowed } from "../optional.js";
import { parseArn } from "../sdk/partitions.js";
import { hints } from "../tag-index.js";

const name = "elbv2:listener";

/** The rules that others have added to a listener, and that would go with it. */
async function foreignRules(aws: Aws, ListenerArn: string): Promise<Ref[]> {
  const listing = unless(
    "gone",
    aws.elbv2.all(DescribeRulesCommand, { ListenerArn }, (page) => page.Rules),
  );
  const rules = (await ifAllowed(aws, "the rules of listeners", listing)) ?? [];
  const arns = rules.flatMap(({ RuleArn, IsDefault }) => (IsDefault ? [] : (RuleArn ?? [])));
  const tags = new Map(await inBatches(arns, 20, (batch) => v2Tags(aws, batch)));
  return arns.filter((arn) => !aws.subject.marks(tags.get(arn))).flatMap((arn) => refs(name, parseArn(arn).resource));
}

/** The cluster's listeners and listener rules on somebody else's load balancer. Those on its own go with that. */
export const listenerKind: AwsKind<string> = {
  name,
  mayUse: ["elbv2:target-group"],
  async list(aws) {
    const entries = await gather(["listener", "listener-rule"], (type) => hints(aws, `elasticloadbalancing:${type}`));
    if (entries.length === 0) return [];
    const hosts = (await v2Balancers(aws)).filter(({ Tags }) => !aws.subject.marks(Tags));
    return gather(entries, async ({ arn, resource }) => {
      if (!hosts.some(({ ref }) => resource.includes(`/${ref.id}/`))) return [];
      const found = (await unless("gone", v2Tags(aws, [arn]))) ?? [];
      const isOwnListener = resource.startsWith("listener/") && found.some(([, tags]) => aws.subject.marks(tags));
      const neededBy = isOwnListener ? await foreignRules(aws, arn) : [];
      return found.map(([, tags]) => ({ ...tagged(aws, resource, tags), neededBy, data: arn }));
    });
  },
  remove: ({ elbv2 }, { id, data }) =>
    id.startsWith("listener-rule/")
      ? elbv2.send(DeleteRuleCommand, { RuleArn: data })
      : elbv2.send(DeleteListenerCommand, { ListenerArn: data }),
};
