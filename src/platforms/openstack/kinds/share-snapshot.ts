import * as z from "zod";
import { type OpenStackKind, ref } from "../context.js";
import { id, idsOfOurs } from "../inventory/fields.js";
import { findStored, pollStored, shares, store } from "../inventory/storage.js";
import { partOf } from "../owner.js";

const SNAPSHOTS = store("manila", "snapshots", z.object({ share_id: id }));

/** The CSI driver leaves no mark on it, so it is known by its share. */
export const shareSnapshot: OpenStackKind = {
  name: "manila:snapshot",
  mayUse: ["manila:share"],
  async list(context) {
    const [all, owned] = await Promise.all([findStored(context, SNAPSHOTS), shares(context).then(idsOfOurs)]);
    return all.map((snapshot) => {
      const share = ref("manila:share", snapshot.share_id);
      const { entry } = owned.includes(share.id) ? partOf(snapshot, share, `snapshot of ${share.id}`) : snapshot;
      return { ...entry, uses: [share] };
    });
  },
  remove: ({ client }, { id }) => client.delete(SNAPSHOTS, id),
  poll: pollStored(SNAPSHOTS),
};
