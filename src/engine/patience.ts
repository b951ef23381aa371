/** When a run stops trying: after refusals that nothing explains, and when the cluster keeps growing back. */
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

  constructor(
    private readonly runtime: Runtime,
    private readonly ledger: Ledger,
  ) {}

  /** Sees the work of each round, and says why to stop if new work never ceases to appear. */
  regrowth(work: readonly Node[]): string | undefined {
    const fresh = work.filter(({ key }) => !this.seen.has(key));
    for (const { key } of fresh) this.seen.add(key);
    if (fresh.length === 0 || this.growths++ < MOST_REGROWTHS) return undefined;
    const sample = `${fresh[0]?.kind.name} ${labelFirst(fresh.map(({ entry }) => entry))}`;
    return `Something keeps creating resources of this cluster, most lately ${sample}. Stop whatever manages it, then run again.`;
  }

  /**
   * After a round that deleted nothing: says why to stop, or else announces what is waited for. A run that cannot
   * succeed anyway is not `hopeful`, and spends no kind's longer patience.
   */
  standstill(work: readonly Node[], hopeful: boolean): string | undefined {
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
