import { type OpenStackKind, refs } from "../context.js";
import { pollStored, VOLUMES, volumes } from "../inventory/storage.js";

/** It is deleted without cascade, so no snapshot goes unseen. On Ceph a clone pins what it was made from. */
export const volume: OpenStackKind = {
  name: "cinder:volume",
  mayUse: ["cinder:snapshot", "glance:image"],
  list: async (context) =>
    (await volumes(context)).map(({ entry, ours, attachments, snapshot_id, volume_image_metadata }) => ({
      ...entry,
      usedBy: refs("nova:server", ...attachments.map((one) => one.server_id)),
      uses: ours
        ? [...refs("cinder:snapshot", snapshot_id), ...refs("glance:image", volume_image_metadata?.image_id)]
        : [],
    })),
  remove: ({ client }, { id }) => client.delete(VOLUMES, id),
  poll: pollStored(VOLUMES),
};
