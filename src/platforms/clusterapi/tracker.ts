import { CloudError, Failure, isClass, messageOf, orElse, unless } from "../../engine/errors.js";
import type { Lingering, Ref, Resource } from "../../engine/model.js";
import { inParallel } from "../../engine/parallel.js";
import type { Runtime } from "../../engine/runtime.js";
import { Cache } from "../../kube/cache.js";
import type { KubeClient } from "../../kube/client.js";
import { objectKey } from "../../kube/objects.js";
import { isDueToLift, LIFT } from "./holds.js";
import { type Member, type Membership, membershipOf } from "./members.js";
import { type ClusterName, isCore, type Summary } from "./objects.js";
import { childrenOf, explainStall, isOrphan, ORPHANED } from "./stalls.js";
import { type ApiType, isOfType, listSummaries, readingOf } from "./types.js";

/** A deletion that takes less than this is not worth a line of its own. */
const STALL_MS = 20_000;
/** The watches of two types may be this far apart, so an object counts as left behind only after it. */
const SKEW_MS = 5000;

/** One discovery. */
export interface Listing extends Membership {
  readonly failures: ReadonlyMap<ApiType, unknown>;
}

interface Followed {
  readonly cache: Cache<Summary>;
  /** Resolves once the cache is filled, or to why it could not be. */
  readonly ready: Promise<unknown>;
}

/** Knows a Cluster's objects: by fresh listings for a discovery, and by one watch a type in between. */
export class Tracker {
  /** What the latest listing or look at the watches found. */
  latest: Membership = { members: new Map(), conflicts: [] };
  /** Why the Cluster could not be deleted, so that nothing waits for what would have followed. */
  refusal?: string;
  private readonly seen = new Set<string>();
  private readonly followed = new Map<ApiType, Followed>();
  /** When a poll first saw each object in each state that has a grace period. */
  private readonly since = new Map<string, number>();
  /** The UIDs of the copies whose hold is lifted, or being lifted. */
  private readonly lifted = new Set<string>();
  private failure?: Failure;

  /** `clusterUID` is that of the Cluster that was examined, if there was one. No other is ever deleted. */
  constructor(
    readonly client: KubeClient,
    private readonly runtime: Runtime,
    private readonly name: ClusterName,
    private readonly types: readonly ApiType[],
    private readonly clusterUID: string | undefined,
    private readonly view: (object: Summary) => Summary = (object) => object,
  ) {}

  typeOf(object: Summary): ApiType | undefined {
    return this.types.find((type) => isOfType(object, type));
  }

  refOf(object: Summary): Ref {
    return { kind: this.typeOf(object)?.name ?? object.kind, id: object.metadata.name };
  }

  async list(skipKinds: readonly string[]): Promise<Listing> {
    const failures = new Map<ApiType, unknown>();
    const lists = this.types
      .filter((type) => !skipKinds.includes(type.name))
      .map((type) =>
        orElse(unless("gone", listSummaries(this.client, type, this.name.namespace)), (error) => {
          failures.set(type, error);
        }),
      );
    const membership = this.adopt((await Promise.all(lists)).flatMap((objects) => objects?.map(this.view) ?? []));
    for (const { object, fate } of membership.members.values()) if (fate === "goes") this.seen.add(object.metadata.uid);
    return { ...membership, failures };
  }

  /** Those that the watches still see. Its only requests lift the holds of a move. */
  async poll(resources: readonly Resource<Member>[]): Promise<Lingering[]> {
    const objects = await this.watched();
    const present = new Set(objects.map(({ metadata }) => metadata.uid));
    const membership = this.adopt(objects);
    await this.liftHolds(membership);
    const children = childrenOf(membership);
    const outage = [...this.followed.values()].find(({ cache }) => cache.error)?.cache.error;
    return resources.flatMap(({ id, data: listed }): Lingering | [] => {
      const uid = listed?.object.metadata.uid ?? "";
      if (!present.has(uid)) return [];
      const member = membership.members.get(uid);
      if (this.refusal) return { id, failed: `its Cluster could not be deleted: ${this.refusal}` };
      if (!member || member.fate === "stays" || isOrphan(member, membership)) {
        const failed = member?.fate === "goes" ? ORPHANED : "it no longer goes with the Cluster";
        return this.hasLasted(`left ${uid}`, SKEW_MS) ? { id, failed } : { id };
      }
      const isCluster = isCore(member.object, "Cluster");
      if (isCluster && outage) return { id, status: `it cannot be followed: ${messageOf(outage)}` };
      const stalled =
        member.object.metadata.deletionTimestamp && (isCluster || this.hasLasted(`deleting ${uid}`, STALL_MS));
      return { id, status: stalled ? explainStall(member, children(uid)) : undefined };
    });
  }

  private async liftHolds({ members }: Membership): Promise<void> {
    const due = [...members.values()]
      .map(({ object }) => object)
      .filter((object) => isDueToLift(object) && !this.lifted.has(object.metadata.uid));
    for (const { metadata } of due) this.lifted.add(metadata.uid);
    const lift = async (object: Summary): Promise<void> => {
      const { uid } = object.metadata;
      const type = this.typeOf(object);
      try {
        if (type) await this.client.patch(type, object.metadata, { metadata: { uid, annotations: LIFT } });
      } catch (error) {
        if (!(error instanceof CloudError)) throw error;
        this.lifted.delete(uid);
        if (!isClass(error, "gone")) this.runtime.warn(`A ${object.kind} could not be unpaused: ${messageOf(error)}`);
      }
    };
    await inParallel(due, lift);
  }

  private hasLasted(state: string, ms: number): boolean {
    const now = this.runtime.clock.now();
    if (!this.since.has(state)) this.since.set(state, now);
    return now - (this.since.get(state) ?? now) >= ms;
  }

  private adopt(objects: readonly Summary[]): Membership {
    const membership = membershipOf(this.name.name, objects, this.seen);
    if (membership.cluster && membership.cluster.metadata.uid !== this.clusterUID) {
      throw new Failure(
        "Incomplete",
        `A new Cluster ${objectKey(this.name)} was created during the run, and is left alone. If a GitOps tool applies it, remove it there first.`,
      );
    }
    return (this.latest = membership);
  }

  /** Everything of the types that have members. */
  private async watched(): Promise<Summary[]> {
    const members = [...this.latest.members.values()].filter(({ fate }) => fate !== "stays");
    for (const type of this.types) {
      if (!this.followed.has(type) && members.some(({ object }) => isOfType(object, type))) this.follow(type);
    }
    for (const [type, { cache, ready }] of this.followed) {
      const error = await this.runtime.within(ready);
      if (this.failure) throw this.failure;
      if (error && !cache.served) throw new CloudError("transient", `${type.name}: ${messageOf(error)}`);
    }
    return [...this.followed.values()].flatMap(({ cache }) => cache.values());
  }

  private follow(type: ApiType): void {
    let failed: (error: unknown) => void = () => {};
    const cache = new Cache<Summary>(this.client, type, {
      namespace: this.name.namespace,
      ...readingOf(type),
      onError: (error) => {
        if (error instanceof Failure) this.failure = error;
        if (isClass(error, "denied")) this.runtime.warn(`${type.name} cannot be watched: ${error.message}`);
        failed(error);
      },
    });
    const ready = Promise.race([cache.synced, new Promise((resolve) => (failed = resolve))]);
    this.followed.set(type, { cache, ready });
    void cache.run(this.runtime.signal);
  }
}
