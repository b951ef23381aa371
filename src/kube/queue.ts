import { backoff, type Clock, systemClock } from "../engine/clock.js";

export interface QueueOptions {
  /** Brings one key up to date. It may return the milliseconds after which to come back; a throw means back off. */
  readonly work: (key: string) => Promise<number | undefined | void>;
  readonly onError: (key: string, error: unknown) => void;
  /** Nothing starts once it has aborted. */
  readonly signal: AbortSignal;
  /** Default 1. */
  readonly concurrency?: number;
  /** The wait after a first failure, and the longest. Defaults: 250 ms and one minute. */
  readonly backoffMs?: readonly [first: number, cap: number];
  readonly clock?: Clock;
}

/** Works on keys in the order they came, never on one key twice at once. A key added during its work runs again. */
export class WorkQueue {
  private readonly clock: Clock;
  private readonly waiting = new Set<string>();
  private readonly running = new Set<string>();
  private readonly delayed = new Map<string, { readonly at: number; readonly cancel: () => void }>();
  private readonly failures = new Map<string, number>();

  constructor(private readonly options: QueueOptions) {
    this.clock = options.clock ?? systemClock;
    options.signal.addEventListener("abort", () => {
      for (const { cancel } of this.delayed.values()) cancel();
      this.waiting.clear();
    });
  }

  /** Of several additions of one key, the soonest counts. */
  add(key: string, delayMs = 0): void {
    if (this.options.signal.aborted || this.waiting.has(key)) return;
    const at = this.clock.now() + delayMs;
    const earlier = this.delayed.get(key);
    if (delayMs > 0 && earlier && earlier.at <= at) return;
    earlier?.cancel();
    this.delayed.delete(key);
    if (delayMs > 0) {
      this.delayed.set(key, { at, cancel: this.clock.after(delayMs, () => this.add(key)) });
      return;
    }
    this.waiting.add(key);
    queueMicrotask(() => this.dispatch());
  }

  private dispatch(): void {
    for (const key of this.waiting) {
      if (this.running.size >= (this.options.concurrency ?? 1)) return;
      if (this.running.has(key)) continue;
      this.waiting.delete(key);
      this.running.add(key);
      void this.process(key).finally(() => {
        this.running.delete(key);
        this.dispatch();
      });
    }
  }

  private async process(key: string): Promise<void> {
    const { work, onError, signal, backoffMs: [first, cap] = [250, 60_000] } = this.options;
    try {
      const delayMs = await work(key);
      this.failures.delete(key);
      if (typeof delayMs === "number") this.add(key, delayMs);
    } catch (error) {
      if (signal.aborted) return;
      const failures = (this.failures.get(key) ?? 0) + 1;
      this.failures.set(key, failures);
      onError(key, error);
      this.add(key, backoff(this.clock, failures, first, cap));
    }
  }
}
