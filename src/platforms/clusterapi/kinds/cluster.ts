import { isClass } from "../../../engine/errors.js";
import type { Kind } from "../../../engine/model.js";
import { isCompleteCopy, isLocked } from "../marks.js";
import type { Member } from "../members.js";
import type { Summary } from "../objects.js";
import type { Listing, Tracker } from "../tracker.js";
import type { ApiType } from "../types.js";

/** A move leaves its complete copy paused until it is deleting, so that its topology is never reconciled. */
const awaitsHandover = (cluster: Summary): boolean => cluster.paused && isCompleteCopy(cluster);

/**
 * The one object that is deleted. Propagation is in the background: in the foreground the garbage collector would
 * take the network while machines still use it.
 */
export function clusterKind(type: ApiType, tracker: Tracker): Kind<Promise<Listing>, Member> {
  return {
    name: type.name,
    category: "other",
    async list(listing) {
      const { cluster, members, failures } = await listing;
      if (failures.has(type)) throw failures.get(type);
      const member = cluster && members.get(cluster.metadata.uid);
      if (!member) return [];
      const { name, deletionTimestamp } = cluster.metadata;
      const state = deletionTimestamp && !awaitsHandover(cluster) ? "deleting" : undefined;
      return [
        { id: name, claims: [{ by: "us", evidence: member.evidence }], state, locked: isLocked(cluster), data: member },
      ];
    },
    async remove(_, { data }) {
      if (!data) return;
      const { metadata } = data.object;
      const { uid } = metadata;
      try {
        await tracker.client.delete(type, metadata, { uid, propagation: "Background" });
        if (awaitsHandover(data.object))
          await tracker.client.patch(type, metadata, { metadata: { uid }, spec: { paused: null } });
      } catch (error) {
        if (isClass(error, "denied", "fatal")) tracker.refusal = error.message;
        throw error;
      }
    },
    poll: (_, resources) => tracker.poll(resources),
  };
}
