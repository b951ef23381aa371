import { Admission, type AdmissionOptions, type Controls, type Snapshot } from "./admission.js";
import { checkSkipKinds, type Discovery, discover, keyOfListed, type Listed } from "./discovery.js";
import { messageOf, type Naming, outcomeOf } from "./errors.js";
import { buildGraph, type Graph, isDoomed, isOwned } from "./graph.js";
import { markHolds, type Verdicts } from "./holds.js";
import type { Journal } from "./journal.js";
import type { KeepMarked } from "./keep.js";
import { Ledger } from "./ledger.js";
import { type AccountPolicy, checkAccount } from "./locks.js";
import { KeptMarks } from "./marks.js";
import { type ConnectedPlatform, categoryOf, type Kind, keyOf } from "./model.js";
import { Patience } from "./patience.js";
import { mustStop, Power } from "./power.js";
import {
  describe,
  type Outcome,
  type Report,
  type ReportTarget,
  skipped,
  summarize,
  type Unchecked,
} from "./report.js";
import { Runtime, type RuntimeOptions } from "./runtime.js";
import { runRound } from "./scheduler.js";
import { nextStep } from "./step.js";

const RING = "What is left waits for resources that use each other in a ring.";

export interface RunOptions extends RuntimeOptions, AdmissionOptions, AccountPolicy {
  /** Is awaited before each discovery but the first, so that a program with many runs can make them take turns. */
  readonly beforeRediscovery?: () => Promise<void>;
}

/** What an operation may give a run besides its user's options. */
export interface RunControls extends Controls {
  readonly journal?: Journal;
  /** Whose run it is, where several share an account. */
  readonly tenant?: string;
}

/**
 * Discovers, deletes what nothing uses, and discovers again until a fresh discovery finds nothing or nothing can
 * move. It never rejects: every end is a report.
 */
export async function run(
  target: ReportTarget,
  connect: (runtime: Runtime) => Promise<ConnectedPlatform>,
  options: RunOptions & RunControls = {},
): Promise<Report> {
  const runtime = new Runtime(options, options.journal);
  const state = new Run(runtime, options);
  let platform: ConnectedPlatform | undefined;
  let end: End;
  try {
    platform = await runtime.within(connect(runtime));
    end = await state.carryOut(platform);
  } catch (error) {
    end = { outcome: outcomeOf(error), note: messageOf(error) };
  } finally {
    await runtime.undoChanges();
    runtime.close();
    await platform?.close?.();
  }
  return state.report(end, platform?.account ? { ...target, account: platform.account } : target);
}

interface End {
  readonly outcome: Outcome;
  readonly note?: string;
}

const isClaimed = ({ resource }: Listed): boolean => resource.claims.some((claim) => claim.by === "us");

class Run {
  private readonly ledger: Ledger;
  private readonly policy: RunOptions & Controls & Naming & KeepMarked;
  private readonly skipKinds: readonly string[];
  /** The kinds that the discovery under way still waits for. */
  private readonly listing = new Set<Kind>();
  private unchecked: Unchecked[] = [];
  private admission?: Admission;
  private begun = false;
  private rounds = 0;
  private listingsAreFresh = false;

  constructor(
    private readonly runtime: Runtime,
    private readonly options: RunOptions & RunControls,
  ) {
    this.ledger = new Ledger(runtime);
    this.policy = { ...options, optionName: runtime.optionName, keepMarked: options.sweep !== undefined };
    this.skipKinds = options.skipKinds ?? [];
  }

  async carryOut(platform: ConnectedPlatform): Promise<End> {
    const { runtime, ledger, skipKinds } = this;
    let snapshot = await this.begin(platform);
    if (this.options.dryRun) return this.end(platform, snapshot.failed.length > 0 ? "Incomplete" : "Planned");
    ledger.progressAt = runtime.clock.now();
    const { marksKept, keep = [] } = this.options;
    const marks = marksKept && (keep.length > 0 || this.admission?.approval) ? new KeptMarks(runtime) : undefined;
    const patience = new Patience(runtime, ledger);
    const power = new Power(runtime, ledger);
    for (; ; snapshot = await this.refreshed(platform, await this.look(platform))) {
      const { graph, context, failed, plan, beganAt } = snapshot;
      await this.options.retention?.tag(runtime, snapshot, true);
      const lock = this.admission?.lock(snapshot);
      if (lock) return { outcome: "Incomplete", note: lock };
      await marks?.write(snapshot);
      const hopeful = failed.length === 0 && plan.remaining.length === 0;
      const settled = beganAt >= ledger.machineEndedAt + platform.lagMs;
      const step = nextStep({ nodes: [...graph.values()], hopeful, settled });
      if (step.next === "end") return this.end(platform, step.outcome);
      if (step.next === "delete") {
        const { work } = step;
        const note = patience.reasonToStop(work, hopeful);
        if (note) return { outcome: "Incomplete", note };
        const running = work.filter(mustStop);
        if (running.length > 0) {
          if (await power.off(running, context)) continue;
        } else {
          const machinesAreKnown = (): Promise<boolean> => this.machinesAreKnown(platform, graph);
          const end = await runRound({ runtime, ledger, graph, context, work, skipKinds, machinesAreKnown });
          if (end === "newMachines") continue;
          if (end === "deadlocked") return { outcome: "Incomplete", note: RING };
        }
      }
      await patience.pause(step.next === "delete", platform.lagMs);
    }
  }

  /** The first discovery, with every check that may refuse the run. */
  private async begin(platform: ConnectedPlatform): Promise<Snapshot> {
    const { runtime, options, policy } = this;
    const { account, place } = platform;
    const earlier = options.approved?.();
    runtime.note((journal) => journal.connected(platform));
    checkSkipKinds(platform.kinds, policy);
    checkAccount(platform, options);
    runtime.emit({ type: "connected", place, account });
    const admission = (this.admission = new Admission(runtime, platform, policy, () => this.look(platform), earlier));
    const first = await admission.begin();
    if (options.dryRun) return first;
    const full = await this.refreshed(platform, first);
    const snapshot = full === first ? first : await admission.widen(first, full);
    admission.settle(snapshot);
    await options.retention?.tag(runtime, snapshot, false);
    this.begun = true;
    return snapshot;
  }

  /** This discovery, or a new one if the platform can make its listings show more. */
  private async refreshed(platform: ConnectedPlatform, snapshot: Snapshot): Promise<Snapshot> {
    if (!platform.refreshListings || this.listingsAreFresh) return snapshot;
    this.listingsAreFresh = snapshot.failed.length === 0;
    return (await this.runtime.within(platform.refreshListings(snapshot.context))) ? this.look(platform) : snapshot;
  }

  private kindsOf(platform: ConnectedPlatform): Kind[] {
    return platform.kinds.filter((kind) => !this.skipKinds.includes(kind.name));
  }

  private async look(platform: ConnectedPlatform): Promise<Snapshot> {
    const { runtime, ledger, listing, options } = this;
    if (this.rounds > 0 && options.beforeRediscovery) await runtime.within(options.beforeRediscovery());
    const round = ++this.rounds;
    runtime.emit({ type: "discovering", round });
    for (const kind of this.kindsOf(platform)) listing.add(kind);
    const { found, failed, beganAt, context } = await runtime.inTurn(
      platform.discoveries,
      options.tenant ?? "",
      async () => {
        const [beganAt, context] = [runtime.clock.now(), platform.context()];
        return { beganAt, context, ...(await discover([...listing], context, (kind) => listing.delete(kind))) };
      },
    );
    const graph = buildGraph(found, [...ledger.deleted.keys()]);
    await options.retention?.see(runtime, found, this.unseenData(platform, failed), this.begun);
    markHolds(graph, failed, this.policy, this.verdicts());
    ledger.adopt(graph, new Set(failed.map(({ kind }) => kind.name)));
    for (const listed of found) {
      if (listed.resource.state === "gone" && isClaimed(listed)) ledger.machineEnded(keyOfListed(listed));
    }
    const backups = [...graph.values()].filter(
      (node) => node.resource.backup && isOwned(node) && !options.deleteBackups,
    );
    const advice = `${runtime.optionName("deleteBackups")} deletes it`;
    runtime.warnEach(backups.map(({ entry }) => `${describe(entry)} is a backup, and is kept. ${advice}.`));
    this.unchecked = [...failed.map(({ kind, reason }) => ({ kind: kind.name, reason })), ...skipped(this.skipKinds)];
    const plan = ledger.plan(platform.account, this.unchecked);
    runtime.emit({ type: "discovered", round, plan, progress: ledger.progress, lingering: () => ledger.lingering() });
    return { found, failed, graph, context, plan, beganAt };
  }

  /** The kinds with data that a discovery says nothing of. */
  private unseenData({ kinds }: ConnectedPlatform, failed: Discovery["failed"]): string[] {
    return kinds
      .filter((kind) => categoryOf(kind) === "data")
      .filter((kind) => this.skipKinds.includes(kind.name) || failed.some((one) => one.kind === kind))
      .map(({ name }) => name);
  }

  private verdicts(): Verdicts {
    const approval = this.admission?.approval;
    return {
      refusals: this.ledger.refusals,
      kept: ({ key }) => this.options.retention?.reasons.get(key) ?? approval?.reasonToKeep(key),
      // What goes by itself cannot be held back.
      withheld: (node) => (node.resource.state ? undefined : approval?.reasonToWithhold(node)),
    };
  }

  private async machinesAreKnown(platform: ConnectedPlatform, graph: Graph): Promise<boolean> {
    const machines = this.kindsOf(platform)
      .filter((kind) => kind.role === "machine")
      .map((kind) => ({ ...kind, list: (context: unknown) => kind.listOwn?.(context) ?? kind.list(context) }));
    const { found, failed } = await this.runtime.urgently(() => discover(machines, platform.context()));
    const isNew = (listed: Listed): boolean => {
      const known = graph.get(keyOfListed(listed));
      return !listed.resource.state && isClaimed(listed) && !(known && isOwned(known));
    };
    return failed.length === 0 && !found.some(isNew);
  }

  private end(platform: ConnectedPlatform, outcome: Outcome): End {
    const { planned, kept, progress } = this.ledger;
    if (outcome === "Incomplete" || planned.size + kept.size + progress.total > 0) return { outcome };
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
    return {
      outcome,
      message: message.filter(Boolean).join(" "),
      target,
      ...lists,
      usage: ledger.usageOf(this.options.dryRun ? lists.planned : lists.deleted),
      ...this.admission?.findings,
    };
  }
}
