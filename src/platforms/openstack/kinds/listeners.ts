import { groupBy } from "../../../engine/lists.js";
import type { Resource } from "../../../engine/model.js";
import { orNone } from "../../shared/listing.js";
import { type OpenStackKind, ref, refs } from "../context.js";
import { OCTAVIA_PATIENCE_MS, pollOctavia } from "../listings/balancers.js";
import { idsOfOurs } from "../listings/fields.js";
import { LISTENERS, listeners, POOLS, pools } from "../listings/listeners.js";
import { foreignMembers } from "../listings/members.js";

/** The cluster's on a balancer that it has borrowed, and whatever a cascade must not take from one that it owns. */
export const listenerKind: OpenStackKind = {
  name: "octavia:listener",
  category: "network",
  mayUse: ["octavia:load-balancer", "octavia:tag"],
  patienceMs: OCTAVIA_PATIENCE_MS,
  list: async (context) =>
    (await listeners(context)).flatMap(({ entry, balancer, stranger, tags, deleting }): Resource[] => {
      const state = deleting ? "deleting" : undefined;
      if (!balancer.ours) return [{ ...entry, state }];
      const parent = ref("octavia:load-balancer", balancer.id);
      if (stranger) return [{ ...entry, state, uses: [parent] }];
      // Only a tag of its own can ask for it to be kept.
      const common = new Set(balancer.tags);
      if (tags.every((tag) => common.has(tag) || tag.startsWith("kube_service_"))) return [];
      const claims = [{ by: "parent", parent, evidence: `listener of ${balancer.id}` } as const];
      return [{ ...entry, state, claims, uses: [parent] }];
    }),
  remove: ({ client }, { id }) => client.delete(LISTENERS, id),
  poll: pollOctavia(LISTENERS),
};

/** On a borrowed balancer. Its members and monitor go with it, and it goes before the listener that leads to it. */
export const poolKind: OpenStackKind = {
  name: "octavia:pool",
  category: "network",
  mayUse: ["octavia:listener", "octavia:tag"],
  patienceMs: OCTAVIA_PATIENCE_MS,
  async list(context) {
    const own = (await pools(context)).filter(({ ours }) => ours);
    const ownListeners = idsOfOurs(await orNone(listeners(context)));
    const served = groupBy(await foreignMembers(context, own), (one) => one.pool.id);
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
