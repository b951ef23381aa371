/** Shares the operator among attempts: few are at work at once, and one that only waits costs the others nothing. */
import { type Clock, systemClock } from "../../engine/clock.js";
import type { RunEvent } from "../../engine/events.js";
import { Turns } from "../../engine/turns.js";

/** An attempt that has changed nothing for this long after a discovery is waiting. */
const IDLE_MS = 1000;
/** So is one whose discovery takes this long, for its endpoint is slow or its account's rate is spent. */
const LONGEST_TURN_MS = 30_000;
/** A patient attempt lets the others go first for this long, and one that is getting on goes this far ahead. */
const PRECEDENCE_MS = 60_000;
/** Waiting still costs memory, so there is a limit to the attempts in the process. */
const ROOM_PER_TURN = 5;
const LEAST_ROOM = 50;
/** No namespace gets more of it. */
const SHARE_OF_ROOM = 0.8;
/** At either limit, an attempt that has changed nothing for this long makes room. */
const STUCK_MS = 300_000;

export const CROWDED_OUT = `Nothing more has gone in ${STUCK_MS / 60_000} minutes, so the attempt made room for other requests.`;

/** What all attempts share. */
export class Capacity {
  readonly turns: Turns;
  readonly room: Turns;
  /** The attempts that have begun, and not ended. */
  underWay = 0;

  constructor(
    concurrency: number,
    readonly clock: Clock = systemClock,
  ) {
    this.turns = new Turns(concurrency, clock);
    const room = Math.max(LEAST_ROOM, concurrency * ROOM_PER_TURN);
    this.room = new Turns(room, clock, room * SHARE_OF_ROOM);
  }

  get queued(): number {
    return this.turns.depth + this.room.depth;
  }
}

/** One attempt's use of the capacity. Namespaces take turns. */
export class Pace {
  private readonly ended = new AbortController();
  private leaveRoom?: () => void;
  private endTurn?: () => void;
  private cancelIdle?: () => void;
  private begun = false;
  /** When it last changed something, or else ended its first discovery. */
  private progressAt?: number;
  private gettingOn = false;

  constructor(
    private readonly capacity: Capacity,
    private readonly namespace: string,
    /** Whether no other attempt could follow this one. */
    private readonly isLast: () => boolean,
  ) {}

  get mustQueue(): boolean {
    const { turns, room } = this.capacity;
    return turns.isFullFor(this.namespace) || room.isFullFor(this.namespace);
  }

  /** Whether it should end, so that a request which is queued can begin. */
  get crowdedOut(): boolean {
    const { room, clock } = this.capacity;
    return clock.now() - (this.progressAt ?? Infinity) > STUCK_MS && !this.isLast() && room.isInTheWay(this.namespace);
  }

  /** Resolves when the attempt may begin. Whatever comes of it, call `end`. */
  async begin(patient: boolean, signal: AbortSignal): Promise<void> {
    const { capacity } = this;
    const lateMs = patient ? PRECEDENCE_MS : 0;
    this.leaveRoom = await capacity.room.take(this.namespace, signal, lateMs);
    await this.take(lateMs, signal);
    this.begun = true;
    capacity.underWay++;
  }

  /** Each further discovery needs a turn of its own. Polls and deletions need none. */
  async lookAgain(): Promise<void> {
    this.rest();
    await this.take(this.gettingOn ? -PRECEDENCE_MS : 0, this.ended.signal);
    this.gettingOn = false;
  }

  see(event: RunEvent): void {
    const { clock } = this.capacity;
    const changed = event.type === "call" && event.write && event.result === "ok";
    if (event.type === "deleted") this.gettingOn = true;
    if (event.type === "deleted" || changed) this.progressAt = clock.now();
    if (event.type === "discovered") this.progressAt ??= clock.now();
    if (event.type !== "discovered" && !(changed && this.cancelIdle)) return;
    this.cancelIdle?.();
    this.cancelIdle = clock.after(IDLE_MS, () => this.rest());
  }

  end(): void {
    this.ended.abort();
    this.rest();
    this.leaveRoom?.();
    if (this.begun) this.capacity.underWay--;
  }

  private async take(lateMs: number, signal: AbortSignal): Promise<void> {
    const { turns, clock } = this.capacity;
    const end = await turns.claim(this.namespace, signal, lateMs);
    const cancel = clock.after(LONGEST_TURN_MS, end);
    this.endTurn = () => {
      cancel();
      end();
    };
    if (this.ended.signal.aborted) this.rest();
  }

  private rest(): void {
    this.cancelIdle?.();
    this.cancelIdle = undefined;
    this.endTurn?.();
  }
}
