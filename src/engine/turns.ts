import { type Clock, systemClock } from "./clock.js";

interface Party {
  /** What ends each of its turns, the oldest first. */
  readonly turns: Set<() => void>;
  readonly waiters: Set<Waiter>;
  servedAt: number;
}

interface Waiter {
  readonly dueAt: number;
  enter(): void;
}

/**
 * Lets a fixed number of tasks run at once, and shares the turns fairly among the parties that ask. A free turn goes
 * to the party that has the fewest, and of those to the one that has waited longest since its last.
 */
export class Turns {
  active = 0;
  /** How many tasks wait. */
  depth = 0;
  private readonly parties = new Map<string, Party>();

  constructor(
    private readonly size: number,
    private readonly clock: Clock = systemClock,
    /** The most that one party may have. */
    private readonly share = size,
  ) {}

  private get full(): boolean {
    return this.active >= this.size;
  }

  /** Whether this party would have to wait. */
  isFullFor(name: string): boolean {
    return this.full || (this.parties.get(name)?.turns.size ?? 0) >= this.share;
  }

  /** Whether a turn of this party keeps a task waiting: one of its own, or of a party that has no more turns. */
  isInTheWay(name: string): boolean {
    const own = this.parties.get(name);
    const rivals = this.full ? [...this.parties.values()] : [own];
    return rivals.some((party) => own && party && party.waiters.size > 0 && party.turns.size <= own.turns.size);
  }

  /**
   * Resolves to the function that ends the turn, which may be called more than once. An abort gives up the place in
   * the queue. In that queue the task counts as having come `lateMs` later.
   */
  take(name: string, signal: AbortSignal, lateMs = 0): Promise<() => void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const party: Party = this.parties.get(name) ?? { turns: new Set(), waiters: new Set(), servedAt: -Infinity };
      const leave = (): void => {
        this.depth--;
        party.waiters.delete(waiter);
        signal.removeEventListener("abort", abort);
      };
      const tidy = (): void => {
        if (party.turns.size + party.waiters.size === 0) this.parties.delete(name);
      };
      const abort = (): void => {
        leave();
        tidy();
        reject(signal.reason);
      };
      const end = (): void => {
        if (!party.turns.delete(end)) return;
        this.active--;
        tidy();
        this.next()?.enter();
      };
      const waiter: Waiter = {
        dueAt: this.clock.now() + lateMs,
        enter: () => {
          leave();
          this.active++;
          party.turns.add(end);
          party.servedAt = this.clock.now();
          resolve(end);
        },
      };
      this.depth++;
      party.waiters.add(waiter);
      this.parties.set(name, party);
      signal.addEventListener("abort", abort);
      if (!this.isFullFor(name)) waiter.enter();
    });
  }

  /**
   * Like `take`, for turns that may be long: a party that has none does not wait for one that has several. The
   * oldest of those is ended for it, and that task goes on uncounted.
   */
  claim(name: string, signal: AbortSignal, lateMs = 0): Promise<() => void> {
    const turn = this.take(name, signal, lateMs);
    if (this.parties.get(name)?.turns.size !== 0) return turn;
    const richest = [...this.parties.values()].reduce((a, b) => (b.turns.size > a.turns.size ? b : a));
    if (richest.turns.size > 1) richest.turns.values().next().value?.();
    return turn;
  }

  private next(): Waiter | undefined {
    let best: { waiter: Waiter; turns: number; since: number } | undefined;
    for (const { turns, waiters, servedAt } of this.parties.values()) {
      if (turns.size >= this.share || (best && turns.size > best.turns)) continue;
      let waiter: Waiter | undefined;
      for (const one of waiters) if (!waiter || one.dueAt < waiter.dueAt) waiter = one;
      if (!waiter) continue;
      const since = Math.max(waiter.dueAt, servedAt);
      if (!best || turns.size < best.turns || since < best.since) best = { waiter, turns: turns.size, since };
    }
    return best?.waiter;
  }
}
