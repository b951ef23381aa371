import type { Category, Kind, Resource } from "../../../engine/model.js";
import { isLocked } from "../marks.js";
import type { Member } from "../members.js";
import { isOrphan, ORPHANED } from "../stalls.js";
import type { Listing, Tracker } from "../tracker.js";
import { type ApiType, isOfType } from "../types.js";

/** An object describes what its controller makes. Only one that stands for a volume holds data itself. */
const CATEGORIES: readonly (readonly [Category, RegExp])[] = [
  ["data", /^(PersistentVolumeClaim|DataVolume|VolumeSnapshot)$/],
  ["machines", /Machine|ControlPlane/],
  ["identity", /^Secret$|Identity/],
];

/** Any other object of the Cluster. Its controllers delete it, in their own order, so it is only followed. */
export function memberKind(type: ApiType, tracker: Tracker, beforeMove: boolean): Kind<Promise<Listing>, Member> {
  function resourceOf(member: Member, listing: Listing): Resource<Member> {
    const { object, evidence, fate, parents, coOwner } = member;
    const common = {
      id: object.metadata.name,
      claims: [{ by: "us", evidence }],
      locked: isLocked(object),
      data: member,
    } as const;
    if (beforeMove && type.dependent) {
      const { finalizers = [] } = object.metadata;
      const risk =
        finalizers.length > 0 ? `; check the cloud for what ${finalizers.join(", ")} would have removed` : "";
      return { ...common, keep: `no provider has its kind, so it is not moved, and goes with the source${risk}` };
    }
    if (fate === "stays") {
      return {
        ...common,
        keep: coOwner ? `${coOwner.kind} ${coOwner.name} owns it` : "nothing owns it, so it outlives the Cluster",
      };
    }
    if (fate === "litter") {
      const going = [...listing.members.values()].filter(
        (other) => other.fate === "goes" && !tracker.typeOf(other.object)?.dependent,
      );
      return { ...common, tags: object.metadata.labels, usedBy: going.map((other) => tracker.refOf(other.object)) };
    }
    const above = parents.length === 0 && listing.cluster ? [listing.cluster] : parents;
    return {
      ...common,
      state: object.metadata.deletionTimestamp ? "deleting" : "passive",
      neededBy: above.map((parent) => tracker.refOf(parent)),
      obstacle: isOrphan(member, listing) ? ORPHANED : undefined,
    };
  }

  return {
    name: type.name,
    category: CATEGORIES.find(([, kinds]) => kinds.test(type.kind))?.[0] ?? "other",
    // What cannot be listed may be another Cluster's or marked to be kept, and would go unseen.
    mayUse: ["Cluster"],
    async list(pending) {
      const listing = await pending;
      if (listing.failures.has(type)) throw listing.failures.get(type);
      const members = [...listing.members.values()].filter(({ object }) => isOfType(object, type));
      return members.map((member) => resourceOf(member, listing));
    },
    // Reached for litter alone: the rest has a `state`.
    async remove(_, { data }) {
      if (data?.fate === "litter")
        await tracker.client.delete(type, data.object.metadata, { uid: data.object.metadata.uid });
    },
    poll: (_, resources) => tracker.poll(resources),
  };
}
