import type { Clock } from "./clock.js";

interface Caller {
  readonly rank: number;
  admit(): void;
}

/** A token bucket that serves its callers by rank, and equals in the order they ask. Share one among all runs on an account. */
export class RateLimit {
  private tokens: number;
  private countedAt: number | undefined;
  /** The next to be served is first. */
  private readonly callers: Caller[] = [];
  private cancelTimer?: () => void;

  constructor(
    private readonly burst: number,
    private readonly perSecond: number,
  ) {
    this.tokens = burst;
  }

  /** Resolves when the caller has a token. The lowest `rank` goes first. Rejects with the reason of `signal`. */
  take(rank: number, clock: Clock, signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const abort = (): void => {
        this.callers.splice(this.callers.indexOf(caller), 1);
        this.serve(clock);
        reject(signal.reason);
      };
      const admit = (): void => {
        signal.removeEventListener("abort", abort);
        resolve();
      };
      const caller = { rank, admit };
      signal.addEventListener("abort", abort);
      this.callers.splice(this.callers.findLastIndex((other) => other.rank <= rank) + 1, 0, caller);
      this.serve(clock);
    });
  }

  /** The cloud has throttled a call, so somebody else has spent the burst. */
  drain(): void {
    this.tokens = 0;
  }

  private serve(clock: Clock): void {
    const now = clock.now();
    const earned = ((now - (this.countedAt ?? now)) * this.perSecond) / 1000;
    this.tokens = Math.min(this.burst, this.tokens + earned);
    this.countedAt = now;
    for (; this.tokens >= 1 && this.callers.length > 0; this.tokens--) this.callers.shift()?.admit();
    this.cancelTimer?.();
    if (this.callers.length === 0) return;
    // Rounded up, since a clock may not move for the sliver of a token that rounding errors leave.
    this.cancelTimer = clock.after(Math.ceil(((1 - this.tokens) * 1000) / this.perSecond), () => this.serve(clock));
  }
}
