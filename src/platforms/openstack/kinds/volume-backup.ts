import * as z from "zod";
import { type OpenStackKind, refs } from "../context.js";
import { text } from "../inventory/fields.js";
import { findStored, store } from "../inventory/storage.js";
import { unlessFailed } from "../inventory/unseen.js";

/** 3.43 shows the metadata, in which the CSI driver and Velero name the cluster. */
const BACKUPS = {
  ...store("cinder", "backups", z.object({ volume_id: text })),
  versions: ["3.43", "3.0"],
  optional: true,
};

/** A backup is made to outlive its volume, and holds nothing, so it is only named. */
export const volumeBackup: OpenStackKind = {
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
