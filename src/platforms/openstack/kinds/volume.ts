import type { Resource } from "../../../engine/model.js";
import { orNone } from "../../listing.js";
import { type OpenStackKind, refs } from "../context.js";
import { idsOfOurs } from "../inventory/fields.js";
import { servers } from "../inventory/servers.js";
import { backupMark, madeFrom, pollStored, STORAGE_PATIENCE_MS, VOLUMES, volumes } from "../inventory/storage.js";

/** What the CSI driver and the older provisioner write, even for a cluster that was given no name. */
const OF_CLAIM = /^(cinder\.csi\.openstack\.org\/cluster|kubernetes\.io\/created-for\/pv\/name)$/;

/** It is deleted without cascade, so no snapshot goes unseen. On Ceph a clone pins what it was made from. */
export const volume: OpenStackKind = {
  name: "cinder:volume",
  mayUse: ["cinder:snapshot", "glance:image"],
  patienceMs: STORAGE_PATIENCE_MS,
  async list(context) {
    const own = idsOfOurs(await orNone(servers(context)));
    return (await volumes(context)).map((volume): Resource => {
      const { id, entry, ours, attachments, snapshot_id, source_volid, volume_image_metadata: image } = volume;
      const usedBy = refs("nova:server", ...attachments.map((one) => one.server_id));
      const sources = [...refs("cinder:snapshot", snapshot_id), ...refs("glance:image", image?.image_id)];
      const mounted = usedBy.filter((server) => own.has(server.id));
      const command = `openstack volume delete ${id}`;
      const claimed = mounted.length > 0 && Object.keys(volume.metadata).some((key) => OF_CLAIM.test(key));
      const reason = `a persistent volume of one of the cluster's machines, but not marked as the cluster's; to remove it: ${command}`;
      return {
        ...entry,
        // A restored volume has the marks of its original, whichever cluster it was restored for.
        backup: ours && mounted.length === 0 ? backupMark(volume) : undefined,
        related: claimed
          ? { reason, to: mounted }
          : (entry.related ?? madeFrom([...sources, ...refs("cinder:volume", source_volid)], command)),
        usedBy,
        uses: ours ? sources : [],
      };
    });
  },
  remove: ({ client }, { id }) => client.delete(VOLUMES, id),
  poll: pollStored(VOLUMES),
};
