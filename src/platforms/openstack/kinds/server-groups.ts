import * as z from "zod";
import { orNone } from "../../shared/listing.js";
import { listAll } from "../client/pages.js";
import { type OpenStackKind, refs } from "../context.js";
import { id, idsOfOurs, text, texts } from "../listings/fields.js";
import { servers } from "../listings/servers.js";

const SERVER_GROUPS = {
  service: "nova",
  path: "os-server-groups",
  key: "server_groups",
  byOffset: true,
  item: z.object({ id, name: text, project_id: z.string().optional(), members: texts }),
} as const;

/** A name has one reading: `a-worker-master` is of the cluster `a-worker`, and not of `a` in a zone `master`. */
const clusterOf = (name: string): string | undefined =>
  (/^(.+)-(?:master|worker)$/.exec(name) ?? /^(.+)-worker-.+$/.exec(name))?.[1];

/** A group carries no mark but its name. Nova would delete it even with members. */
export const serverGroupKind: OpenStackKind = {
  name: "nova:server-group",
  category: "machines",
  async list(context) {
    // After the servers, so that no member had gone when they were listed.
    const own = idsOfOurs(await orNone(servers(context)));
    return (await listAll(context.client, SERVER_GROUPS)).map(({ id, name, project_id, members }) => {
      const marks = { id, name, project: project_id, generatedFor: clusterOf(name) };
      const { entry, ours } = context.ownership.describe(marks);
      const to = refs("nova:server", ...members);
      // The machine API makes whatever group a MachineSet names.
      const reason = `only the cluster's machines are in it; to remove it: openstack server group delete ${id}`;
      const filled = members.length > 0 && members.every((member) => own.has(member));
      return { ...entry, usedBy: ours ? to : [], related: entry.related ?? (filled ? { reason, to } : undefined) };
    });
  },
  remove: ({ client }, { id }) => client.delete(SERVER_GROUPS, id),
};
