import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { hostname } from "node:os";
import { type Clock, sleep, systemClock } from "../engine/clock.js";
import { isClass, messageOf } from "../engine/errors.js";
import type { CallOptions, KubeClient } from "./client.js";
import { hasStatus } from "./errors.js";
import { type KubeObject, LEASES, objectKey } from "./objects.js";

/** Shares of the duration. They give client-go's 10 s and 2 s for 15 s. */
const RENEW_DEADLINE = 2 / 3;
const RETRY_PERIOD = 2 / 15;

interface Lease extends KubeObject {
  spec?: {
    holderIdentity?: string;
    leaseDurationSeconds?: number;
    acquireTime?: string;
    renewTime?: string;
    leaseTransitions?: number;
  };
}

export interface LeaseOptions {
  readonly namespace: string;
  readonly name: string;
  readonly durationMs: number;
  /** Ends the wait for the Lease. It does not end a leadership: `release` does. */
  readonly signal: AbortSignal;
  /** Another replica leads. Called once for each. */
  readonly onHolder?: (identity: string) => void;
  /** Why the Lease cannot be read or written, and undefined once it can again. Called on a change. */
  readonly onProblem?: (problem: string | undefined) => void;
  readonly clock?: Clock;
  /** What the leadership's client is made from, if the Lease is to have its own client to itself. */
  readonly workClient?: KubeClient;
}

/** The right to write, from its start to its loss. It is never regained: acquire a new one. */
export interface Leadership {
  readonly identity: string;
  /** Its writes pass `guard`, and all its requests end with `signal`. */
  readonly client: KubeClient;
  /** Throws unless this process leads at this instant. It reads the clock, so it holds after a freeze too. */
  readonly guard: () => void;
  /** Aborts, with an Error that says why, when the leadership ends. */
  readonly signal: AbortSignal;
  /** Ends the leadership, and frees the Lease if it is still ours, so that the next need not wait. Never rejects. */
  release(): Promise<void>;
}

/** Waits until this process leads. It rejects only with the reason of `options.signal`. */
export function acquireLease(client: KubeClient, options: LeaseOptions): Promise<Leadership> {
  return new Election(client, options).acquire();
}

/**
 * No wall clock is compared. A candidate waits until it has seen one record unchanged for that record's whole
 * duration; a leader stops two thirds of the duration after it began its last successful renewal.
 */
class Election {
  private readonly identity = `${hostname()}_${randomUUID()}`;
  private readonly clock: Clock;
  private readonly ended = new AbortController();
  private seen?: { readonly spec: Lease["spec"]; readonly at: number };
  /** The reply to the last write, unless an attempt has failed since. With it a renewal is one request. */
  private written?: Lease;
  private validUntil = 0;
  private problem?: string;

  constructor(
    private readonly client: KubeClient,
    private readonly options: LeaseOptions,
  ) {
    this.clock = options.clock ?? systemClock;
    setMaxListeners(0, this.ended.signal);
  }

  async acquire(): Promise<Leadership> {
    const { clock, options } = this;
    while (!(await this.attempt(this.client, options.signal))) {
      await sleep(clock, options.durationMs * RETRY_PERIOD * (1 + clock.random() / 5), options.signal);
    }
    const { signal } = this.ended;
    const guard = (): void => {
      if (clock.now() >= this.validUntil) this.expire();
      signal.throwIfAborted();
    };
    const client = (options.workClient ?? this.client).guarded(guard, signal);
    const renewing = this.renew(this.client.guarded(guard, signal));
    const release = async (): Promise<void> => {
      const held = !signal.aborted && clock.now() < this.validUntil;
      this.ended.abort(new Error("The leadership was given up."));
      await renewing;
      if (held) await this.free().catch((error: unknown) => this.report(error));
    };
    return { identity: this.identity, client, guard, signal, release };
  }

  private expire(): void {
    this.ended.abort(new Error(`The Lease ${objectKey(this.options)} was not renewed in time.`));
  }

  private async renew(client: KubeClient): Promise<void> {
    const { clock } = this;
    const { signal } = this.ended;
    while (!signal.aborted) {
      const cancel = clock.after(this.validUntil - clock.now(), () => this.expire());
      await sleep(clock, this.options.durationMs * RETRY_PERIOD, signal).catch(() => {});
      await this.attempt(client, signal);
      cancel();
    }
  }

  /** Takes or renews the Lease if the rules allow, and says whether this process now leads. */
  private async attempt(client: KubeClient, signal: AbortSignal): Promise<boolean> {
    const { clock, identity } = this;
    const { namespace, name, durationMs } = this.options;
    const call: CallOptions = { signal, timeoutMs: (durationMs * RENEW_DEADLINE) / 2 };
    const { written } = this;
    this.written = undefined;
    try {
      const lease = written ?? (await client.find<Lease>(LEASES, { namespace, name }, call));
      const holder = this.liveRival(lease);
      if (holder !== undefined) {
        if (this.validUntil > clock.now()) this.ended.abort(new Error(`${holder} has taken the Lease.`));
        this.report(undefined);
        return false;
      }
      const began = clock.now();
      const now = microTime();
      const old = lease?.spec;
      const ours = old?.holderIdentity === identity;
      const spec = {
        holderIdentity: identity,
        leaseDurationSeconds: Math.ceil(durationMs / 1000),
        acquireTime: ours ? old.acquireTime : now,
        renewTime: now,
        leaseTransitions: (old?.leaseTransitions ?? 0) + (old && !ours ? 1 : 0),
      };
      this.written = lease
        ? await client.replace<Lease>(LEASES, { ...lease, spec }, call)
        : await client.create<Lease>(LEASES, { metadata: { namespace, name }, spec }, call);
      this.validUntil = began + durationMs * RENEW_DEADLINE;
      this.report(undefined);
      return clock.now() < this.validUntil;
    } catch (error) {
      // Somebody has changed or deleted it.
      if (written && hasStatus(error, 404, 409)) return this.attempt(client, signal);
      if (!signal.aborted && !hasStatus(error, 409)) this.report(error);
      return false;
    }
  }

  /** Who else may still be leading. Deleting the Lease does not stop its holder, so the last record still counts. */
  private liveRival(lease: Lease | undefined): string | undefined {
    const now = this.clock.now();
    if (lease && JSON.stringify(lease.spec) !== JSON.stringify(this.seen?.spec)) {
      const holder = lease.spec?.holderIdentity;
      const isNew = holder && holder !== this.identity && holder !== this.seen?.spec?.holderIdentity;
      if (isNew) this.options.onHolder?.(holder);
      this.seen = { spec: lease.spec, at: now };
    }
    if (!this.seen) return undefined;
    const { holderIdentity, leaseDurationSeconds = this.options.durationMs / 1000 } = this.seen.spec ?? {};
    const live = now < this.seen.at + leaseDurationSeconds * 1000;
    return holderIdentity && holderIdentity !== this.identity && live ? holderIdentity : undefined;
  }

  private async free(): Promise<void> {
    const { namespace, name, durationMs } = this.options;
    const call = { timeoutMs: durationMs / 3 };
    // The test, unlike a resourceVersion, also holds if an abandoned renewal lands meanwhile.
    const patch = [
      { op: "test", path: "/spec/holderIdentity", value: this.identity },
      { op: "replace", path: "/spec/holderIdentity", value: "" },
      { op: "replace", path: "/spec/leaseDurationSeconds", value: 1 },
    ];
    await this.client.patch(LEASES, { namespace, name }, patch, call);
  }

  private report(error: unknown): void {
    const advice = isClass(error, "denied") ? " Grant get, create, update and patch on it." : "";
    const problem =
      error === undefined
        ? undefined
        : `Cannot use the Lease ${objectKey(this.options)}: ${messageOf(error)}.${advice}`;
    if (problem !== this.problem) this.options.onProblem?.(problem);
    this.problem = problem;
  }
}

function microTime(): string {
  return new Date().toISOString().replace("Z", "000Z");
}
