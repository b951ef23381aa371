/** How long a run waits between rounds, and when it stops trying: after refusals that nothing explains, or regrowth. */
import { backoff } from "./clock.js";
import type { Node } from "./graph.js";
import type { Ledger } from "./ledger.js";
import { labelFirst } from "./report.js";
import type { Runtime } from "./runtime.js";

/** How long refusals are retried after the last progress, unless the kind asks for more. */
const PATIENCE_MS = 120_000;
/** A dying cluster makes a few things more. One that does so in this many discoveries is being kept alive. */
const MOST_REGROWTHS = 20;

const minutes = (ms: number): string => `${Math.round(ms / 60_000)} minutes`;

export class Patience {
  private readonly seen = new Set<string>();
  private readonly announced = new Set<string>();
  private growths = 0;
  private deletedBefore = 0;
  /** How many rounds in a row have deleted nothing. */
  private idleRounds = 0;

  constructor(
    private readonly runtime: Runtime,
    private readonly ledger: Ledger,
  ) {}

  /** Call it before each round. A run that cannot succeed anyway is not `hopeful`, and spends no kind's longer patience. */
  reasonToStop(work: readonly Node[], hopeful: boolean): string | undefined {
    this.deletedBefore = this.ledger.deleted.size;
    return this.regrowth(work) ?? (this.idleRounds > 0 ? this.standstill(work, hopeful) : undefined);
  }

  /** Waits until another discovery is worth making. */
  async pause(afterRound: boolean, lagMs: number): Promise<void> {
    const { runtime, ledger } = this;
    const { clock } = runtime;
    this.idleRounds = afterRound && ledger.deleted.size === this.deletedBefore ? this.idleRounds + 1 : 0;
    const lag = ledger.machineEndedAt + lagMs - clock.now();
    // Each round is a whole discovery, so a long wait has fewer of them.
    const longest = Math.max(15_000, (clock.now() - ledger.progressAt) / 10);
    const ms = Math.max(lag, this.idleRounds > 0 ? backoff(clock, this.idleRounds, 500, longest) : 0);
    if (lag > 0) runtime.emit({ type: "settling", ms });
    if (ms > 0) await runtime.sleep(Math.ceil(ms) + 1); // a timer may fire a fraction of a millisecond early
  }

  private regrowth(work: readonly Node[]): string | undefined {
    const fresh = work.filter(({ key }) => !this.seen.has(key));
    for (const { key } of fresh) this.seen.add(key);
    if (fresh.length === 0 || this.growths++ < MOST_REGROWTHS) return undefined;
    const sample = `${fresh[0]?.kind.name} ${labelFirst(fresh.map(({ entry }) => entry))}`;
    return `Something keeps creating resources of this cluster, most lately ${sample}. Stop whatever manages it, then run again.`;
  }

  /** Says why to stop, or else announces what is waited for. */
  private standstill(work: readonly Node[], hopeful: boolean): string | undefined {
    const { runtime, ledger } = this;
    const refused = work.filter(({ key }) => ledger.inUse.has(key));
    const limit = refused.reduce((most, { kind }) => Math.max(most, (hopeful && kind.patienceMs) || 0), PATIENCE_MS);
    if (runtime.clock.now() - ledger.progressAt > limit) return `Nothing more has gone in ${minutes(limit)}.`;
    for (const { key, entry } of refused.filter((node) => !this.announced.has(node.key))) {
      this.announced.add(key);
      const status = `${ledger.inUse.get(key)}. No user of it is listed; trying for up to ${minutes(limit)}`;
      runtime.emit({ type: "waiting", resource: entry, status });
    }
    return undefined;
  }
}
