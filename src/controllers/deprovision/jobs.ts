/** The operator's side of its Jobs: making, following and stopping them. */
import { EventEmitter, once } from "node:events";
import { hostname } from "node:os";
import * as z from "zod";
import { sleep, systemClock } from "../../engine/clock.js";
import { Failure, isClass, messageOf, unless } from "../../engine/errors.js";
import { Cache } from "../../kube/cache.js";
import type { KubeClient } from "../../kube/client.js";
import { hasStatus } from "../../kube/errors.js";
import { JOBS, type KubeObject, objectKey, PODS } from "../../kube/objects.js";
import type { ControllerContext } from "../controller.js";
import { type Order, type Result, resultSchema, succeeded } from "./attempt.js";
import { jobManifest, jobName, REQUEST_UID, TICKET, type Ticket } from "./job-manifest.js";
import type { Request } from "./request.js";

/** A Pod that cannot start changes nothing in its Job, so it is looked at this often. */
const POLL_MS = 30_000;

interface Explained {
  type?: string;
  status?: string;
  reason?: string;
  message?: string;
}

export interface Job extends KubeObject {
  status?: { ready?: number; conditions?: Explained[] };
}

interface Pod extends KubeObject {
  spec: { containers: { name: string; image: string }[] };
  status?: {
    conditions?: Explained[];
    containerStatuses?: {
      name: string;
      state?: { waiting?: Explained; terminated?: Explained & { exitCode: number } };
    }[];
  };
}

const ticketSchema = z.object({ apiVersion: z.string(), name: z.string(), revision: z.string(), inputs: z.string() });

/** Tenants can edit what is in their namespaces, so it may be anything. */
function parsed<T>(schema: z.ZodType<T>, json = ""): T | undefined {
  try {
    return schema.parse(JSON.parse(json));
  } catch {
    return undefined;
  }
}

export const ticketOf = ({ metadata }: Job): Ticket | undefined => parsed(ticketSchema, metadata.annotations?.[TICKET]);

const endOf = ({ status }: Job): Explained | undefined =>
  status?.conditions?.find(({ type, status }) => (type === "Complete" || type === "Failed") && status === "True");

export interface JobSettings {
  /** Default: that of the operator's own Pod. */
  readonly image?: string;
}

export class Jobs {
  private image?: string;
  readonly cache: Cache<Job>;
  private readonly client: KubeClient;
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
      onChange: (key, job) => {
        this.changes.emit(key);
        const ticket = job && ticketOf(job);
        if (ticket) onChange(ticket.apiVersion, objectKey({ ...job.metadata, name: ticket.name }));
      },
    });
    context.health.add(this.cache);
  }

  find({ object }: Request): Promise<Job | undefined> {
    return this.client.find<Job>(JOBS, jobName(object));
  }

  async create(request: Request, order: Order, inputs: string): Promise<Job> {
    this.image ??= this.settings.image ?? (await this.ownImage());
    return this.client.create(JOBS, jobManifest(request, order, inputs, this.image));
  }

  /** Resolves once the Job and its Pod are gone. */
  async remove(job: Job, signal: AbortSignal): Promise<void> {
    const { uid, deletionTimestamp } = job.metadata;
    const options = { uid, propagation: "Foreground" } as const;
    if (!deletionTimestamp) await unless("gone", this.client.delete(JOBS, job.metadata, options));
    await this.until(job, signal, async () => false);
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

  /** Waits for the Job's end. Until then, `onState` is told how it is doing. */
  async follow(job: Job, signal: AbortSignal, onState: (message: string) => Promise<void>): Promise<Result> {
    const name = `The Job ${job.metadata.name}`;
    const last = await this.until(job, signal, async (now) => {
      if (endOf(now)) return true;
      const pod = now.status?.ready ? undefined : await this.podOf(now);
      const unscheduled = pod?.status?.conditions?.find((one) => one.type === "PodScheduled" && one.status === "False");
      const { reason, message = reason } = unscheduled ?? stateOf(pod)?.waiting ?? {};
      await onState(`${name} is carrying out the plan.${message ? ` Its Pod waits: ${message}` : ""}`);
      return false;
    });
    if (!last) return { outcome: "Cancelled", message: `${name} was deleted before it had ended.` };
    const end = endOf(last);
    const complete = end?.type === "Complete";
    const terminated = stateOf(await this.podOf(last))?.terminated;
    const result = parsed(resultSchema, terminated?.message);
    const late = end?.reason === "DeadlineExceeded";
    if (result && succeeded(result) === complete) return late ? { ...result, outcome: "Incomplete" } : result;
    // The command exits 0 only once it has verified that nothing is left.
    if (complete) return { outcome: "Completed", message: `${name} has succeeded.` };
    const cause = terminated ? `${terminated.reason ?? "Error"}, exit code ${terminated.exitCode}` : end?.reason;
    return {
      outcome: late ? "Incomplete" : "Error",
      message: `${name} failed with no result (${cause}). See its events and log.`,
    };
  }

  /** Resolves to the Job once `holds`, or to undefined once it is gone. It outlasts a server that is away. */
  private async until(job: Job, signal: AbortSignal, holds: (job: Job) => Promise<boolean>): Promise<Job | undefined> {
    for (;;) {
      signal.throwIfAborted();
      const round = new AbortController();
      const changed = once(this.changes, objectKey(job.metadata), { signal: round.signal }).catch(() => {});
      const end = (): void => round.abort();
      signal.addEventListener("abort", end);
      try {
        try {
          const now = await this.client.find<Job>(JOBS, job.metadata);
          if (now?.metadata.uid !== job.metadata.uid) return undefined;
          if (await holds(now)) return now;
        } catch (error) {
          if (!isClass(error, "transient", "throttled")) throw error;
        }
        await Promise.race([changed, sleep(systemClock, POLL_MS, round.signal)]);
      } finally {
        signal.removeEventListener("abort", end);
        end();
      }
    }
  }

  private async podOf({ metadata: { namespace, uid } }: Job): Promise<Pod | undefined> {
    const pods = await this.client.list<Pod>(PODS, { namespace, labelSelector: `controller-uid=${uid}` });
    return pods.find((pod) => stateOf(pod)?.terminated) ?? pods[0];
  }

  private async ownImage(): Promise<string> {
    const { namespace } = this.context;
    const [pod] = await this.client.list<Pod>(PODS, {
      namespace,
      fieldSelector: `metadata.name=${hostname().toLowerCase()}`,
    });
    const image = pod?.spec.containers.find(({ name }) => name === "operator")?.image;
    if (image) return image;
    throw new Failure(
      "Refused",
      "The operator does not know its own image. Start it with --job-image, or use the InProcess runner.",
    );
  }
}

function stateOf(pod: Pod | undefined): NonNullable<NonNullable<Pod["status"]>["containerStatuses"]>[number]["state"] {
  return pod?.status?.containerStatuses?.find(({ name }) => name === "teardown")?.state;
}
