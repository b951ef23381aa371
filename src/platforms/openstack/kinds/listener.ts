import type { Resource } from "../../../engine/model.js";
import { type OpenStackKind, ref } from "../context.js";
import { OCTAVIA_PATIENCE_MS, pollOctavia } from "../inventory/balancers.js";
import { LISTENERS, listeners } from "../inventory/listeners.js";

/** The cluster's on a balancer that it has borrowed, and whatever a cascade must not take from one that it owns. */
export const listener: OpenStackKind = {
  name: "octavia:listener",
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
