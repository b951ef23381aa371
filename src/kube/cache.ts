import { backoff, sleep, systemClock } from "../engine/clock.js";
import { isClass } from "../engine/errors.js";
import type { KubeClient, ListOptions, WatchEvent } from "./client.js";
import { hasStatus } from "./errors.js";
import { type KubeObject, objectKey, type ResourceType } from "./objects.js";

/** Also bounds how long a connection that has gone silent stays unnoticed. */
const WATCH_SECONDS = 40;
/** A watch that ends sooner than this is not started again at once. */
const SHORT_WATCH_MS = 1000;
/** The longest wait before a type that is not served is asked for again. */
const ABSENT_TYPE_MS = 15_000;

export interface CacheOptions<T> extends Omit<ListOptions, "signal"> {
  /** `after` is absent for a deletion, `before` for an object not seen until now. Must not throw. */
  readonly onChange?: (key: string, after: T | undefined, before: T | undefined) => void;
  /** A list or watch failed, and will be tried again. */
  readonly onError?: (error: unknown) => void;
  /** Cuts an object down to what is worth its memory. It keeps the name, namespace and resourceVersion. */
  readonly trim?: (object: T) => T;
  /** Objects that fail this are treated as absent. */
  readonly filter?: (object: T) => boolean;
  readonly watchSeconds?: number;
}

/**
 * A copy of the objects of one type, by `objectKey`, which follows the server through restarts and dead
 * connections. It may lag, and may skip states. A type that is not served is empty until it is.
 */
export class Cache<T extends KubeObject> {
  /** Resolves after the first complete listing, and never if `run` ends before that. */
  readonly synced: Promise<void>;
  /** Why the latest listing failed, until one succeeds. */
  error: unknown;
  /** Whether the type existed at the latest complete listing. */
  served = false;
  private readonly objects = new Map<string, T>();
  private markSynced = (): void => {};

  constructor(
    private readonly client: KubeClient,
    private readonly type: ResourceType,
    private readonly options: CacheOptions<T> = {},
  ) {
    this.synced = new Promise((resolve) => (this.markSynced = resolve));
  }

  get(key: string): T | undefined {
    return this.objects.get(key);
  }

  values(): T[] {
    return [...this.objects.values()];
  }

  /** Lists and watches until `signal` aborts. It never rejects. */
  async run(signal: AbortSignal): Promise<void> {
    const { watchSeconds: seconds = WATCH_SECONDS } = this.options;
    let failures = 0;
    let version: string | undefined;
    const apply = ({ type, object }: WatchEvent<T>): void => {
      version = object.metadata.resourceVersion;
      if (type !== "BOOKMARK") this.store(objectKey(object.metadata), type === "DELETED" ? undefined : object);
    };
    while (!signal.aborted) {
      const began = systemClock.now();
      try {
        version ??= await this.relist(signal);
        await this.client.watch(this.type, { ...this.options, signal, resourceVersion: version, seconds }, apply);
      } catch (error) {
        if (signal.aborted) return;
        // A server that comes back may have been restored from a backup, so its versions cannot be relied on.
        version = undefined;
        if (!hasStatus(error, 404, 410)) this.options.onError?.(error);
      }
      failures = version !== undefined && systemClock.now() - began > SHORT_WATCH_MS ? 0 : failures + 1;
      const cap = this.served || this.error ? 5000 : ABSENT_TYPE_MS;
      if (failures > 0) await sleep(systemClock, backoff(systemClock, failures, 200, cap), signal).catch(() => {});
    }
  }

  private async relist(signal: AbortSignal): Promise<string> {
    const unseen = new Set(this.objects.keys());
    const finish = (served: boolean): void => {
      this.served = served;
      for (const key of unseen) this.store(key, undefined);
      this.error = undefined;
      this.markSynced();
    };
    let version = "";
    try {
      for await (const page of this.client.pages<T>(this.type, { ...this.options, signal })) {
        version = page.resourceVersion;
        for (const object of page.items) {
          unseen.delete(objectKey(object.metadata));
          this.store(objectKey(object.metadata), object);
        }
      }
    } catch (error) {
      if (isClass(error, "gone")) finish(false);
      else this.error = error;
      throw error;
    }
    finish(true);
    return version;
  }

  private store(key: string, seen: T | undefined): void {
    const { trim, filter, onChange } = this.options;
    const before = this.objects.get(key);
    const after = seen && (filter?.(seen) ?? true) ? (trim?.(seen) ?? seen) : undefined;
    if (before?.metadata.resourceVersion === after?.metadata.resourceVersion) return;
    if (after) this.objects.set(key, after);
    else this.objects.delete(key);
    onChange?.(key, after, before);
  }
}
