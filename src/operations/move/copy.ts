/** Makes a paused copy of a Cluster in the external cluster. */
import { isDeepStrictEqual } from "node:util";
import { Failure, isClass } from "../../engine/errors.js";
import type { KubeClient } from "../../kube/client.js";
import { hasStatus } from "../../kube/errors.js";
import { type KubeObject, NAMESPACES, objectKey } from "../../kube/objects.js";
import { annotation, MOVE, MOVED_FROM, MOVING_TO } from "../../platforms/clusterapi/marks.js";
import { type ApiObject, describe } from "../../platforms/clusterapi/objects.js";
import type { Cargo, Parcel } from "./cargo.js";
import { inParallel, portable, type Steps, whenAccepted } from "./objects.js";

/** What the external cluster holds under a name that the copy needs, as a clause, if there is such a thing. */
export async function findClash(
  external: KubeClient,
  { parcels }: Cargo,
  clusterUID: string,
): Promise<string | undefined> {
  let clash: string | undefined;
  await inParallel(parcels, async ({ type, object, shared }) => {
    const there = clash ? undefined : await external.find<ApiObject>(type, object.metadata);
    if (!there || annotation(there, MOVED_FROM) === clusterUID) return;
    const what = `${object.kind} ${objectKey(object.metadata)}`;
    // With another account's credentials a provider finds nothing to delete, and calls that done.
    const same = isDeepStrictEqual(there.data ?? there.spec, object.data ?? object.spec);
    if (!shared) clash = `its own ${what}`;
    else if (!same) clash = `a different ${what}, which the Cluster depends on`;
  });
  return clash;
}

export async function ensureNamespace(external: KubeClient, name: string): Promise<void> {
  if (await external.find(NAMESPACES, { name })) return;
  await external.create(NAMESPACES, { metadata: { name } }).catch((error: unknown) => {
    if (!hasStatus(error, 409)) throw error;
  });
}

export class Copier {
  /** By UID in the source: the copy's UID, and what the source had when it was made. */
  private readonly copies = new Map<string, { uid: string; content: string }>();

  constructor(
    private readonly external: KubeClient,
    private readonly steps: Steps,
    private readonly clusterUID: string,
  ) {}

  /**
   * Copies what is new or changed, and resolves to whether there was any. An owner goes before what it owns, or the
   * garbage collector would take that; and the paused Cluster goes before all its objects, which it pauses.
   */
  async copy({ parcels }: Cargo): Promise<boolean> {
    const due = parcels.filter(({ object }) => this.copies.get(object.metadata.uid)?.content !== contentOf(object));
    for (const namespace of new Set(due.flatMap(({ object }) => object.metadata.namespace ?? []))) {
      await ensureNamespace(this.external, namespace);
    }
    const pending = new Map(due.map((parcel) => [parcel.object.metadata.uid, parcel]));
    const waitsForOwner = ({ object }: Parcel): boolean =>
      object.metadata.ownerReferences?.some(({ uid }) => pending.has(uid) && !this.copies.has(uid)) ?? false;
    const early: Parcel[] = [];
    while (pending.size > 0) {
      const cluster = pending.get(this.clusterUID);
      const eligible = [...pending.values()].filter(({ shared }) => shared || !cluster);
      const ready = eligible.filter((parcel) => !waitsForOwner(parcel));
      const wave = ready.length > 0 ? ready : cluster ? [cluster] : eligible.slice(0, 1);
      // Of owners in a ring one must go first, and it gets its references afterwards.
      early.push(...wave.filter(waitsForOwner));
      await inParallel(wave, (parcel) => this.put(parcel));
      for (const { object } of wave) pending.delete(object.metadata.uid);
    }
    await inParallel(early, (parcel) => this.put(parcel));
    return due.length > 0;
  }

  private async put(parcel: Parcel): Promise<void> {
    const { object } = parcel;
    try {
      const { metadata } = await whenAccepted(this.steps, () => this.write(parcel));
      this.copies.set(object.metadata.uid, { uid: metadata.uid, content: contentOf(object) });
    } catch (error) {
      if (!isClass(error, "fatal", "denied")) throw error;
      throw new Failure("Incomplete", `The external cluster refused ${describe(object)}: ${error.message}.`);
    }
  }

  private async write(parcel: Parcel): Promise<KubeObject> {
    const { external } = this;
    const { type, object, shared } = parcel;
    const draft = this.draftOf(parcel);
    let copy: ApiObject;
    try {
      copy = await external.create(type, draft);
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
      const there = await external.get(type, object.metadata);
      if (shared) return there;
      if (annotation(there, MOVED_FROM) !== this.clusterUID) {
        throw new Failure("Incomplete", `The external cluster has its own ${describe(object)}, which is left alone.`);
      }
      const { uid, resourceVersion } = there.metadata;
      copy = await external.replace(type, { ...draft, metadata: { ...draft.metadata, uid, resourceVersion } });
    }
    // Providers keep the IDs of cloud resources in the status, and a copy that is deleted at once never rebuilds it.
    if (object.status && !isDeepStrictEqual(copy.status, object.status)) {
      await external.patchStatus(type, object.metadata, { status: object.status });
    }
    return copy;
  }

  private draftOf({ object, shared }: Parcel): ApiObject {
    const draft = portable(object, shared ? {} : { [MOVED_FROM]: this.clusterUID });
    delete draft.metadata.annotations?.[MOVING_TO];
    delete draft.metadata.annotations?.[MOVE];
    draft.metadata.ownerReferences = object.metadata.ownerReferences?.flatMap((owner) => {
      const copy = this.copies.get(owner.uid);
      return copy ? { ...owner, uid: copy.uid } : [];
    });
    return object.metadata.uid === this.clusterUID ? { ...draft, spec: { ...draft.spec, paused: true } } : draft;
  }
}

/** Leaves out what paused controllers go on writing, so that copying comes to an end. */
function contentOf({ metadata: { generation, ownerReferences, finalizers } }: ApiObject): string {
  return JSON.stringify([generation, ownerReferences, finalizers]);
}
