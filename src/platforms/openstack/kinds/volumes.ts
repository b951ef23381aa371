import * as z from "zod";
import type { Resource } from "../../../engine/model.js";
import { orNone } from "../../shared/listing.js";
import { type OpenStackKind, refs } from "../context.js";
import { id, idsOfOurs, text } from "../listings/fields.js";
import { unlessFailed } from "../listings/optional.js";
import { servers } from "../listings/servers.js";
import {
  backupMark,
  findStored,
  madeFrom,
  pollStored,
  STORAGE_PATIENCE_MS,
  store,
  tagStored,
  VOLUMES,
  volumes,
} from "../listings/storage.js";

/** What the CSI driver and the older provisioner write, even for a cluster that was given no name. */
const OF_CLAIM = /^(cinder\.csi\.openstack\.org\/cluster|kubernetes\.io\/created-for\/pv\/name)$/;

/** It is deleted without cascade, so no snapshot goes unseen. On Ceph a clone pins what it was made from. */
export const volumeKind: OpenStackKind = {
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
  addTag: tagStored(VOLUMES),
};

const SNAPSHOTS = store("cinder", "snapshots", z.object({ volume_id: id }));

/** One with no mark is somebody's own copy of the data, and holds its volume. */
export const volumeSnapshotKind: OpenStackKind = {
  name: "cinder:snapshot",
  mayUse: ["cinder:volume"],
  patienceMs: STORAGE_PATIENCE_MS,
  list: async (context) =>
    (await findStored(context, SNAPSHOTS)).map((snapshot) => ({
      ...snapshot.entry,
      backup: snapshot.ours ? backupMark(snapshot) : undefined,
      uses: refs("cinder:volume", snapshot.volume_id),
    })),
  remove: ({ client }, { id }) => client.delete(SNAPSHOTS, id),
  poll: pollStored(SNAPSHOTS),
  addTag: tagStored(SNAPSHOTS),
};

/** 3.43 shows the metadata, in which the CSI driver and Velero name the cluster. */
const BACKUPS = {
  ...store("cinder", "backups", z.object({ volume_id: text })),
  versions: ["3.43", "3.0"],
  optional: true,
};

/** A backup is made to outlive its volume, and holds nothing, so it is only named. */
export const volumeBackupKind: OpenStackKind = {
  name: "cinder:backup",
  async list(context) {
    const loss = "Backups of the cluster's volumes may be left unnamed";
    const all = await unlessFailed(context, loss, findStored(context, BACKUPS));
    return all.map(({ id, name, entry, ours, volume_id }) => {
      const reason = `a backup of a volume of the cluster; to remove it: openstack volume backup delete ${id}`;
      const to = ours ? undefined : refs("cinder:volume", volume_id);
      return { id, name, claims: [], state: entry.state, related: { reason, to } };
    });
  },
};
