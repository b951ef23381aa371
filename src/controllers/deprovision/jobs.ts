/** The operator's side of its Jobs: making, following and stopping them. */
import { EventEmitter, once } from "node:events";
import { hostname } from "node:os";
import * as z from "zod";
import { backoff, sleep, systemClock } from "../../engine/clock.js";
import { Failure, isClass, messageOf, unless } from "../../engine/errors.js";
import { Cache } from "../../kube/cache.js";
import type { KubeClient } from "../../kube/client.js";
import { hasStatus } from "../../kube/errors.js";
import { EVENTS, JOBS, type KubeObject, objectKey, PODS } from "../../kube/objects.js";
import type { ControllerContext } from "../controller.js";
import type { Order } from "./attempt.js";
import { clip } from "./findings.js";
import { jobManifest, jobName, REQUEST_UID, TICKET, type Ticket } from "./job-manifest.js";
import { equipmentIn, type JobSettings } from "./job-settings.js";
import {
  endOf,
  isLive,
  isSuspended,
  type Job,
  type KubeEvent,
  laterOf,
  obstacleTo,
  outlivesCommand,
  type Pod,
  parsed,
  type Trail,
} from "./job-state.js";
import type { Request } from "./request.js";

export type { Job, JobSettings };

/** Some obstacles change neither the Job nor its Pod, so these are looked at: soon after a change, then less often. */
const POLL_MS = [1000, 30_000] as const;
/** The label that a Pod has of its Job, even once that is gone. */
const JOB_UID = "controller-uid";

const ticketSchema = z.object({
  apiVersion: z.string(),
  name: z.string(),
  revision: z.string(),
  inputs: z.string(),
  withheld: z
    .array(z.string().regex(/^\w{1,80}$/))
    .max(20)
    .optional(),
});

export const ticketOf = ({ metadata }: Job): Ticket | undefined => parsed(ticketSchema, metadata.annotations?.[TICKET]);

export class Jobs {
  private image?: string;
  readonly cache: Cache<Job>;
  /** A deleted Pod has its result only for a moment, which no poll would catch. */
  private readonly pods: Cache<Pod>;
  /** Of the Jobs that are being followed, by UID. */
  private readonly trails = new Map<string, Trail>();
  private readonly client: KubeClient;
  /** Emits the UID of a Job when it or its Pod changes. */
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
        for (const one of new Set([job?.metadata.uid, before?.metadata.uid])) if (one) this.changes.emit(one);
        const ticket = job && ticketOf(job);
        if (ticket) onChange(ticket.apiVersion, objectKey({ ...job.metadata, name: ticket.name }));
      },
    });
    this.pods = new Cache<Pod>(this.client, PODS, {
      labelSelector: REQUEST_UID,
      trim: (pod) => ({ ...pod, spec: { nodeName: pod.spec.nodeName } }),
      onError: (error) => context.log.warn(`Cannot watch the Pods of Jobs: ${messageOf(error)}`),
      onChange: (_, pod, before) => {
        const trail = this.trails.get((pod ?? before)?.metadata.labels?.[JOB_UID] ?? "");
        if (trail && pod) trail.pod = laterOf(trail.pod, pod);
        if (trail) this.changes.emit(trail.job.metadata.uid);
      },
    });
    void this.pods.run(context.leadership.signal);
    context.health.add(this.cache);
  }

  find({ object }: Request): Promise<Job | undefined> {
    return this.client.find<Job>(JOBS, jobName(object));
  }

  async create(request: Request, order: Order, inputs: string): Promise<Job> {
    this.image ??= this.settings.image ?? (await this.ownImage());
    const equipment = await equipmentIn(this.client, request.object.metadata.namespace, this.settings);
    const manifest = jobManifest(request, order, inputs, this.image, equipment);
    return this.client.create<Job, typeof manifest>(JOBS, manifest).catch((error: unknown) => {
      const message = `The Job ${manifest.metadata.name} cannot be created: ${clip(messageOf(error), 800)}`;
      // A quota on Jobs, a policy or a webhook.
      throw new Failure(hasStatus(error, 400, 403, 422) ? "Refused" : "Incomplete", message);
    });
  }

  /** Resolves once the Job and its Pod are gone. */
  async remove(job: Job, signal: AbortSignal): Promise<void> {
    const { uid, deletionTimestamp } = job.metadata;
    const options = { uid, propagation: "Foreground" } as const;
    if (!deletionTimestamp) await unless("gone", this.client.delete(JOBS, job.metadata, options));
    await this.until(job, signal, async (now) => !now);
  }

  /**
   * Stops the running Jobs under this key, but for that of this revision of `wanted`. A creation that was sent for an
   * earlier revision can land after the present one has looked for Jobs.
   */
  async stopStrays(apiVersion: string, key: string, wanted: Request | undefined): Promise<void> {
    for (const job of this.cache.values()) {
      const { metadata } = job;
      if (endOf(job) || metadata.deletionTimestamp || !key.startsWith(`${metadata.namespace}/`)) continue;
      const ticket = ticketOf(job);
      if (ticket?.apiVersion !== apiVersion || objectKey({ ...metadata, name: ticket.name }) !== key) continue;
      if (ticket.revision === wanted?.revision && metadata.labels?.[REQUEST_UID] === wanted.object.metadata.uid)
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
    const { namespace, uid } = trail.job.metadata;
    this.trails.set(uid, trail);
    await this.until(trail.job, signal, async (now) => {
      trail.job = now ?? trail.job;
      trail.deleted = !now || now.metadata.deletionTimestamp !== undefined;
      const pods = await this.client.list<Pod>(PODS, { namespace, labelSelector: `${JOB_UID}=${uid}` });
      for (const pod of pods) trail.pod = laterOf(trail.pod, pod);
      const live = pods.find(isLive);
      if (live && outlivesCommand(live)) return true;
      const over = !live && (trail.deleted || endOf(trail.job) !== undefined);
      // A Job that is resumed makes a new Pod.
      if (!live && !over && isSuspended(trail.job)) trail.pod = undefined;
      trail.obstacle = await obstacleTo(trail, live, (object) => this.eventsOf(object));
      // The last state of a deleted Pod may still be on its way through the watch.
      if (over) return pods.length > 0 || !trail.pod || !this.pods.get(objectKey(trail.pod.metadata));
      await onState();
      return false;
    }).finally(() => this.trails.get(uid) === trail && this.trails.delete(uid));
  }

  /** Resolves once `holds`, which gets undefined for a Job that is gone. It outlasts a server that is away. */
  private async until(job: Job, signal: AbortSignal, holds: (job?: Job) => Promise<boolean>): Promise<void> {
    const { uid } = job.metadata;
    for (let quiet = 1; ; quiet++) {
      signal.throwIfAborted();
      const round = new AbortController();
      const changed = once(this.changes, uid, { signal: round.signal }).catch(() => {});
      const end = (): void => round.abort();
      signal.addEventListener("abort", end);
      try {
        try {
          const now = await this.client.find<Job>(JOBS, job.metadata);
          if (await holds(now?.metadata.uid === uid ? now : undefined)) return;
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

  /** An image may be newer than its roles. It then follows its Jobs all the same, and explains less. */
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
