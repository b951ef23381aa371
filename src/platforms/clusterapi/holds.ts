/**
 * Most controllers do not look whether the Cluster is deleting, and go on scaling, rolling out and repairing until
 * their own object is. So a move pauses each such copy by itself, and the pause is lifted once the copy is deleting.
 */
import { groupOf } from "../../kube/objects.js";
import { annotation, HELD } from "./marks.js";
import { goingOf, type Membership } from "./members.js";
import { type ApiObject, describe, GROUP, isCore, PAUSED, type Summary } from "./objects.js";
import { childrenOf } from "./stalls.js";

export const HOLD = { [PAUSED]: "true", [HELD]: "true" };
export const LIFT = { [PAUSED]: null, [HELD]: null };

export function isDueToLift(object: Summary): boolean {
  return annotation(object, HELD) !== undefined && object.metadata.deletionTimestamp !== undefined;
}

/** The UIDs of the members whose controllers could create something. `objects` has them in full. */
export function toHold(membership: Membership, objects: readonly ApiObject[]): Set<string> {
  const { cluster } = membership;
  const full = new Map(objects.map((object) => [object.metadata.uid, object]));
  const children = childrenOf(membership);
  const { spec, status } = full.get(cluster?.metadata.uid ?? "") ?? {};

  // Providers need these at work while they delete machines: for a connection, or a kubeconfig's fresh token.
  function isSettled(part: Summary): boolean {
    const { uid } = part.metadata;
    if (`${spec?.controlPlaneRef?.kind} ${spec?.controlPlaneRef?.name}` !== describe(part))
      return (status?.initialization?.infrastructureProvisioned ?? status?.infrastructureReady) === true;
    const scales = full.get(uid)?.spec?.replicas !== undefined || children(uid).some((one) => isCore(one, "Machine"));
    return !scales && (status?.initialization?.controlPlaneInitialized ?? status?.controlPlaneReady) === true;
  }

  const isPart = (object: Summary): boolean =>
    cluster?.parts.some(({ kind, name }) => `${kind} ${name}` === describe(object)) ?? false;
  const going = goingOf(membership).filter((object) => object !== cluster);
  const held = new Set(going.filter((object) => groupOf(object) === GROUP || (isPart(object) && !isSettled(object))));
  for (const { metadata } of held) for (const child of children(metadata.uid)) held.add(child);
  // A pause of the user's is not ours to lift.
  const needed = [...held].filter((one) => one !== cluster && groupOf(one) && annotation(one, PAUSED) === undefined);
  return new Set(needed.map(({ metadata }) => metadata.uid));
}
