import { backoff } from "./clock.js";
import { checkSkipKinds, discover, type Discovery, type Listed } from "./discovery.js";
import { Failure, messageOf, outcomeOf } from "./errors.js";
import type { Plan } from "./events.js";
import { buildGraph, type Graph, isDoomed, isOwned } from "./graph.js";
import { type HoldPolicy, markHolds } from "./holds.js";
import { checkKeepRules } from "./keep.js";
import { Ledger } from "./ledger.js";
import { type Kind, keyOf, type Platform, type Ref } from "./model.js";
import { Patience } from "./patience.js";
import { label, type Outcome, type Report, type ReportTarget, type Unchecked } from "./report.js";
import { Runtime, type RuntimeOptions } from "./runtime.js";
import { runRound } from "./scheduler.js";

/** A plan that waited longer than this for its approval is made again. */
const FRESH_MS = 2000;

export interface RunOptions extends RuntimeOptions, HoldPolicy {
  /** Refuses if the credentials belong to another account or project. */
  readonly expectAccount?: string;
  /** Sees the first plan before anything is changed, in a dry run too. Resolves to a reason to refuse, if any. */
  readonly approve?: (plan: Plan) => Promise<string | undefined>;
  /** Is awaited before each discovery but the first, so that a program with many runs can make them take turns. */
  readonly beforeRediscovery?: () => Promise<void>;
}

/**
 * Discovers, deletes what nothing uses, and discovers again until a fresh discovery finds nothing or nothing can
 * move. It never rejects: every end is a report.
 */
export async function run(
  target: ReportTarget,
  connect: (runtime: Runtime) => Promise<Platform>,
  options: RunOptions = {},
): Promise<Report> {
  const runtime = new Runtime(options);
  const state = new Run(runtime, options);
  let platform: Platform | undefined;
  let end: End;
  try {
    platform = await runtime.within(connect(runtime));
    end = await state.carryOut(platform);
  } catch (error) {
    end = { outcome: outcomeOf(error), note: messageOf(error) };
  } finally {
    await runtime.undoChanges();
    runtime.close();
    platform?.close?.();
  }
  return state.report(end, platform?.account ? { ...target, account: platform.account } : target);
}

interface End {
  readonly outcome: Outcome;
  readonly note?: string;
}

interface Look extends Discovery {
  readonly graph: Graph;
  readonly context: unknown;
  readonly plan: Plan;
  readonly beganAt: number;
}

class Run {
  private readonly ledger: Ledger;
  private readonly skipKinds: readonly string[];
  /** The kinds that the discovery under way still waits for. */
  private readonly listing = new Set<Kind>();
  private unchecked: Unchecked[] = [];
  private rounds = 0;
  private revealed = false;

  constructor(
    private readonly runtime: Runtime,
    private readonly options: RunOptions,
  ) {
    this.ledger = new Ledger(runtime);
    this.skipKinds = options.skipKinds ?? [];
  }

  async carryOut(platform: Platform): Promise<End> {
    const { runtime, ledger } = this;
    const { clock } = runtime;
    let look = await this.begin(platform);
    if (this.options.dryRun)
      return look.failed.length > 0 ? { outcome: "Incomplete" } : this.success(platform, "Planned");
    ledger.progressAt = clock.now();
    const patience = new Patience(runtime, ledger);
    for (let idleRounds = 0; ; look = await this.completed(platform, await this.look(platform))) {
      const doomed = [...look.graph.values()].filter(isDoomed);
      let work = doomed.filter((node) => node.kind.role !== "last");
      const hopeful = look.failed.length === 0 && look.plan.remaining.length === 0;
      if (work.length === 0) {
        if (!hopeful) return { outcome: "Incomplete" };
        const verified = look.beganAt >= ledger.machineEndedAt + platform.lagMs;
        if (verified && doomed.length === 0) return this.success(platform, "Completed");
        if (verified) work = doomed;
      }
      const note = patience.regrowth(work) ?? (idleRounds > 0 ? patience.standstill(work, hopeful) : undefined);
      if (note) return { outcome: "Incomplete", note };
      const deletedBefore = ledger.deleted.size;
      const { graph, context } = look;
      const machinesAreKnown = (): Promise<boolean> => this.machinesAreKnown(platform, graph);
      const end = await runRound({
        runtime,
        ledger,
        graph,
        context,
        work,
        skipKinds: this.skipKinds,
        machinesAreKnown,
      });
      if (end === "newMachines") continue;
      if (end === "deadlocked") {
        return { outcome: "Incomplete", note: "What is left waits for resources that use each other in a ring." };
      }
      idleRounds = work.length > 0 && ledger.deleted.size === deletedBefore ? idleRounds + 1 : 0;
      const lag = ledger.machineEndedAt + platform.lagMs - clock.now();
      // Each round is a whole discovery, so a long wait has fewer of them.
      const longest = Math.max(15_000, (clock.now() - ledger.progressAt) / 10);
      const pause = Math.max(lag, idleRounds > 0 ? backoff(clock, idleRounds, 500, longest) : 0);
      if (lag > 0) runtime.emit({ type: "settling", ms: pause });
      if (pause > 0) await runtime.sleep(Math.ceil(pause) + 1); // a timer may fire a fraction of a millisecond early
    }
  }

  /** The first discovery, with every check that may refuse the run. */
  private async begin(platform: Platform): Promise<Look> {
    const { runtime, options } = this;
    const { account, place } = platform;
    const names = platform.kinds.map((kind) => kind.name);
    checkSkipKinds(platform.kinds, this.skipKinds);
    if (options.expectAccount !== undefined && options.expectAccount !== account) {
      throw new Failure(
        "Refused",
        `Expected account ${options.expectAccount}, but this is ${place}. Nothing was changed.`,
      );
    }
    runtime.emit({ type: "connected", place, account });
    const look = await this.look(platform);
    for (const warning of checkKeepRules(options, names, look.found)) runtime.warn(warning);
    const owned = [...look.graph.values()].filter(isOwned).map((node) => node.entry);
    await platform.review?.(
      owned,
      look.failed.map(({ kind }) => kind.name),
    );
    const approved = await this.approved(platform, look);
    if (options.dryRun) return look;
    const full = await this.completed(platform, approved);
    // Nobody is asked about an empty plan, so its approval does not cover what was revealed.
    return look.plan.planned.length === 0 && full.plan.planned.length > 0 ? this.approved(platform, full) : full;
  }

  /** This discovery, or a new one if its approval took long. Throws if it is refused. */
  private async approved(platform: Platform, look: Look): Promise<Look> {
    const { runtime, options } = this;
    const askedAt = runtime.clock.now();
    const refusal = options.approve && (await runtime.within(options.approve(look.plan)));
    if (refusal) throw new Failure("Refused", refusal);
    return !options.dryRun && runtime.clock.now() - askedAt > FRESH_MS ? this.look(platform) : look;
  }

  /** This discovery, or a new one if the platform has more to reveal. */
  private async completed(platform: Platform, look: Look): Promise<Look> {
    if (!platform.reveal || this.revealed) return look;
    this.revealed = look.failed.length === 0;
    return (await this.runtime.within(platform.reveal(look.context))) ? this.look(platform) : look;
  }

  private kindsOf(platform: Platform): Kind[] {
    return platform.kinds.filter((kind) => !this.skipKinds.includes(kind.name));
  }

  private async look(platform: Platform): Promise<Look> {
    const { runtime, ledger, listing, options } = this;
    if (this.rounds > 0 && options.beforeRediscovery) await runtime.within(options.beforeRediscovery());
    const [round, beganAt, context] = [++this.rounds, runtime.clock.now(), platform.context()];
    runtime.emit({ type: "discovering", round });
    for (const kind of this.kindsOf(platform)) listing.add(kind);
    const { found, failed } = await runtime.within(discover([...listing], context, (kind) => listing.delete(kind)));
    const graph = buildGraph(found, [...ledger.deleted.keys()]);
    markHolds(graph, failed, options, ledger.refusals);
    ledger.adopt(graph, new Set(failed.map(({ kind }) => kind.name)));
    for (const { kind, resource } of found) {
      const ours = resource.claims.some((claim) => claim.by === "us");
      if (resource.state === "gone" && ours) ledger.machineEnded(keyOf({ kind: kind.name, id: resource.id }));
    }
    const backups = [...graph.values()].filter((node) => node.resource.backup && isOwned(node));
    if (!options.deleteBackups) {
      runtime.warnEach(
        backups.map(
          ({ entry }) => `${entry.kind} ${label(entry)} is a backup, and is kept. --delete-backups deletes it.`,
        ),
      );
    }
    this.unchecked = [
      ...failed.map(({ kind, reason }) => ({ kind: kind.name, reason })),
      ...this.skipKinds.map((kind) => ({ kind, reason: "skipped on request" })),
    ];
    const plan = ledger.plan(platform.account, this.unchecked);
    runtime.emit({ type: "discovered", round, plan, progress: ledger.progress, lingering: () => ledger.lingering() });
    return { found, failed, graph, context, plan, beganAt };
  }

  private async machinesAreKnown(platform: Platform, graph: Graph): Promise<boolean> {
    const machines = this.kindsOf(platform).filter((kind) => kind.role === "machine");
    const { found, failed } = await discover(machines, platform.context());
    const knownAsOurs = (ref: Ref): boolean => {
      const node = graph.get(keyOf(ref));
      return node !== undefined && isOwned(node);
    };
    const isNew = ({ kind, resource: { id, state, claims } }: Listed): boolean =>
      !state && claims.some((claim) => claim.by === "us") && !knownAsOurs({ kind: kind.name, id });
    return failed.length === 0 && !found.some(isNew);
  }

  private success(platform: Platform, outcome: "Planned" | "Completed"): End {
    const { planned, kept, progress } = this.ledger;
    if (planned.size + kept.size + progress.total > 0) return { outcome };
    const note = `Nothing of this cluster was found in ${platform.place}.`;
    this.runtime.warn(`${note} If it should be there, check the credentials and the location.`);
    return { outcome: "NothingFound", note };
  }

  report({ outcome, note }: End, target: ReportTarget): Report {
    const { ledger } = this;
    const untouched = this.options.dryRun || outcome === "Refused";
    const remaining = ledger.remaining((node) => !untouched || !isDoomed(node));
    const left = new Set(remaining.map(keyOf));
    const pending = outcome === "Incomplete" || outcome === "Cancelled" ? [...this.listing] : [];
    const unchecked = [
      ...this.unchecked.filter(({ kind }) => !pending.some(({ name }) => name === kind)),
      ...pending.map(({ name }) => ({ kind: name, reason: "its listing had not finished" })),
    ];
    const lists = {
      planned: [...ledger.planned.values()],
      deleted: [...ledger.deleted.values()].filter((entry) => !left.has(keyOf(entry))),
      kept: [...ledger.kept.values()],
      remaining,
      related: [...ledger.related.values()],
      unchecked,
      warnings: [...this.runtime.warnings],
    };
    const counted = outcome === "Completed" || outcome === "Planned" || (this.rounds > 0 && outcome === "Incomplete");
    const message = [note, counted || lists.deleted.length > 0 ? summarize(lists, untouched) : undefined];
    return { outcome, message: message.filter(Boolean).join(" "), target, ...lists };
  }
}

function summarize(lists: Omit<Report, "outcome" | "message" | "target">, planOnly: boolean): string {
  const { planned, deleted, kept, remaining, related, unchecked } = lists;
  const resources = (count: number): string => `${count} resource${count === 1 ? "" : "s"}`;
  const share = remaining.length > 0 ? `${deleted.length} of ` : "";
  const counts = [
    planOnly
      ? `${resources(planned.length)} would be deleted`
      : `${share}${resources(deleted.length + remaining.length)} deleted`,
    remaining.length > 0 && `${remaining.length} ${planOnly ? "would be left" : "left"}`,
    kept.length > 0 && `${kept.length} kept`,
    related.length > 0 && `${related.length} related left as found`,
    unchecked.length > 0 && `${unchecked.length} kind${unchecked.length === 1 ? "" : "s"} unchecked`,
  ];
  const [gap] = unchecked;
  const [first] = remaining;
  const causes = [first && ` ${first.kind} ${label(first)}: ${first.reason}.`, gap && ` ${gap.kind}: ${gap.reason}.`];
  return `${counts.filter(Boolean).join(", ")}.${causes.filter(Boolean).join("")}`;
}
