/** The garbage collector also takes what a Cluster's objects own of any other type, such as a hosted control plane. */

import { isClass, messageOf, orElse } from "../../engine/errors.js";
import { inParallel } from "../../engine/parallel.js";
import type { Runtime } from "../../engine/runtime.js";
import type { KubeClient } from "../../kube/client.js";
import { listGroups, type ServedType, typesOfGroup } from "../../kube/discovery.js";
import { groupOf, type KubeObject, type OwnerReference } from "../../kube/objects.js";
import { type ApiType, isOfType } from "./types.js";

/** The built-in groups in which controllers keep objects for their own. */
const BUILT_IN = ["apps", "batch", "policy", "networking.k8s.io", "rbac.authorization.k8s.io"];
/** The other built-in groups, and Cluster API's, all of whose types are known. */
const COVERED = /^[^.]+(\.apiserver)?\.k8s\.io$|^[^.]+$|(^|\.)cluster\.x-k8s\.io$/;

/** The types, beyond `known`, that have such objects in the namespace. A run needs no right to them. */
export async function dependentTypes(
  ungated: KubeClient,
  runtime: Runtime,
  namespace: string,
  known: readonly ApiType[],
): Promise<ApiType[]> {
  // Without the gate's retries, so that somebody's broken conversion webhook costs no time.
  const client = ungated.until(runtime.signal);
  const orNone = <T>(what: string, listing: Promise<T[]>): Promise<T[]> =>
    orElse(listing, (error) => {
      if (!isClass(error, "denied", "gone"))
        runtime.warn(`What the Cluster owns of ${what} is not followed: ${messageOf(error)}`);
      return [];
    });
  const groups = (await listGroups(ungated.during(runtime))).filter(
    (group) => BUILT_IN.includes(group) || !COVERED.test(group),
  );
  const served = await Promise.all(["", ...groups].map((group) => orNone(group || "v1", typesOfGroup(client, group))));
  const others = served
    .flat()
    .filter(({ namespaced, verbs, kind }) => namespaced && verbs.includes("watch") && kind !== "Event")
    .filter((type) => !known.some((one) => isOfType(type, one)));
  const list = (type: ServedType): Promise<KubeObject[]> =>
    orNone(type.kind, client.list(type, { namespace, metadataOnly: true }));
  const objects = (await inParallel(others, list)).flat();

  const found: ApiType[] = [];
  const isFollowed = (owner: OwnerReference): boolean => [...known, ...found].some((type) => isOfType(owner, type));
  for (let count = -1; count < found.length; ) {
    count = found.length;
    for (const type of others) {
      if (found.some((one) => isOfType(type, one))) continue;
      if (objects.some((object) => isOfType(object, type) && object.metadata.ownerReferences?.some(isFollowed)))
        found.push({ ...type, name: [type.kind, groupOf(type)].filter(Boolean).join("."), dependent: true });
    }
  }
  return found;
}
