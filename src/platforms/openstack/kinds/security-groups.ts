import * as z from "zod";
import { groupBy } from "../../../engine/lists.js";
import type { Claim } from "../../../engine/model.js";
import { read } from "../client/http.js";
import { listAny, whereIn } from "../client/pages.js";
import { type OpenStackKind, ref, refs } from "../context.js";
import { byId, id, idsOfOurs, text } from "../listings/fields.js";
import { SECURITY_GROUPS } from "../listings/networks.js";
import { related, tagByUrl } from "../listings/neutron.js";
import { PORTS, ports, securityGroups } from "../listings/ports.js";

const RULES = {
  service: "neutron",
  path: "security-group-rules",
  key: "security_group_rules",
  item: z.object({ id, security_group_id: id, remote_group_id: text }),
} as const;

/** Groups that name each other need no order: Neutron removes the rules that name a group along with it. */
export const securityGroupKind: OpenStackKind = {
  name: "neutron:security-group",
  category: "network",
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
    const rulesOf = groupBy(rules, (rule) => rule.security_group_id);
    return groups.map(({ entry, id, name, ours }) => {
      const named = ours ? rulesOf(id).map((rule) => rule.remote_group_id) : [];
      const keep = ours && name === "default" ? "the project's default group" : entry.keep;
      return { ...entry, keep, needs: refs("neutron:security-group", ...named) };
    });
  },
  remove: ({ client }, { id }) => client.delete(SECURITY_GROUPS, id),
  addTag: tagByUrl(SECURITY_GROUPS),
};

/** The cluster's groups on a port that the user brought. It goes before the port's server, which is its evidence. */
export const securityGroupMembershipKind: OpenStackKind<{ port: string; groups: readonly string[] }> = {
  name: "neutron:security-group-membership",
  category: "network",
  mayUse: ["neutron:security-group"],
  async list(context) {
    const own = idsOfOurs(await securityGroups(context));
    return (await ports(context)).flatMap(({ id, name, borrowed, server, loans, security_groups }) => {
      const groups = security_groups.filter((group) => own.has(group));
      if (!borrowed || groups.length === 0) return [];
      const claims: Claim[] = server
        ? [{ by: "parent", parent: ref("nova:server", server.id), evidence: `on a port of ${server.id}` }]
        : loans.map(({ claim }) => claim);
      const uses = [...refs("neutron:security-group", ...groups), ...refs("nova:server", server?.id)];
      return [{ id: `${id}:groups`, name, claims, uses, data: { port: id, groups } }];
    });
  },
  async remove({ client }, { data }) {
    if (!data) return;
    const at = [data.port];
    const { port } = read(z.object({ port: PORTS.item }), await client.send("GET", PORTS, { at }));
    const security_groups = port.security_groups.filter((group) => !data.groups.includes(group));
    const { revision_number: revision } = port;
    const headers = revision === undefined ? undefined : { "if-match": `revision_number=${revision}` };
    await client.send("PUT", PORTS, { at, headers, body: { port: { security_groups } } });
  },
};
