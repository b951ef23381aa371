/** Makes a paused copy of a Cluster in the external cluster. */
import { isDeepStrictEqual } from "node:util";
import { Failure, isClass, unless } from "../../../engine/errors.js";
import { inParallel } from "../../../engine/parallel.js";
import type { KubeClient } from "../../../kube/client.js";
import { findType } from "../../../kube/discovery.js";
import { type KubeObject, NAMESPACES, type OwnerReference, objectKey } from "../../../kube/objects.js";
import { formatSelector, type LabelSelector, selects } from "../../../kube/selector.js";
import { HOLD } from "../../../platforms/clusterapi/holds.js";
import { annotation, MOVE, MOVED_FROM, MOVING_TO } from "../../../platforms/clusterapi/marks.js";
import { WORKLOADS } from "../../../platforms/clusterapi/members.js";
import { ADDONS, type ApiObject, describe, GROUP, isCore, PAUSED } from "../../../platforms/clusterapi/objects.js";
import { namespaceManifest } from "./components.js";
import type { MovedObject, MoveSet } from "./move-set.js";
import { portable, type Steps, whenAccepted } from "./objects.js";
import type { Ownership } from "./ownership.js";

const CLUSTER_FINALIZER = `cluster.${GROUP}`;
/** They say how the source's object was deleted. On a copy they would upset the controllers' order. */
const COLLECTOR_FINALIZERS = ["foregroundDeletion", "orphan"];

/** What the external cluster holds under a name that the copy needs, as a clause, if there is such a thing. */
export async function findClash(
  external: KubeClient,
  { objects }: MoveSet,
  ownership: Ownership,
): Promise<string | undefined> {
  let clash: string | undefined;
  await inParallel(objects, async ({ type, object, shared }) => {
    const there = clash ? undefined : await external.find<ApiObject>(type, object.metadata);
    if (!there || annotation(there, MOVED_FROM) === ownership.clusterUID) return;
    const what = `${object.kind} ${objectKey(object.metadata)}`;
    // With another account's credentials a provider finds nothing to delete, and calls that done.
    const usable = isSame(there, object) || ownership.mayUpdate(there);
    if (!shared) clash = `its own ${what}`;
    else if (!usable) clash = `a different ${what}, which the Cluster depends on`;
  });
  return clash;
}

/** A ClusterResourceSet there that would apply its resources to the copy, which no pause of the Cluster prevents. */
export async function findResourceSet(external: KubeClient, { metadata }: KubeObject): Promise<string | undefined> {
  type ResourceSet = KubeObject & { spec?: { clusterSelector?: LabelSelector } };
  const type = await findType(external, ADDONS, "ClusterResourceSet");
  const sets = type ? await external.list<ResourceSet>(type, { namespace: metadata.namespace }) : [];
  const set = sets.find((one) => {
    const selector = one.spec?.clusterSelector ?? {};
    return formatSelector(selector) && selects(selector, metadata.labels) && annotation(one, PAUSED) === undefined;
  });
  return set && `a ${describe(set)} that would apply its resources to the copy`;
}

export class Copier {
  /** By UID in the source: the copy's UID, and what the source had when it was made. */
  private readonly copies = new Map<string, { uid: string; content: string }>();
  private readonly clusterUID: string;
  /** The Cluster's copy, as an owner. */
  private cluster?: OwnerReference;

  constructor(
    private readonly external: KubeClient,
    private readonly steps: Steps,
    private readonly ownership: Ownership,
  ) {
    this.clusterUID = ownership.clusterUID;
  }

  /** What `client`'s server would store for it. With `asNew`, whatever has its name there is of no account. */
  rehearse(moved: MovedObject, client: KubeClient, asNew = false): Promise<ApiObject> {
    if (asNew) return client.create(moved.type, this.draftOf(moved, true), { dryRun: true });
    return this.write(moved, client, true);
  }

  /**
   * Copies what is new or changed, and resolves to whether there was any. An owner goes before what it owns, or the
   * garbage collector would take that; and the paused Cluster goes before all its objects, which it pauses.
   */
  async copy({ objects, namespaces }: MoveSet): Promise<boolean> {
    const due = objects.filter(({ object }) => this.copies.get(object.metadata.uid)?.content !== contentOf(object));
    for (const { metadata } of namespaces) {
      if (!(await this.external.find(NAMESPACES, metadata)))
        await this.external.create(NAMESPACES, namespaceManifest(metadata.name, metadata.labels));
    }
    const pending = new Map(due.map((moved) => [moved.object.metadata.uid, moved]));
    const waitsForOwner = ({ object }: MovedObject): boolean =>
      object.metadata.ownerReferences?.some(({ uid }) => pending.has(uid) && !this.copies.has(uid)) ?? false;
    const early: MovedObject[] = [];
    while (pending.size > 0) {
      const cluster = pending.get(this.clusterUID);
      const eligible = [...pending.values()].filter(({ shared }) => shared || !cluster);
      const ready = eligible.filter((moved) => !waitsForOwner(moved));
      const wave = ready.length > 0 ? ready : cluster ? [cluster] : eligible.slice(0, 1);
      // Of owners in a ring one must go first, and it gets its references afterwards.
      early.push(...wave.filter(waitsForOwner));
      await inParallel(wave, (moved) => this.put(moved));
      for (const { object } of wave) pending.delete(object.metadata.uid);
    }
    await inParallel(early, (moved) => this.put(moved));
    return due.length > 0;
  }

  /** A copy cannot be created deleting, and what deleted the original may be gone. The Cluster's pause still holds. */
  async resumeDeletions({ objects }: MoveSet): Promise<void> {
    const deleting = objects.filter(({ object, shared }) => !shared && object.metadata.deletionTimestamp);
    await inParallel(deleting, async ({ type, object: { metadata } }) => {
      if (metadata.uid === this.clusterUID) return;
      const { uid } = this.copies.get(metadata.uid) ?? {};
      await whenAccepted(this.steps, () => unless("gone", this.external.delete(type, metadata, { uid })));
    });
  }

  private async put(moved: MovedObject): Promise<void> {
    const { object } = moved;
    try {
      const { apiVersion, kind, metadata } = await whenAccepted(this.steps, () =>
        this.write(moved, this.external, false),
      );
      if (object.metadata.uid === this.clusterUID)
        this.cluster = { apiVersion, kind, name: metadata.name, uid: metadata.uid };
      this.copies.set(object.metadata.uid, { uid: metadata.uid, content: contentOf(object) });
    } catch (error) {
      if (!isClass(error, "fatal", "denied")) throw error;
      throw new Failure("Incomplete", `The external cluster refused ${describe(object)}: ${error.message}.`);
    }
  }

  private async write(moved: MovedObject, external: KubeClient, dryRun: boolean): Promise<ApiObject> {
    const { type, object, shared } = moved;
    const draft = this.draftOf(moved, dryRun);
    // Looked for first, since a quota would refuse even the creation of what exists.
    const there = await external.find<ApiObject>(type, object.metadata);
    if (there && shared && (isSame(there, object) || !this.ownership.mayUpdate(there))) return there;
    if (there && !shared && annotation(there, MOVED_FROM) !== this.clusterUID) {
      throw new Failure("Incomplete", `The external cluster has its own ${describe(object)}, which is left alone.`);
    }
    const { uid, resourceVersion, deletionTimestamp, finalizers } = there?.metadata ?? draft.metadata;
    // What is deleting can get no new finalizer.
    const metadata = { ...draft.metadata, uid, resourceVersion, ...(deletionTimestamp && { finalizers }) };
    const copy = there
      ? await external.replace(type, { ...draft, metadata }, { dryRun })
      : await external.create<ApiObject, ApiObject>(type, draft, { dryRun });
    // Providers keep the IDs of cloud resources in the status, and a copy that is deleted at once never rebuilds it.
    if (!dryRun && object.status && !isDeepStrictEqual(copy.status, object.status)) {
      await external.patchStatus(type, object.metadata, { status: object.status });
    }
    return copy;
  }

  private draftOf({ object, shared, held }: MovedObject, dryRun: boolean): ApiObject {
    const marks = shared ? this.ownership.marks("true") : { [MOVED_FROM]: this.clusterUID, ...(held && HOLD) };
    const draft = portable(object, marks);
    const { metadata } = draft;
    delete metadata.annotations?.[MOVING_TO];
    delete metadata.annotations?.[MOVE];
    metadata.finalizers = metadata.finalizers?.filter((finalizer) => !COLLECTOR_FINALIZERS.includes(finalizer));
    // A provider may take a machine that names no Machine for one that was never made, and release it undeleted.
    const keepsLostOwner = (owner: OwnerReference): boolean =>
      isCore(owner, "Machine") && Boolean(object.metadata.deletionTimestamp && metadata.finalizers?.length);
    metadata.ownerReferences = object.metadata.ownerReferences?.flatMap((owner) => {
      const copy = dryRun ? owner : (this.copies.get(owner.uid) ?? (keepsLostOwner(owner) && owner));
      return copy ? { ...owner, uid: copy.uid } : [];
    });
    // The Cluster's controller deletes only what it owns, and the controller of a held copy will not see to that.
    if (held && this.cluster && isCore(object, ...WORKLOADS) && !metadata.ownerReferences?.length)
      metadata.ownerReferences = [this.cluster];
    if (object.metadata.uid !== this.clusterUID) return draft;
    // It is deleted while paused, and must outlast that.
    metadata.finalizers = [...new Set([...(metadata.finalizers ?? []), CLUSTER_FINALIZER])];
    return { ...draft, spec: { ...draft.spec, paused: true } };
  }
}

function isSame(one: ApiObject, other: ApiObject): boolean {
  return isDeepStrictEqual(one.data ?? one.spec, other.data ?? other.spec);
}

/** Leaves out what paused controllers go on writing, so that copying comes to an end. */
function contentOf({ metadata: { generation, ownerReferences, finalizers } }: ApiObject): string {
  return JSON.stringify([generation, ownerReferences, finalizers]);
}
