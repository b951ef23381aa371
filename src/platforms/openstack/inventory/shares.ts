/** Manila's shares, and the servers that are let in to them. */
import * as z from "zod";
import { perDiscovery } from "../../../engine/discovery.js";
import type { Ref } from "../../../engine/model.js";
import { orNone } from "../../listing.js";
import { hasStatus } from "../client/http.js";
import { listAll, mapEach } from "../client/pages.js";
import { type Context, ref } from "../context.js";
import { groupBy, id, text } from "./fields.js";
import { servers } from "./servers.js";
import { findStored, store } from "./storage.js";
import { unlessRefused } from "./unseen.js";

export const SHARES = store("manila", "shares", z.object({ snapshot_id: text, share_group_id: text }));
export const shares = perDiscovery((context: Context) => findStored(context, SHARES));

const RULES = {
  service: "manila",
  path: "share-access-rules",
  key: "access_list",
  item: z.object({ id, access_type: text, access_to: text }),
  // Before microversion 2.45.
  optional: true,
} as const;

/**
 * For each of these shares, the live foreign servers that a rule names by their own address. A rule for a range says
 * nothing: the CSI driver's is for 0.0.0.0/0.
 */
export async function foreignClients(context: Context, ids: readonly string[]): Promise<Map<string, Ref[]>> {
  const running = (await orNone(servers(context))).filter(({ leaving }) => !leaving);
  if (context.owner.scope === "survey" || running.every(({ ours }) => ours)) return new Map();
  const serversAt = groupBy(running, ({ addresses }) => addresses);
  const clients = await mapEach(ids, async (share_id): Promise<[string, Ref[]]> => {
    const listing = listAll(context.client, RULES, { share_id }).catch((error: unknown) => {
      // The answer for a share that has just gone.
      if (hasStatus(error, 400)) return [];
      throw error;
    });
    const rules = await unlessRefused(context, "A foreign client of a share of the cluster would go unseen", listing);
    const hosts = rules.filter((rule) => rule.access_type === "ip").map((rule) => rule.access_to);
    const named = hosts.map((host) => serversAt(host.replace(host.includes(":") ? /\/128$/ : /\/32$/, "")));
    // Two networks may have the same addresses.
    const foreign = named.filter((all) => !all.some(({ ours }) => ours)).flat();
    return [share_id, foreign.map((server) => ref("nova:server", server.id))];
  });
  return new Map(clients);
}
