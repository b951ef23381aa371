import { DeleteListenerCommand, DeleteRuleCommand } from "@aws-sdk/client-elastic-load-balancing-v2";
import { unless } from "../../../engine/errors.js";
import { v2Balancers, v2Tags } from "../balancers.js";
import { type AwsKind, gather, tagged } from "../context.js";
import { hints } from "../tag-index.js";

/** The cluster's listeners and listener rules on somebody else's load balancer. Those on its own go with that. */
export const listenerKind: AwsKind<string> = {
  name: "elbv2:listener",
  mayUse: ["elbv2:target-group"],
  async list(aws) {
    const entries = await gather(["listener", "listener-rule"], (type) => hints(aws, `elasticloadbalancing:${type}`));
    if (entries.length === 0) return [];
    const hosts = (await v2Balancers(aws)).filter(({ Tags }) => !aws.subject.marks(Tags));
    return gather(entries, async ({ arn, resource }) => {
      if (!hosts.some(({ ref }) => resource.includes(`/${ref.id}/`))) return [];
      const found = (await unless("gone", v2Tags(aws, [arn]))) ?? [];
      return found.map(([, tags]) => ({ ...tagged(aws, resource, tags), data: arn }));
    });
  },
  remove: ({ elbv2 }, { id, data }) =>
    id.startsWith("listener-rule/")
      ? elbv2.send(DeleteRuleCommand, { RuleArn: data })
      : elbv2.send(DeleteListenerCommand, { ListenerArn: data }),
};
