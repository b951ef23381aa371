import { orNone } from "../../listing.js";
import { type OpenStackKind, refs } from "../context.js";
import { OCTAVIA_PATIENCE_MS, pollOctavia } from "../inventory/balancers.js";
import { groupBy, idsOfOurs } from "../inventory/fields.js";
import { listeners, POOLS, pools } from "../inventory/listeners.js";
import { foreignMembers } from "../inventory/members.js";

/** On a borrowed balancer. Its members and monitor go with it, and it goes before the listener that leads to it. */
export const pool: OpenStackKind = {
  name: "octavia:pool",
  mayUse: ["octavia:listener", "octavia:tag"],
  patienceMs: OCTAVIA_PATIENCE_MS,
  async list(context) {
    const own = (await pools(context)).filter(({ ours }) => ours);
    const ownListeners = idsOfOurs(await orNone(listeners(context)));
    const served = groupBy(await foreignMembers(context, own), (one) => [one.pool.id]);
    return own.map(({ id, entry, deleting, listeners }) => ({
      ...entry,
      state: deleting ? "deleting" : undefined,
      uses: refs("octavia:listener", ...listeners.filter((one) => ownListeners.has(one))),
      neededBy: [
        ...refs("octavia:listener", ...listeners.filter((one) => !ownListeners.has(one))),
        ...served(id).map(({ user }) => user),
      ],
    }));
  },
  remove: ({ client }, { id }) => client.delete(POOLS, id),
  poll: pollOctavia(POOLS),
};
