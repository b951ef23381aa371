import type * as z from "zod";
import { sleep, systemClock } from "../engine/clock.js";
import { CloudError, isClass, unless } from "../engine/errors.js";
import type { Runtime } from "../engine/runtime.js";
import { Turns } from "../engine/turns.js";
import { REPLY_TOO_LARGE } from "../net/reply.js";
import { hasStatus, KubeError, NOT_THE_API } from "./errors.js";
import type { KubeConfig } from "./kubeconfig.js";
import type { Draft, KubeObject, ObjectName, ResourceType } from "./objects.js";
import { deletionShape, eventShape, objectShape, pageShape, reviewShape } from "./shapes.js";
import { type Exchange, type Reader, Transport, whileActive } from "./transport.js";

const TIMEOUT_MS = 30_000;
const PAGE_SIZE = 250;
const MOST_PAGES = 10_000;
/** A server says 401 also when it cannot check a token, as while etcd or its webhook is away. */
const UNAUTHORIZED_DELAYS_MS = [250, 1000];
const METADATA = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1";
const METADATA_LIST = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";

export interface CallOptions {
  readonly signal?: AbortSignal;
  readonly timeoutMs?: number;
  /** The server checks a creation, update or patch, its admission included, and stores nothing. */
  readonly dryRun?: boolean;
}

export interface ReadOptions extends CallOptions {
  /** The server sends `metadata` alone. Annotations can still hold a Secret's data (kubectl's last-applied). */
  readonly metadataOnly?: boolean;
}

export interface ListOptions extends ReadOptions {
  /** Absent: all namespaces. */
  readonly namespace?: string;
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
  readonly pageSize?: number;
}

export interface DeleteOptions extends Omit<CallOptions, "dryRun"> {
  /** Preconditions. If one does not hold, the reply is 409. */
  readonly uid?: string;
  readonly resourceVersion?: string;
  /** Default `Background`. */
  readonly propagation?: "Background" | "Foreground" | "Orphan";
}

export interface Page<T> {
  readonly items: T[];
  readonly resourceVersion: string;
}

export interface WatchEvent<T> {
  readonly type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK";
  readonly object: T;
}

interface Scope {
  readonly guards: readonly (() => void)[];
  readonly signals: Exchange["signals"];
  readonly runtime?: Runtime;
  readonly turns?: Turns;
}

interface List<T> {
  readonly items: T[] | null;
  readonly metadata: { readonly resourceVersion: string; readonly continue?: string };
}

type Call = Omit<Exchange, "timeoutMs" | "signals" | "guard">;

/**
 * Reads and writes objects of any type, as plain JSON without `managedFields`. A failure is a `CloudError` (a
 * `KubeError` if the API server answered). Only a 401 is retried, except by a client from `during`. `T` is the
 * caller's word for a shape that the server's schema enforces.
 */
export class KubeClient {
  private constructor(
    private readonly transport: Transport,
    /** The namespace of the kubeconfig's context, or of the Pod. */
    readonly namespace: string | undefined,
    private readonly scope: Scope,
  ) {}

  static from(config: KubeConfig): KubeClient {
    return new KubeClient(new Transport(config), config.namespace, { guards: [], signals: [] });
  }

  get server(): string {
    return this.transport.server;
  }

  /** A client that sends a write only if `guard` does not throw, and all of whose requests end with `signal`. */
  guarded(guard: () => void, signal?: AbortSignal): KubeClient {
    return this.until(signal).derive({ guards: [...this.scope.guards, guard] });
  }

  /** A client all of whose requests end with `signal`. */
  until(signal: AbortSignal | undefined): KubeClient {
    return this.derive({ signals: [...this.scope.signals, signal] });
  }

  /**
   * A client that, with all derived from it, has at most `most` requests in flight besides its watches. The others
   * wait, and the namespaces that they are about take turns. A request's timeout starts with its turn.
   */
  bounded(most: number): KubeClient {
    return this.derive({ turns: new Turns(most) });
  }

  /** A client whose requests pass the run's gate: its retries, deadline, events and dry-run check. */
  during(runtime: Runtime): KubeClient {
    return this.guarded(() => runtime.assertActive()).derive({ runtime });
  }

  /** Closes the connections, which all clients derived from one another share. */
  close(): void {
    this.transport.close();
  }

  /** A path of API discovery, such as `/apis`. */
  getPath<T>(path: string, shape: z.ZodType): Promise<T> {
    return this.send("discover", { method: "GET", path }, {}, json<T>(shape));
  }

  get<T extends KubeObject>(type: ResourceType, name: ObjectName, options: ReadOptions = {}): Promise<T> {
    const accept = options.metadataOnly ? METADATA : undefined;
    return this.one("get", type, { method: "GET", path: objectPath(type, name), accept }, options);
  }

  /** Undefined if the object, or its whole type, does not exist. */
  find<T extends KubeObject>(type: ResourceType, name: ObjectName, options?: ReadOptions): Promise<T | undefined> {
    return unless("gone", this.get<T>(type, name, options));
  }

  /** One consistent listing, a page at a time. A type that is not served is `gone`. */
  async *pages<T extends KubeObject>(type: ResourceType, options: ListOptions = {}): AsyncGenerator<Page<T>> {
    const { labelSelector, fieldSelector } = options;
    const path = collectionPath(type, options.namespace);
    const accept = options.metadataOnly ? METADATA_LIST : undefined;
    const read = json<List<T>>(pageShape(type));
    const tokens = new Set<string>();
    let limit = options.pageSize ?? PAGE_SIZE;
    let next: string | undefined;
    for (;;) {
      const query = { labelSelector, fieldSelector, limit, continue: next };
      let page: List<T>;
      try {
        page = await this.send(`list ${type.plural}`, { method: "GET", path, query, accept }, options, read);
      } catch (error) {
        // One tenant's large objects must not keep the operator from listing everybody's.
        if (!isClass(error, "fatal") || error.code !== REPLY_TOO_LARGE || limit === 1) throw error;
        limit = Math.ceil(limit / 5);
        continue;
      }
      yield {
        items: (page.items ?? []).map((item) => tidy(type, item)),
        resourceVersion: page.metadata.resourceVersion,
      };
      next = page.metadata.continue;
      if (!next) return;
      if (tokens.has(next) || tokens.add(next).size >= MOST_PAGES) {
        const cause = tokens.size < MOST_PAGES ? "repeats a continue token" : `has more than ${MOST_PAGES} pages`;
        throw new CloudError("fatal", `the listing of ${type.plural} at ${this.server} ${cause}`, NOT_THE_API);
      }
    }
  }

  async list<T extends KubeObject>(type: ResourceType, options?: ListOptions): Promise<T[]> {
    const items: T[] = [];
    for await (const page of this.pages<T>(type, options)) items.push(...page.items);
    return items;
  }

  /**
   * Reports the changes after `resourceVersion`, and resolves when the server ends the watch after `seconds`. A
   * connection that outlasts that by a quarter is taken for dead. Status 410 means: list again.
   */
  watch<T extends KubeObject>(
    type: ResourceType,
    options: ListOptions & { readonly resourceVersion: string; readonly seconds: number },
    onEvent: (event: WatchEvent<T>) => void,
  ): Promise<void> {
    const { labelSelector, fieldSelector, resourceVersion, seconds } = options;
    const filters = { labelSelector, fieldSelector, resourceVersion };
    const query = { watch: true, allowWatchBookmarks: true, ...filters, timeoutSeconds: seconds };
    const accept = options.metadataOnly ? METADATA : undefined;
    const call: Call = { method: "GET", path: collectionPath(type, options.namespace), query, accept };
    return this.send(`watch ${type.plural}`, call, { ...options, timeoutMs: seconds * 1250 }, async (reply, signal) => {
      for await (const line of reply.lines(eventShape)) {
        signal.throwIfAborted();
        const event = line as WatchEvent<T> | { type: "ERROR"; object: { code: number; message: string } };
        if (event.type === "ERROR") throw new KubeError(event.object.code, event.object.message);
        onEvent({ type: event.type, object: tidy(type, event.object) });
      }
    });
  }

  create<T extends KubeObject, D extends Draft = Draft & Record<string, unknown>>(
    type: ResourceType,
    object: D,
    options: CallOptions = {},
  ): Promise<T> {
    const body = { ...object, apiVersion: type.apiVersion, kind: type.kind };
    const path = collectionPath(type, object.metadata.namespace);
    return this.one("create", type, { method: "POST", path, body }, options);
  }

  /** Fails with 409 unless the object still has the `resourceVersion` given. */
  replace<T extends KubeObject>(type: ResourceType, object: T, options: CallOptions = {}): Promise<T> {
    return this.one("update", type, { method: "PUT", path: objectPath(type, object.metadata), body: object }, options);
  }

  /**
   * An object is a JSON merge patch, an array a JSON patch. A `metadata.resourceVersion` or `metadata.uid` in a
   * merge patch is a precondition.
   */
  patch<T extends KubeObject>(
    type: ResourceType,
    name: ObjectName,
    patch: object,
    options: CallOptions = {},
  ): Promise<T> {
    return this.one("patch", type, patchCall(objectPath(type, name), patch), options);
  }

  /** Like `patch`, on the status subresource. */
  patchStatus<T extends KubeObject>(type: ResourceType, name: ObjectName, patch: object): Promise<T> {
    return this.one("patch", type, patchCall(`${objectPath(type, name)}/status`, patch), {});
  }

  /** Resolves once the deletion is accepted, which finalizers may outlast. A missing object is `gone`. */
  async delete(type: ResourceType, name: ObjectName, options: DeleteOptions = {}): Promise<void> {
    const { uid, resourceVersion, propagation = "Background" } = options;
    const body = { propagationPolicy: propagation, preconditions: { uid, resourceVersion } };
    const call: Call = { method: "DELETE", path: objectPath(type, name), body };
    await this.send(`delete ${type.plural}`, call, options, json(deletionShape(type)));
  }

  /** The name under which the server knows the credentials. It stores nothing. */
  async whoAmI(options: CallOptions = {}): Promise<string> {
    const body = { apiVersion: "authentication.k8s.io/v1", kind: "SelfSubjectReview" };
    const call: Call = { method: "POST", path: `${apiPath(body.apiVersion)}/selfsubjectreviews`, body };
    const review = await this.send(
      "create selfsubjectreviews",
      call,
      options,
      json<z.infer<typeof reviewShape>>(reviewShape),
    );
    return review.status.userInfo.username;
  }

  private derive(changes: Partial<Scope>): KubeClient {
    return new KubeClient(this.transport, this.namespace, { ...this.scope, ...changes });
  }

  private async one<T extends KubeObject>(
    verb: string,
    type: ResourceType,
    call: Call,
    options: CallOptions,
  ): Promise<T> {
    const asked = options.dryRun ? { ...call, query: { dryRun: "All" } } : call;
    return tidy(type, await this.send(`${verb} ${type.plural}`, asked, options, json<T>(objectShape(type))));
  }

  private async send<T>(action: string, call: Call, options: CallOptions, read: Reader<T>): Promise<T> {
    const { guards, signals, runtime } = this.scope;
    const { timeoutMs = TIMEOUT_MS } = options;
    const write = call.method !== "GET";
    const guard = (): void => {
      if (write) for (const check of guards) check();
    };
    const attempt = async (signal?: AbortSignal, onRequestID?: Exchange["onRequestID"]): Promise<T> => {
      const exchange = { ...call, timeoutMs, guard, onRequestID, signals: [...signals, options.signal, signal] };
      for (const delays = [...UNAUTHORIZED_DELAYS_MS]; ; ) {
        guard();
        try {
          return await this.inTurn(exchange, read);
        } catch (error) {
          const delay = hasStatus(error, 401) ? delays.shift() : undefined;
          if (delay === undefined) throw error;
          await whileActive(exchange.signals, (any) => sleep(systemClock, delay, any.signal));
        }
      }
    };
    return runtime
      ? runtime.call({ action: `kubernetes:${action}`, write, path: call.path, timeoutMs }, attempt)
      : attempt();
  }

  private async inTurn<T>(exchange: Exchange, read: Reader<T>): Promise<T> {
    const { turns } = this.scope;
    if (!turns || exchange.query?.watch) return this.transport.send(exchange, read);
    const namespace = /\/namespaces\/([^/]+)\//.exec(exchange.path)?.[1] ?? "";
    const end = await whileActive(exchange.signals, ({ signal }) => turns.take(namespace, signal));
    return this.transport.send(exchange, read).finally(end);
  }
}

function json<T>(shape: z.ZodType): Reader<T> {
  return (reply) => reply.json(shape) as Promise<T>;
}

function patchCall(path: string, body: object): Call {
  const contentType = Array.isArray(body) ? "application/json-patch+json" : "application/merge-patch+json";
  return { method: "PATCH", path, body, contentType };
}

export function apiPath(apiVersion: string): string {
  return `/${apiVersion.includes("/") ? "apis" : "api"}/${apiVersion}`;
}

function collectionPath(type: ResourceType, namespace: string | undefined): string {
  const scope = type.namespaced && namespace !== undefined ? `/namespaces/${segment(namespace)}` : "";
  return `${apiPath(type.apiVersion)}${scope}/${type.plural}`;
}

function objectPath(type: ResourceType, { name, namespace }: ObjectName): string {
  return `${collectionPath(type, namespace ?? "")}/${segment(name)}`;
}

/** An empty name or a dot would address the whole collection, or the namespace. */
function segment(name: string): string {
  if (/^\.{0,2}$|[/%]/.test(name)) throw new CloudError("fatal", `"${name}" is not the name of a Kubernetes object`);
  return encodeURIComponent(name);
}

/** List items and metadata-only replies do not state their own type. */
function tidy<T extends KubeObject>({ apiVersion, kind }: ResourceType, object: T): T {
  const { managedFields: _, ...metadata } = object.metadata as T["metadata"] & { managedFields?: unknown };
  return { ...object, apiVersion, kind, metadata };
}
