import type { Status } from "../../api/clusterdeprovision.js";
import type { KubeClient } from "../../kube/client.js";
import { type KubeObject, NAMESPACES } from "../../kube/objects.js";
import type { Result } from "./attempt.js";
import type { Standing } from "./standing.js";
import type { RequestSpec } from "./target.js";

export interface Deprovision {
  /** Only its type and identity are read. */
  readonly object: KubeObject;
  /** Changes when the attempt must start again. */
  readonly revision: string;
  readonly spec: RequestSpec;
  readonly status: Status;
  /** Why it cannot be acted on as it stands. */
  readonly fault?: string;
  /** Whether finding nothing is success only in a pinned or expected account. */
  readonly needsAccount?: boolean;
  /** Nothing but events may be written for it. */
  readonly eventsOnly?: boolean;
  /** The result, if it is known without a look at the cloud. Asked before each attempt. */
  verdict?(): Promise<Result | undefined>;
  /** The request as the server has it now, if it is still this revision and still to be served. */
  reread(): Promise<Deprovision | undefined>;
  /** Fails if the object has been replaced or its spec has changed. */
  save(status: Status): Promise<void>;
}

/** Why there is nothing to serve under a key. */
export interface Absence {
  readonly absent: string;
  /** The request, or what it depends on, was deleted. */
  readonly deleted?: boolean;
}

/** One API's requests, by `objectKey`. */
export interface Source {
  /** From the cache. Its status may lack the findings. */
  get(key: string): Deprovision | Absence;
  /** Of all that are served, from the cache. */
  standings(): Standing[];
  /** `get` and `standings` may be asked only after this. */
  readonly synced: Promise<unknown>;
  /** Watches until the leadership ends. */
  run(): Promise<unknown>;
}

export const DELETED: Absence = { absent: "it is deleted", deleted: true };

/** Whether the status already gives the result that this generation asks for. */
export function isSettled({ object, status }: Deprovision): boolean {
  const reached = status.completed === true || status.phase === "Planned";
  return reached && status.observedGeneration === object.metadata.generation;
}

/** `now`, if it is the same revision of the same object as `then`. */
export function ifSame(then: Deprovision, now: Deprovision | undefined): Deprovision | undefined {
  return now?.revision === then.revision && now.object.metadata.uid === then.object.metadata.uid ? now : undefined;
}

/** The start of a JSON patch that applies only to this generation of this object. */
export function unchanged({ metadata }: KubeObject): object[] {
  return [
    { op: "test", path: "/metadata/uid", value: metadata.uid },
    { op: "test", path: "/metadata/generation", value: metadata.generation },
  ];
}

export async function namespaceIsDeleted(client: KubeClient, { object }: Deprovision): Promise<boolean> {
  const namespace = await client.find(NAMESPACES, { name: object.metadata.namespace ?? "" }, { timeoutMs: 5000 });
  return !namespace || namespace.metadata.deletionTimestamp !== undefined;
}
