import * as z from "zod";
import { type OpenStackKind, refs } from "../context.js";
import { id } from "../inventory/fields.js";
import { backupMark, findStored, pollStored, STORAGE_PATIENCE_MS, store } from "../inventory/storage.js";

const SNAPSHOTS = store("cinder", "snapshots", z.object({ volume_id: id }));

/** One with no mark is somebody's own copy of the data, and holds its volume. */
export const volumeSnapshot: OpenStackKind = {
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
};
