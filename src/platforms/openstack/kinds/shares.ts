import * as z from "zod";
import { perDiscovery } from "../../../engine/discovery.js";
import { groupBy } from "../../../engine/lists.js";
import type { Ref } from "../../../engine/model.js";
import { inParallel } from "../../../engine/parallel.js";
import { orNone } from "../../shared/listing.js";
import { hasStatus } from "../client/http.js";
import { listAll } from "../client/pages.js";
import { type Context, type OpenStackKind, ref, refs } from "../context.js";
import { id, idsOfOurs, text } from "../listings/fields.js";
import { unlessRefused } from "../listings/optional.js";
import { servers } from "../listings/servers.js";
import {
  backupMark,
  findStored,
  madeFrom,
  pollStored,
  STORAGE_PATIENCE_MS,
  store,
  tagStored,
} from "../listings/storage.js";
import { partOf } from "../ownership/items.js";

const SHARES = store("manila", "shares", z.object({ snapshot_id: text, share_group_id: text }));
const shares = perDiscovery((context: Context) => findStored(context, SHARES));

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
async function foreignClients(context: Context, ids: readonly string[]): Promise<Map<string, Ref[]>> {
  const running = (await orNone(servers(context))).filter(({ leaving }) => !leaving);
  if (context.ownership.scope === "survey" || running.every(({ ours }) => ours)) return new Map();
  const serversAt = groupBy(running, ({ addresses }) => addresses);
  const clients = await inParallel(ids, async (share_id): Promise<[string, Ref[]]> => {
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

/** Its access rules go with it. Manila would delete it from under a client. */
export const shareKind: OpenStackKind<{ group: string }> = {
  name: "manila:share",
  mayUse: ["manila:snapshot"],
  patienceMs: STORAGE_PATIENCE_MS,
  async list(context) {
    const all = await shares(context);
    const clients = await foreignClients(context, [...idsOfOurs(all.filter(({ entry }) => !entry.state))]);
    return all.map((share) => {
      const { id, entry, ours } = share;
      const source = refs("manila:snapshot", share.snapshot_id);
      return {
        ...entry,
        backup: ours ? backupMark(share) : undefined,
        related: entry.related ?? madeFrom(source, `openstack share delete ${id}`),
        uses: ours ? source : [],
        neededBy: clients.get(id),
        data: { group: share.share_group_id },
      };
    });
  },
  remove: ({ client }, { id, data }) => client.delete(SHARES, id, data?.group ? { share_group_id: data.group } : {}),
  poll: pollStored(SHARES),
  addTag: tagStored(SHARES),
};

const SNAPSHOTS = store("manila", "snapshots", z.object({ share_id: id }));
const OF_DRIVER = "snapshotted-by=manila.csi.openstack.org";

/**
 * The CSI driver and Velero describe theirs without naming a cluster, so the share tells whose they are. Any other is
 * somebody's own copy of the data, and holds its share.
 */
export const shareSnapshotKind: OpenStackKind = {
  name: "manila:snapshot",
  mayUse: ["manila:share"],
  patienceMs: STORAGE_PATIENCE_MS,
  async list(context) {
    const [all, owned] = await Promise.all([findStored(context, SNAPSHOTS), shares(context).then(idsOfOurs)]);
    return all.map((snapshot) => {
      const share = ref("manila:share", snapshot.share_id);
      const backup = backupMark(snapshot);
      const maker = backup ? "a backup" : snapshot.description === OF_DRIVER && "the CSI driver's snapshot";
      const { entry, ours } =
        maker && owned.has(share.id) ? partOf(snapshot, share, `${maker} of ${share.id}`) : snapshot;
      return { ...entry, backup: ours ? backup : undefined, uses: [share] };
    });
  },
  remove: ({ client }, { id }) => client.delete(SNAPSHOTS, id),
  poll: pollStored(SNAPSHOTS),
  addTag: tagStored(SNAPSHOTS),
};
