import { AsyncLocalStorage } from "node:async_hooks";
import { setMaxListeners } from "node:events";
import { backoff, type Clock, sleep, systemClock } from "./clock.js";
import { DEFAULT_TIMEOUT_MS } from "./duration.js";
import { CloudError, cancelled, clauseOf, Failure, isClass, messageOf, type Naming } from "./errors.js";
import type { RunEvent } from "./events.js";
import type { Journal, Purpose, WriteResult } from "./journal.js";
import type { RateLimit } from "./rate-limit.js";
import type { Turns } from "./turns.js";

const REQUEST_TIMEOUT_MS = 30_000;
const ATTEMPTS = 8;
/** A request that timed out uses up this many attempts, since each takes so long. */
const TIMEOUT_WEIGHT = 3;
/** Throttling passes, so it counts for little: about two minutes of it end a call. */
const THROTTLE_WEIGHT = 0.25;
/**
 * Runs that share a rate limit are served in the order of their start, and those that discover before those that delete,
 * so that each has its slow deletions under way early. Each of the two puts a call ahead by this much at most.
 */
const SENIORITY_MS = 30_000;
/** A discovery that takes longer waits for something else than the others do, so it lets the next one begin. */
const LONGEST_TURN_MS = 5000;
/** Of many like warnings, this many are given. */
const SAMPLE = 5;

/** A kind's writes know nothing of the record, so what they are for travels with the call stack. */
const purposes = new AsyncLocalStorage<Purpose>();

/** Sends one attempt. It tells `onRequestID` what the cloud calls the request, whether that succeeds or not. */
type Send<T> = (signal: AbortSignal, onRequestID: (id: string | undefined) => void) => Promise<T>;

export interface RuntimeOptions extends Partial<Naming> {
  /** The deadline of the whole run. Default one hour. */
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
  /** Refuses every write. */
  readonly dryRun?: boolean;
  /** Called just before each attempt at a write. If it throws, nothing is sent and the run is cancelled. */
  readonly beforeWrite?: () => void;
  readonly onEvent?: (event: RunEvent) => void;
  readonly clock?: Clock;
}

export interface Call {
  /** For logs and metrics, so from a small set: "ec2:DeleteVpc". */
  readonly action: string;
  readonly write: boolean;
  /** For the record: the object that it addresses. */
  readonly path?: string;
  readonly limit?: RateLimit;
  readonly timeoutMs?: number;
  /** Fewer than usual, for a call that the run can do without. */
  readonly attempts?: number;
  /**
   * Hears each time that the credentials are rejected, and resolves to have the request sent again. It must reject
   * in the end. Without it, the first rejection ends the run.
   */
  readonly onRejected?: (error: CloudError) => Promise<void>;
}

/** The deadline, cancellation and events of one run, and the gate that each of its requests passes. */
export class Runtime {
  readonly clock: Clock;
  readonly optionName: Naming["optionName"];
  /** Aborts with a `Failure`. */
  readonly signal: AbortSignal;
  readonly warnings = new Set<string>();
  private readonly beganAt: number;
  private urgent = 0;
  private readonly undos = new Map<string, () => Promise<unknown>>();
  /** The last error of each call that is being tried again. */
  private readonly failing = new Map<Call, CloudError>();
  private readonly controller = new AbortController();
  private readonly cancelDeadline: () => void;
  private readonly cancel = (): void => this.controller.abort(cancelled());

  constructor(
    private readonly options: RuntimeOptions = {},
    private readonly journal?: Journal,
  ) {
    this.clock = options.clock ?? systemClock;
    this.optionName = options.optionName ?? String;
    this.beganAt = this.clock.now();
    this.signal = this.controller.signal;
    setMaxListeners(0, this.signal);
    const timeoutMs = options.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    this.cancelDeadline = this.clock.after(timeoutMs, () => {
      const [failing] = this.failing.values();
      const cause = failing ? ` A call was still failing: ${clauseOf(failing)}.` : "";
      this.controller.abort(new Failure("Incomplete", `The timeout of ${timeoutMs / 1000}s has passed.${cause}`));
    });
    if (options.signal?.aborted) this.cancel();
    options.signal?.addEventListener("abort", this.cancel);
  }

  /** Registers the way back from a passing `change`. If the run is cut short, the change becomes a warning. */
  undoAtEnd(change: string, undo: () => Promise<unknown>): void {
    this.undos.set(change, undo);
  }

  /** Never rejects. */
  async undoChanges(): Promise<void> {
    for (const [change, undo] of this.undos) {
      await undo().catch((error: unknown) => this.warn(`${change}, and that was not undone: ${messageOf(error)}`));
    }
  }

  /** Stops whatever is still in flight. */
  close(): void {
    this.cancelDeadline();
    this.options.signal?.removeEventListener("abort", this.cancel);
    this.cancel();
  }

  emit(event: RunEvent): void {
    if (!this.signal.aborted) this.options.onEvent?.(event);
  }

  /** Tells the journal, if there is one. Should that fail, the run ends. */
  note<T>(tell: (journal: Journal) => T): T | undefined {
    try {
      return this.journal && tell(this.journal);
    } catch (error) {
      this.controller.abort(new Failure("Incomplete", `${clauseOf(error)}. Nothing more was deleted.`));
      return undefined;
    }
  }

  /** Runs `work`, and gives the journal this purpose with each write that it sends. */
  serving<T>(purpose: () => Purpose, work: () => Promise<T>): Promise<T> {
    return this.journal ? purposes.run(purpose(), work) : work();
  }

  /** Each text is reported once. */
  warn(message: string): void {
    if (this.warnings.has(message)) return;
    this.warnings.add(message);
    this.emit({ type: "warning", message });
  }

  /** For warnings that grow with the number of resources: a sample, and a count of the rest. */
  warnEach(messages: readonly string[]): void {
    const [sample, rest] = [messages.slice(0, SAMPLE), messages.length - SAMPLE];
    for (const message of sample) this.warn(message);
    if (rest > 0) this.warn(`${messages.length} in all, of which ${rest} are not listed, are like this: ${sample[0]}`);
  }

  sleep(ms: number): Promise<void> {
    return sleep(this.clock, ms, this.signal);
  }

  /** Settles as `work` does, or rejects as soon as the run ends. */
  within<T>(work: Promise<T>): Promise<T> {
    return raceAbort(work, this.signal);
  }

  /** Runs `work`, on which all of the run's deletions wait. Meanwhile its calls go before those of other runs. */
  async urgently<T>(work: () => Promise<T>): Promise<T> {
    this.urgent++;
    return this.within(work()).finally(() => this.urgent--);
  }

  /** `urgently`, but only once it has one of these turns, which `party` shares fairly with others. */
  async inTurn<T>(turns: Turns | undefined, party: string, work: () => Promise<T>): Promise<T> {
    if (!turns) return this.within(work());
    const end = await turns.take(party, this.signal);
    const cancel = this.clock.after(LONGEST_TURN_MS, end);
    try {
      return await this.urgently(work);
    } finally {
      cancel();
      end();
    }
  }

  /** Throws unless the run may still act. A transport calls it again after anything that delays a request. */
  assertActive(): void {
    try {
      this.options.beforeWrite?.();
    } catch (error) {
      this.controller.abort(new Failure("Cancelled", messageOf(error)));
    }
    this.signal.throwIfAborted();
  }

  /**
   * Sends one request, again while it is throttled or fails in passing. `send` throws `CloudError`, and must be safe
   * to repeat, since a lost reply looks like a lost request.
   */
  async call<T>(request: Call, send: Send<T>): Promise<T> {
    if (request.write && this.options.dryRun) throw new Error(`A dry run tried to send ${request.action}`);
    return this.attempts(request, send).finally(() => this.failing.delete(request));
  }

  private async attempts<T>(request: Call, send: Send<T>): Promise<T> {
    let spent = 0;
    for (let failures = 1; ; failures++) {
      const rank = Math.max(this.beganAt, this.clock.now() - SENIORITY_MS) - (this.urgent > 0 ? SENIORITY_MS : 0);
      await request.limit?.take(rank, this.clock, this.signal);
      try {
        return await this.attempt(request, send);
      } catch (error) {
        if (!isClass(error, "badCredentials", "throttled", "transient")) throw error;
        if (error.errorClass === "badCredentials") {
          if (!request.onRejected) throw new Failure("AuthenticationFailed", error.message);
          await request.onRejected(error);
        } else {
          const throttled = error.errorClass === "throttled";
          if (throttled) request.limit?.drain();
          spent += throttled ? THROTTLE_WEIGHT : error.code === "Timeout" ? TIMEOUT_WEIGHT : 1;
          if (spent >= (request.attempts ?? ATTEMPTS)) throw error;
          this.failing.set(request, error);
        }
        await this.sleep(Math.max(error.retryAfterMs, backoff(this.clock, failures, 100, 5000)));
      }
    }
  }

  private async attempt<T>(request: Call, send: Send<T>): Promise<T> {
    const { action, write, path, timeoutMs = REQUEST_TIMEOUT_MS } = request;
    if (write) this.assertActive();
    const tell = write ? this.note((journal) => journal.sending({ action, path, ...purposes.getStore() })) : undefined;
    this.signal.throwIfAborted();
    let requestID: string | undefined;
    const ended = (result: WriteResult): void => tell && this.note(() => tell({ ...result, requestID }));
    const controller = new AbortController();
    const abort = (): void => controller.abort(this.signal.reason);
    this.signal.addEventListener("abort", abort);
    const cancelTimeout = this.clock.after(timeoutMs, () =>
      controller.abort(new CloudError("transient", `${action} got no answer in ${timeoutMs / 1000}s`, "Timeout")),
    );
    const began = this.clock.now();
    try {
      const reply = await raceAbort(
        send(controller.signal, (id) => (requestID = id)),
        controller.signal,
      );
      ended({ result: "ok" });
      this.emit({ type: "call", action, write, result: "ok", ms: this.clock.now() - began });
      return reply;
    } catch (error) {
      const result = error instanceof CloudError ? error.errorClass : "fatal";
      ended({ result: error === controller.signal.reason ? "unknown" : result, error: messageOf(error) });
      this.signal.throwIfAborted();
      this.emit({ type: "call", action, write, result, ms: this.clock.now() - began });
      throw error;
    } finally {
      cancelTimeout();
      this.signal.removeEventListener("abort", abort);
    }
  }
}

function raceAbort<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
