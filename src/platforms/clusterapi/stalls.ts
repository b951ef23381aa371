/** Says why an object of a Cluster is still there. */
import { groupBy, pluck } from "../../engine/lists.js";
import { firstOf } from "../../engine/report.js";
import { annotation, HELD } from "./marks.js";
import type { Member, Membership } from "./members.js";
import { describe, isCore, PAUSED, type Summary } from "./objects.js";

/** Pre-drain hooks are skipped once the Cluster is deleting. */
const HOOK = /^pre-terminate\.delete\.hook\.machine\.cluster\.x-k8s\.io/;

export const ORPHANED =
  "its Cluster is gone and nothing owns it, so no controller will delete it; check the cloud, then delete it by hand";

/** With its Cluster gone, nothing is left that would delete it. */
export function isOrphan({ object, parents, fate }: Member, { cluster }: Membership): boolean {
  const { deletionTimestamp, ownerReferences = [] } = object.metadata;
  return fate === "goes" && !cluster && !deletionTimestamp && parents.length + ownerReferences.length === 0;
}

/** The members under each member, by its UID. */
export function childrenOf({ members }: Membership): (uid: string | undefined) => Summary[] {
  const going = [...members.values()].filter(({ fate }) => fate === "goes");
  const under = groupBy(going, ({ parents }) => parents.map(({ metadata }) => metadata.uid));
  return (uid) => pluck(under(uid), "object");
}

/** `children` are those of `member`. */
export function explainStall({ object, parents }: Member, children: readonly Summary[] = []): string {
  const { deletionTimestamp, finalizers = [], annotations = {} } = object.metadata;
  const paused = annotation(object, PAUSED) !== undefined || (isCore(object, "Cluster") && object.paused);
  const hooks = Object.keys(annotations).filter((key) => HOOK.test(key));
  const clauses = deletionTimestamp
    ? [`held by finalizer ${finalizers.join(", ")}${object.progress ? ` (${object.progress})` : ""}`]
    : [`not deleted yet${parents[0] ? `: it goes with ${describe(parents[0])}` : ""}`];
  if (paused && !(HELD in annotations)) clauses.push("it is paused, so its controller does nothing");
  else if (paused && deletionTimestamp) clauses.push("the move paused it, and this command lifts that");
  if (deletionTimestamp && hooks.length > 0) clauses.push(`it waits for the hook ${hooks.join(", ")}`);
  if (deletionTimestamp) clauses.push(...leakOf(object, children));
  return clauses.join("; ");
}

function leakOf(object: Summary, children: readonly Summary[]): string[] {
  const parts = children.filter((child) =>
    object.parts.some(({ kind, name }) => describe(child) === `${kind} ${name}`),
  );
  const ids = [...new Set([object, ...parts].flatMap(({ providerIDs }) => providerIDs))];
  const infrastructure = [object, ...parts].find(({ apiVersion }) => apiVersion.startsWith("infrastructure."));
  const what = firstOf(ids) || (infrastructure && `the cloud resources of ${describe(infrastructure)}`);
  return what ? [`removing the finalizer by hand may leak ${what}`] : [];
}
