import * as z from "zod";
import { listAny, whereIn } from "../client/pages.js";
import { type OpenStackKind, refs } from "../context.js";
import { byId, groupBy, id, idsOfOurs, text } from "../inventory/fields.js";
import { SECURITY_GROUPS } from "../inventory/networks.js";
import { related } from "../inventory/neutron.js";
import { securityGroups } from "../inventory/ports.js";

const RULES = {
  service: "neutron",
  path: "security-group-rules",
  key: "security_group_rules",
  item: z.object({ id, security_group_id: id, remote_group_id: text }),
} as const;

/** Groups that name each other need no order: Neutron removes the rules that name a group along with it. */
export const securityGroup: OpenStackKind = {
  name: "neutron:security-group",
  async list(context) {
    const groups = await securityGroups(context);
    const own = idsOfOurs(groups);
    const listed = await listAny(context.client, RULES, related(context, whereIn("remote_group_id", own)));
    const rules = listed.filter((rule) => own.has(rule.remote_group_id));
    const groupOf = byId(groups);
    const losses = rules
      .filter((rule) => !own.has(rule.security_group_id))
      .map(({ security_group_id: holder, remote_group_id: named }) => {
        const [theirs, ours] = [holder, named].map((one) => groupOf.get(one)?.name || one);
        return `Security group ${theirs} stays, but loses its rule that names ${ours} when that goes.`;
      });
    context.runtime.warnEach([...new Set(losses)]);
    const rulesOf = groupBy(rules, (rule) => [rule.security_group_id]);
    return groups.map(({ entry, id, name, ours }) => {
      const named = ours ? rulesOf(id).map((rule) => rule.remote_group_id) : [];
      const keep = ours && name === "default" ? "the project's default group" : entry.keep;
      return { ...entry, keep, needs: refs("neutron:security-group", ...named) };
    });
  },
  remove: ({ client }, { id }) => client.delete(SECURITY_GROUPS, id),
};
