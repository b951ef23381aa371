/** A token bucket that serves callers in the order they ask. Share one among all runs on an account. */
export class RateLimit {
  private tokens: number;
  private countedAt: number | undefined;

  constructor(
    private readonly burst: number,
    private readonly perSecond: number,
  ) {
    this.tokens = burst;
  }

  /** Takes a token, and says how many milliseconds to wait before using it. */
  reserve(now: number): number {
    const earned = ((now - (this.countedAt ?? now)) * this.perSecond) / 1000;
    this.tokens = Math.min(this.burst, this.tokens + earned) - 1;
    this.countedAt = now;
    return Math.max(0, (-this.tokens * 1000) / this.perSecond);
  }

  /** The cloud has throttled a call, so somebody else has spent the burst. */
  drain(): void {
    this.tokens = Math.min(0, this.tokens);
  }
}
