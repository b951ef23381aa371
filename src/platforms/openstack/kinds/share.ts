import { type OpenStackKind, refs } from "../context.js";
import { pollStored, SHARES, shares } from "../inventory/storage.js";

export const share: OpenStackKind = {
  name: "manila:share",
  mayUse: ["manila:snapshot"],
  list: async (context) =>
    (await shares(context)).map(({ entry, ours, snapshot_id }) => ({
      ...entry,
      uses: ours ? refs("manila:snapshot", snapshot_id) : [],
    })),
  remove: ({ client }, { id }) => client.delete(SHARES, id),
  poll: pollStored(SHARES),
};
