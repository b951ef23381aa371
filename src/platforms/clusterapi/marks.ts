/** The annotations in which a move keeps its state, since there is no local one. */
import { PROTECT_TAG } from "../../engine/locks.js";
import type { KubeObject } from "../../kube/objects.js";

/** On the source's Cluster, set in the write that pauses it: the identity of the external cluster. */
export const MOVING_TO = "teardown.dev/moving-to";
/** On each copy of one of the Cluster's objects: the UID of the source's Cluster. */
export const MOVED_FROM = "teardown.dev/moved-from";
/** `complete` on the copied Cluster after its last object; `deleted` on the source's once the copy is verified gone. */
export const MOVE = "teardown.dev/move";
/** On a complete copy: a hash of the source's certificate authority, by which it is known once it does not answer. */
export const SOURCE_AUTHORITY = "teardown.dev/source-authority";
/** On a copy that the move paused by itself, until it is deleting. */
export const HELD = "teardown.dev/held";

export function annotation(object: KubeObject | undefined, key: string): string | undefined {
  return object?.metadata.annotations?.[key];
}

export function isCompleteCopy(cluster: KubeObject | undefined): boolean {
  return annotation(cluster, MOVED_FROM) !== undefined && annotation(cluster, MOVE) === "complete";
}

/** Whether it has `teardown.dev/protect` as a label or an annotation. */
export const isLocked = (object: KubeObject): boolean =>
  (object.metadata.labels?.[PROTECT_TAG] ?? annotation(object, PROTECT_TAG)) !== undefined;
