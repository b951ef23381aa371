import { type OpenStackKind, refs } from "../context.js";
import { idsOfOurs } from "../inventory/fields.js";
import { foreignClients, SHARES, shares } from "../inventory/shares.js";
import { backupMark, madeFrom, pollStored, STORAGE_PATIENCE_MS } from "../inventory/storage.js";

/** Its access rules go with it. Manila would delete it from under a client. */
export const share: OpenStackKind<{ group: string }> = {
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
};
