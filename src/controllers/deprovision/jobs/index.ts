/** The operator's side of its Jobs: making, following and stopping them. */

import { EventEmitter, once } from "node:events";
import { hostname } from "node:os";
import { backoff, sleep, systemClock } from "../../../engine/clock.js";
import { Failure, isClass, messageOf, unless } from "../../../engine/errors.js";
import { Cache } from "../../../kube/cache.js";
import type { KubeClient } from "../../../kube/client.js";
import { hasStatus } from "../../../kube/errors.js";
import { EVENTS, JOBS, type KubeObject, type ObjectName, objectKey, PODS } from "../../../kube/objects.js";
import type { ControllerContext } from "../../controller.js";
import type { Named } from "../../tenancy/inputs.js";
import type { AttemptSpec } from "../attempt.js";
import { REQUEST_UID } from "../derived.js";
import { clip } from "../findings.js";
import type { Deprovision } from "../request.js";
import { jobManifest, jobName, originOf, type Supplies } from "./manifest.js";
import { obstacleTo, obstacleToRemoval } from "./obstacles.js";
import { equipmentIn, type JobSettings, namedBy } from "./settings.js";
import {
  endOf,
  isLive,
  isRunning,
  isSuspended,
  type Job,
  type KubeEvent,
  outlivesCommand,
  type Pod,
  sight,
  type Trail,
} from "./state.js";

/** Some obstacles show only in events, so these are looked at: soon after a change, then less often. */
const POLL_MS = [1000, 30_000] as const;
/** The wait after a denied watch. It begins short, since a server that has just started may not know its roles yet. */
const DENIED_MS = [2000, 300_000] as const;
/** The label that a Pod has of its Job, even once that is gone. */
const JOB_UID = "controller-uid";

/** A Job's name, and a label of the Pods that go with it. */
type Subject = ObjectName & { readonly label: string; readonly value: string };

const versionsOf = (objects: (KubeObject | undefined)[]): string =>
  objects
    .map((one) => one?.metadata.resourceVersion ?? "")
    .sort()
    .join();

export class Jobs {
  private image?: string;
  readonly cache: Cache<Job>;
  /** A deleted Pod has its result only for a moment, which no poll would catch. */
  private pods?: Cache<Pod>;
  /** Of the Jobs that are being followed, by UID. */
  private readonly trails = new Map<string, Trail>();
  private readonly client: KubeClient;
  /** Emits the UIDs of a Job and of its request when the Job or its Pod changes. */
  private readonly changes = new EventEmitter();

  /** `onChange` gets the API version and the key of the request that a Job is for. */
  constructor(
    private readonly context: ControllerContext,
    private readonly settings: JobSettings,
    onChange: (apiVersion: string, key: string) => void,
  ) {
    this.client = context.leadership.client;
    this.cache = new Cache<Job>(this.client, JOBS, {
      labelSelector: REQUEST_UID,
      trim: ({ apiVersion, kind, metadata, status }) => ({ apiVersion, kind, metadata, status }),
      onError: (error) => context.log.warn(`Cannot watch Jobs: ${messageOf(error)}`),
      onChange: (_, job, before) => {
        for (const one of [job, before]) this.announce(one?.metadata.uid, one);
        const origin = job && originOf(job);
        if (origin) onChange(origin.apiVersion, objectKey({ ...job.metadata, name: origin.name }));
      },
    });
    void this.watchPods(context.leadership.signal);
    context.health.add(this.cache);
  }

  /** What the flags refer to in each request's namespace. */
  get equipment(): Named[] {
    return namedBy(this.settings);
  }

  find({ object }: Deprovision): Promise<Job | undefined> {
    return this.client.find<Job>(JOBS, jobName(object));
  }

  async create(request: Deprovision, order: AttemptSpec, supplies: Supplies): Promise<Job> {
    this.image ??= this.settings.image ?? (await this.ownImage());
    const equipment = await equipmentIn(this.client, request.object.metadata.namespace, this.settings);
    const manifest = jobManifest(request, order, supplies, this.image, equipment);
    return this.client.create<Job, typeof manifest>(JOBS, manifest).catch((error: unknown) => {
      const message = `The Job ${manifest.metadata.name} cannot be created: ${clip(messageOf(error), 800)}`;
      // A quota on Jobs, a policy or a webhook.
      throw new Failure(hasStatus(error, 400, 403, 422) ? "Refused" : "Incomplete", message);
    });
  }

  /**
   * Deletes `job`, and resolves once it is gone and no Pod runs for the request, not even one that has outlived its
   * Job. Until then, `onObstacle` is told of what will not go. For a request that is not `delegated` and has no Job,
   * only the watch is asked.
   */
  async clear(
    { object }: Deprovision,
    job: Job | undefined,
    delegated: boolean,
    signal: AbortSignal,
    onObstacle: (obstacle: string) => Promise<void>,
  ): Promise<void> {
    const subject = { ...jobName(object), label: REQUEST_UID, value: object.metadata.uid };
    if (!job && !(delegated ? await this.podsOf(subject) : this.watchedPodsOf(subject)).some(isRunning)) return;
    const options = { uid: job?.metadata.uid, propagation: "Foreground" } as const;
    if (job && !job.metadata.deletionTimestamp) await unless("gone", this.client.delete(JOBS, job.metadata, options));
    const began = systemClock.now();
    await this.until(subject, signal, async (now, pods) => {
      if (now ? now.metadata.uid !== options.uid : !pods.some(isRunning)) return true;
      const obstacle = obstacleToRemoval(now, pods, systemClock.now() - began);
      if (obstacle) await onObstacle(obstacle);
      return false;
    });
  }

  /**
   * Stops the running Jobs under this key, but for that of this revision of `wanted`. A creation that was sent for an
   * earlier revision can land after the present one has looked for Jobs.
   */
  async stopStrays(apiVersion: string, key: string, wanted: Deprovision | undefined): Promise<void> {
    for (const job of this.cache.values()) {
      const { metadata } = job;
      if (endOf(job) || metadata.deletionTimestamp || !key.startsWith(`${metadata.namespace}/`)) continue;
      const origin = originOf(job);
      if (origin?.apiVersion !== apiVersion || objectKey({ ...metadata, name: origin.name }) !== key) continue;
      if (origin.revision === wanted?.revision && metadata.labels?.[REQUEST_UID] === wanted.object.metadata.uid)
        continue;
      const { uid, resourceVersion } = metadata;
      await this.client.delete(JOBS, metadata, { uid, resourceVersion, propagation: "Foreground" }).catch((error) => {
        // A Job that has changed is looked at again.
        if (!hasStatus(error, 404, 409)) throw error;
      });
    }
  }

  /** Keeps `trail` up to date until nothing of its Job runs any more. Until then, `onState` is called after each look. */
  async follow(trail: Trail, signal: AbortSignal, onState: () => Promise<void>): Promise<void> {
    const { namespace, name, uid } = trail.job.metadata;
    this.trails.set(uid, trail);
    await this.until({ namespace, name, label: JOB_UID, value: uid }, signal, async (found, listed) => {
      const now = found?.metadata.uid === uid ? found : undefined;
      trail.job = now ?? trail.job;
      trail.deleted = !now || now.metadata.deletionTimestamp !== undefined;
      const pods = listed.filter((pod) => sight(trail, pod));
      const live = pods.find(isLive);
      if (live && outlivesCommand(live)) return true;
      const over = !live && (trail.deleted || endOf(trail.job) !== undefined);
      // A Job that is resumed makes a new Pod.
      if (!live && !over && isSuspended(trail.job)) trail.pod = undefined;
      trail.obstacle = await obstacleTo(trail, live, (object) => this.eventsOf(object));
      // The last state of a deleted Pod may still be on its way through the watch.
      if (over) return pods.length > 0 || !trail.pod || !this.pods?.get(objectKey(trail.pod.metadata));
      await onState();
      return false;
    }).finally(() => this.trails.get(uid) === trail && this.trails.delete(uid));
  }

  /**
   * Resolves once `holds`. It outlasts a server that is away, and reads nothing again that the watches show to be
   * unchanged.
   */
  private async until(
    subject: Subject,
    signal: AbortSignal,
    holds: (job: Job | undefined, pods: Pod[]) => Promise<boolean>,
  ): Promise<void> {
    let seen: [Job | undefined, Pod[]] | undefined;
    for (let quiet = 1; ; quiet++) {
      signal.throwIfAborted();
      const round = new AbortController();
      const changed = once(this.changes, subject.value, { signal: round.signal }).catch(() => {});
      const end = (): void => round.abort();
      signal.addEventListener("abort", end);
      try {
        try {
          if (!seen || !this.isCurrent(subject, seen.flat()))
            seen = [await this.client.find<Job>(JOBS, subject), await this.podsOf(subject)];
          if (await holds(...seen)) return;
        } catch (error) {
          if (!isClass(error, "transient", "throttled")) throw error;
        }
        const pause = sleep(systemClock, backoff(systemClock, quiet, ...POLL_MS), round.signal);
        if (await Promise.race([changed, pause])) quiet = 0;
      } finally {
        signal.removeEventListener("abort", end);
        end();
      }
    }
  }

  private isCurrent(subject: Subject, seen: (Job | Pod | undefined)[]): boolean {
    if (!this.pods || this.pods.error || this.cache.error) return false;
    return versionsOf(seen) === versionsOf([this.cache.get(objectKey(subject)), ...this.watchedPodsOf(subject)]);
  }

  private podsOf({ namespace, label, value }: Subject): Promise<Pod[]> {
    return this.client.list<Pod>(PODS, { namespace, labelSelector: `${label}=${value}` });
  }

  private watchedPodsOf({ namespace, label, value }: Subject): Pod[] {
    const all = this.pods?.values() ?? [];
    return all.filter(({ metadata }) => metadata.namespace === namespace && metadata.labels?.[label] === value);
  }

  private announce(jobUid: string | undefined, object: KubeObject | undefined): void {
    for (const uid of [jobUid, object?.metadata.labels?.[REQUEST_UID]]) if (uid) this.changes.emit(uid);
  }

  /** An image may be newer than its roles. It then follows its Jobs all the same, by polling, and explains less. */
  private async watchPods(signal: AbortSignal): Promise<void> {
    for (let denials = 0; !signal.aborted; denials++) {
      const began = systemClock.now();
      const denied = new AbortController();
      this.pods = new Cache<Pod>(this.client, PODS, {
        labelSelector: REQUEST_UID,
        trim: (pod) => ({
          ...pod,
          metadata: { ...pod.metadata, annotations: undefined },
          spec: { nodeName: pod.spec.nodeName },
        }),
        onError: (error) => {
          if (hasStatus(error, 403)) denied.abort();
          const advice = denied.signal.aborted ? ". Apply the roles of this version." : "";
          this.context.log[denials > 0 && advice ? "debug" : "warn"](
            `Cannot watch the Pods of Jobs: ${messageOf(error)}${advice}`,
          );
        },
        onChange: (_, pod, before) => {
          const jobUid = (pod ?? before)?.metadata.labels?.[JOB_UID];
          const trail = this.trails.get(jobUid ?? "");
          if (trail && pod) sight(trail, pod);
          this.announce(jobUid, pod ?? before);
        },
      });
      await this.pods.run(AbortSignal.any([signal, denied.signal]));
      this.pods = undefined;
      if (systemClock.now() - began > DENIED_MS[1]) denials = 0;
      await sleep(systemClock, backoff(systemClock, denials + 1, ...DENIED_MS), signal).catch(() => {});
    }
  }

  private async eventsOf({ metadata: { namespace, uid } }: KubeObject): Promise<KubeEvent[]> {
    const events = this.client.list<KubeEvent>(EVENTS, { namespace, fieldSelector: `involvedObject.uid=${uid}` });
    return (await unless("denied", events)) ?? [];
  }

  private async ownImage(): Promise<string> {
    const { namespace } = this.context;
    const [pod] = await this.client.list<Pod>(PODS, {
      namespace,
      fieldSelector: `metadata.name=${hostname().toLowerCase()}`,
    });
    const image = pod?.spec.containers?.find(({ name }) => name === "operator")?.image;
    if (image) return image;
    throw new Failure(
      "Refused",
      "The operator does not know its own image. Start it with --job-image, or use the InProcess runner.",
    );
  }
}
