import * as z from "zod";
import { type OpenStackKind, ref } from "../context.js";
import { id, idsOfOurs } from "../inventory/fields.js";
import { shares } from "../inventory/shares.js";
import { backupMark, findStored, pollStored, STORAGE_PATIENCE_MS, store } from "../inventory/storage.js";
import { partOf } from "../owner.js";

const SNAPSHOTS = store("manila", "snapshots", z.object({ share_id: id }));
const OF_DRIVER = "snapshotted-by=manila.csi.openstack.org";

/**
 * The CSI driver and Velero describe theirs without naming a cluster, so the share tells whose they are. Any other is
 * somebody's own copy of the data, and holds its share.
 */
export const shareSnapshot: OpenStackKind = {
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
};
