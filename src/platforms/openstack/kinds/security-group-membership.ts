import * as z from "zod";
import type { Claim } from "../../../engine/model.js";
import { read } from "../client/http.js";
import { type OpenStackKind, ref, refs } from "../context.js";
import { idsOfOurs } from "../inventory/fields.js";
import { PORTS, ports, securityGroups } from "../inventory/ports.js";

/** The cluster's groups on a port that the user brought. It goes before the port's server, which is its evidence. */
export const securityGroupMembership: OpenStackKind<{ port: string; groups: readonly string[] }> = {
  name: "neutron:security-group-membership",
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
