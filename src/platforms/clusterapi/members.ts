/** Which objects of a namespace are one Cluster's, and what its deletion does to each. */
import { groupBy, remember } from "../../engine/lists.js";
import { groupOf, type OwnerReference } from "../../kube/objects.js";
import { annotation, MOVED_FROM } from "./marks.js";
import { CLUSTER_LABEL, describe, groupOfReference, isBinding, isCore, type Summary } from "./objects.js";

export const WORKLOADS = ["Machine", "MachineSet", "MachineDeployment", "MachinePool"];
const SECRET_PURPOSES = ["kubeconfig", "ca", "etcd", "sa", "proxy", "apiserver-etcd-client"];

export interface Member {
  readonly object: Summary;
  readonly evidence: string;
  /**
   * `goes`: a controller or the garbage collector deletes it. `stays`: nothing does. `litter`: nothing does, but it
   * is a copy that a move made.
   */
  readonly fate: "goes" | "stays" | "litter";
  /** The members that own it or refer to it as a part. */
  readonly parents: readonly Summary[];
  /** An owner that is not the Cluster's. */
  readonly coOwner?: OwnerReference;
}

export interface Membership {
  readonly cluster?: Summary;
  /** By UID. */
  readonly members: ReadonlyMap<string, Member>;
  /** What would go although another Cluster has a claim on it, as clauses. */
  readonly conflicts: readonly string[];
}

/** `departed` are the UIDs of earlier members, which may be gone while what they owned is not. */
export function membershipOf(
  name: string,
  objects: readonly Summary[],
  departed: ReadonlySet<string> = new Set(),
): Membership {
  const byUID = new Map(objects.map((object) => [object.metadata.uid, object]));
  const referrers = referrersOf(objects);
  const going = new Map<string, string>();
  const goes = (object: Summary): boolean => going.has(object.metadata.uid);
  const isOurs = (owner: OwnerReference): boolean =>
    going.has(owner.uid) ||
    (!byUID.has(owner.uid) && departed.has(owner.uid)) ||
    (isCore(owner, "Cluster") && owner.name === name);

  function reasonToGo(object: Summary): string | undefined {
    const { ownerReferences: owners = [], finalizers, deletionTimestamp } = object.metadata;
    const named = object.clusterName === name;
    if (named && isCore(object, "Cluster")) return "the Cluster that was named";
    if (named && (isCore(object, ...WORKLOADS) || isBinding(object))) return `its cluster name is ${name}`;
    const referrer = referrers.get(object)?.find(goes);
    if (referrer) return `a part of ${describe(referrer)}`;
    if (owners[0] && owners.every(isOurs)) return `owned by ${owners[0].kind} ${owners[0].name}`;
    // A provider's object with a finalizer stands for something in a cloud, so it must not be passed over.
    const pending = deletionTimestamp || (finalizers?.length && groupOf(object) !== "");
    return named && pending && !owners.some(({ uid }) => byUID.has(uid)) ? `label ${CLUSTER_LABEL}=${name}` : undefined;
  }

  for (let known = -1; known < going.size; ) {
    known = going.size;
    for (const object of objects) {
      const reason = goes(object) ? undefined : reasonToGo(object);
      if (reason) going.set(object.metadata.uid, reason);
    }
  }

  const members = new Map<string, Member>();
  const conflicts: string[] = [];
  for (const object of objects) {
    const { uid, ownerReferences: owners = [] } = object.metadata;
    const evidence = going.get(uid) ?? looseEvidence(name, object, owners.find(isOurs));
    if (!evidence) continue;
    const users = referrers.get(object) ?? [];
    const parents = [...new Set([...owners.flatMap((owner) => byUID.get(owner.uid) ?? []), ...users])].filter(goes);
    const isLitter = owners.length === 0 && annotation(object, MOVED_FROM) !== undefined;
    const fate = goes(object) ? "goes" : isLitter ? "litter" : "stays";
    members.set(uid, { object, evidence, fate, parents, coOwner: owners.find((owner) => !isOurs(owner)) });
    const rival = [object, ...users].find(({ clusterName = name }) => clusterName !== name);
    if (fate === "goes" && rival) {
      const tie = rival === object ? "belongs to" : "is also used by";
      conflicts.push(`${describe(object)}, which ${tie} Cluster ${rival.clusterName}`);
    }
  }
  return {
    cluster: objects.find((object) => isCore(object, "Cluster") && goes(object) && object.clusterName === name),
    members,
    conflicts,
  };
}

function looseEvidence(name: string, object: Summary, owner: OwnerReference | undefined): string | undefined {
  if (owner) return `owned by ${owner.kind} ${owner.name}`;
  if (object.clusterName !== undefined)
    return object.clusterName === name ? `label ${CLUSTER_LABEL}=${name}` : undefined;
  const { name: own, ownerReferences = [] } = object.metadata;
  const conventional = object.kind === "Secret" && SECRET_PURPOSES.some((purpose) => own === `${name}-${purpose}`);
  return conventional && ownerReferences.length === 0 ? `named ${own}` : undefined;
}

/** For each object, those that name it as a part. */
function referrersOf(objects: readonly Summary[]): Map<Summary, Summary[]> {
  const named = groupBy(objects, describe);
  const referrers = new Map<Summary, Summary[]>();
  for (const referrer of objects) {
    for (const reference of referrer.parts) {
      for (const part of named(`${reference.kind} ${reference.name}`)) {
        const { namespace = part.metadata.namespace } = reference;
        if (namespace !== part.metadata.namespace || (groupOfReference(reference) ?? groupOf(part)) !== groupOf(part))
          continue;
        remember(referrers, part, () => []).push(referrer);
      }
    }
  }
  return referrers;
}

/** The objects that go with the Cluster, and it. */
export const goingOf = ({ members }: Membership): Summary[] =>
  [...members.values()].flatMap(({ fate, object }) => (fate === "goes" ? [object] : []));
