import { DEFAULT_TIMEOUT_MS } from "../../engine/duration.js";
import { cancelled, clauseOf, Failure, messageOf, type Naming, outcomeOf } from "../../engine/errors.js";
import { partition } from "../../engine/lists.js";
import { keyOf } from "../../engine/model.js";
import { inParallel } from "../../engine/parallel.js";
import { type Outcome, skipped } from "../../engine/report.js";
import { Runtime } from "../../engine/runtime.js";
import { sumUsage, usageOf } from "../../engine/usage.js";
import type { Site } from "../../platforms/shared/targets.js";
import { recordFile } from "../audit/file.js";
import { RunRecord } from "../audit/record.js";
import { checkOptions } from "../check-options.js";
import { type Estimator, estimatorFor } from "../cost/index.js";
import { deniedAccounts } from "../denied-accounts.js";
import { SWEEP_OPTIONS, type SweepOptions } from "../options.js";
import type { SavedPlan } from "../plan/format.js";
import { entrancesOf } from "../scan/entrances.js";
import type { Gap } from "../scan/report.js";
import { type Entrance, Search } from "../scan/search.js";
import {
  type Choice,
  type Criteria,
  checkCriteria,
  choose,
  clusterOf,
  type Due,
  excessOf,
  intentOf,
} from "./choose.js";
import { markCluster } from "./grace.js";
import { emptySweep, type SweepReport, type SweptCluster, summaryOf } from "./report.js";
import { guardedRun, isAdmitted, type Verdict } from "./run.js";

/** More would only wait for the account's rate limits. */
const CLUSTERS_AT_ONCE = 25;

type Options = SweepOptions & Criteria;

/** Destroys the clusters that match and are old enough, but for those that it spares. It never rejects. */
export async function sweep(site: Site, asked: SweepOptions): Promise<SweepReport> {
  let run: Sweep;
  let entrances: Entrance[];
  try {
    const options: SweepOptions & Naming = checkOptions(asked, SWEEP_OPTIONS, ["signal", "onEvent", "approve"]);
    entrances = entrancesOf(site, options);
    checkCriteria(options, entrances);
    const estimate = await estimatorFor(site, options);
    recordFile(options)?.close?.();
    run = new Sweep({ ...options, denyAccounts: deniedAccounts(options.denyAccounts) }, estimate);
  } catch (error) {
    return emptySweep({ outcome: asked?.signal?.aborted ? "Cancelled" : "InvalidInput", message: messageOf(error) });
  }
  return run.carryOut(entrances);
}

/** One cluster in one region, and how it stands. */
interface Item {
  readonly choice: Choice;
  shown: SweptCluster;
  /** What was approved. */
  plan?: SavedPlan;
  gap?: Gap;
}

class Sweep {
  private readonly runtime: Runtime;
  private readonly search: Search;
  private readonly deadline: number;
  private items: Item[] = [];

  constructor(
    private readonly options: Options,
    private readonly estimate?: Estimator,
  ) {
    const { signal, timeoutMs = DEFAULT_TIMEOUT_MS, onEvent, optionName } = options;
    this.runtime = new Runtime({ signal, timeoutMs, onEvent, optionName, dryRun: true });
    this.search = new Search(this.runtime, options);
    this.deadline = this.runtime.clock.now() + timeoutMs;
  }

  async carryOut(entrances: readonly Entrance[]): Promise<SweepReport> {
    const { runtime, options } = this;
    try {
      await this.find(entrances);
      const excess = excessOf(
        this.items.map(({ choice }) => choice),
        options,
      );
      if (excess) throw new Failure("Refused", excess);
      if (options.dryRun || options.approve) await this.each((parts) => this.plan(parts));
      const due = this.items.some(({ shown }) => shown.decision === "planned");
      const refusal = due && options.approve && (await runtime.within(options.approve(this.conclusion(true))));
      if (refusal) throw new Failure("Refused", refusal);
      if (!options.dryRun) await this.each((parts) => this.act(parts));
      return this.conclusion(options.dryRun ?? false);
    } catch (error) {
      return this.report(outcomeOf(error), messageOf(error));
    } finally {
      runtime.close();
    }
  }

  private async find(entrances: readonly Entrance[]): Promise<void> {
    const { runtime, search, options } = this;
    await search.carryOut(entrances);
    const { choices, warnings } = choose(search, options);
    for (const warning of warnings) runtime.warn(warning);
    const bills = choices.map(({ remains: { site, entrance }, own, action }) => ({
      usage: sumUsage(own.filter(({ kept }) => action === "spare" || !kept).flatMap(usageOf)),
      site,
      access: entrance.access,
    }));
    const costs = await this.estimate?.(bills);
    this.items = choices.map((choice, index) => {
      const { infraID, place, region } = choice.remains;
      const shown: SweptCluster = {
        infraID,
        account: place.account ?? null,
        region,
        ...intentOf(choice),
        usage: bills[index]?.usage ?? [],
        ...(costs && { cost: costs[index] }),
        report: null,
      };
      return { choice, shown };
    });
  }

  /** Accounts go side by side, and so do the clusters of each. `work` gets one cluster's regions, the main one first. */
  private async each(work: (parts: readonly Item[]) => Promise<void>): Promise<void> {
    const accounts = partition(this.items, ({ choice }) => choice.remains.account);
    const clustersIn = (items: readonly Item[]): Item[][] => partition(items, ({ choice }) => clusterOf(choice));
    await Promise.all(accounts.map((items) => inParallel(clustersIn(items), work, CLUSTERS_AT_ONCE)));
  }

  /** Those that are still to be done, each at its turn. */
  private *due(parts: readonly Item[]): Generator<[Item, Due]> {
    for (const item of parts) {
      if (item.choice.action !== "spare" && item.shown.decision === "planned" && !this.runtime.signal.aborted)
        yield [item, item.choice];
    }
  }

  private async plan(parts: readonly Item[]): Promise<void> {
    for (const [item, choice] of this.due(parts))
      if (choice.action === "destroy") settle(parts, item, await this.destroy(item, choice, true));
  }

  private async act(parts: readonly Item[]): Promise<void> {
    const { options } = this;
    // A run sees one region, and a tag in any of them spares the cluster.
    for (const [item, choice] of [...this.due(parts)].slice(1)) {
      const again = await guardedRun(choice, options, { ...this.limits(), dryRun: true });
      if (!isAdmitted(again)) settle(parts, item, again);
    }
    for (const [item, choice] of this.due(parts))
      settle(parts, item, await (choice.action === "mark" ? this.mark(choice) : this.destroy(item, choice, false)));
  }

  private async mark(choice: Due): Promise<Verdict> {
    const { options } = this;
    const approval = options.approve ? "answer" : "none";
    return markCluster(choice, options, this.limits(), () => {
      const sink = recordFile(options);
      return sink && new RunRecord(sink, { command: "sweep", target: choice.target, options, approval });
    });
  }

  private async destroy(item: Item, choice: Due, dryRun: boolean): Promise<Verdict> {
    const { options } = this;
    const { record, reason } = options;
    return guardedRun(
      choice,
      options,
      {
        ...this.limits(),
        dryRun,
        onEvent: (event) => options.onEvent?.(event, choice.remains.infraID),
        ...(dryRun === Boolean(options.dryRun) && { record, reason }),
      },
      { plan: item.plan, onPlan: (plan) => (item.plan = plan) },
    );
  }

  private gaps(): Gap[] {
    return [...this.search.allGaps(), ...this.items.flatMap(({ gap }) => gap ?? [])];
  }

  private limits(): { signal?: AbortSignal; timeoutMs: number } {
    const timeoutMs = Math.max(1, Math.round(this.deadline - this.runtime.clock.now()));
    return { signal: this.options.signal, timeoutMs };
  }

  private conclusion(planOnly: boolean): SweepReport {
    const { search, runtime, options } = this;
    const clusters = this.items.map(({ shown }) => shown);
    const summary = summaryOf(clusters, search.where());
    if (options.signal?.aborted) return this.report("Cancelled", `${cancelled().message} ${summary}`);
    const failed = clusters.find(({ decision }) => decision === "failed");
    const [gap] = this.gaps();
    const fault =
      (runtime.signal.aborted && messageOf(runtime.signal.reason)) ||
      (failed && `${failed.infraID}: ${clauseOf(failed.reason)}.`) ||
      (gap && `There may be more. ${gap.account ?? gap.kind}: ${clauseOf(gap.reason)}.`);
    if (fault) return this.report("Incomplete", `${summary} ${fault}`);
    return this.report(clusters.length === 0 ? "NothingFound" : planOnly ? "Planned" : "Completed", summary);
  }

  private report(outcome: Outcome, message: string): SweepReport {
    const unchecked = [...this.gaps(), ...skipped(this.options.skipKinds)];
    return {
      outcome,
      message,
      clusters: this.items.map(({ shown }) => shown),
      unchecked,
      warnings: [...this.runtime.warnings],
    };
  }
}

/** Notes the verdict on one region of a cluster, and what follows from it for the others. */
function settle(parts: readonly Item[], item: Item, { gap, objection, ...verdict }: Verdict): void {
  Object.assign(item, { gap, shown: { ...item.shown, ...verdict } });
  const { decision, report } = verdict;
  const taken = new Set((decision === "planned" ? report?.planned : report?.deleted)?.map(keyOf));
  for (const other of parts.filter((one) => one !== item)) {
    const { shown, choice } = other;
    if (objection && shown.decision === "planned") other.shown = { ...shown, decision, reason: verdict.reason };
    // A run finds a bucket of its cluster in any region.
    if (choice.action === "spare" && choice.own.length > 0 && choice.own.every(({ key }) => taken.has(key)))
      other.shown = { ...shown, decision, reason: `it goes with the cluster in ${item.shown.region}` };
  }
}
