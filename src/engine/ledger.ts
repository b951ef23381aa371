import type { Lingerer, Plan, Progress } from "./events.js";
import { type Graph, isDoomed, isOwned, type Node } from "./graph.js";
import { keyOf } from "./model.js";
import { nameRelated } from "./related.js";
import { type Entry, type Kept, labelFirst, type Related, type Remaining } from "./report.js";
import type { Runtime } from "./runtime.js";
import { sumUsage, type Usage, usageOf } from "./usage.js";

/** What a run has done so far, across its discoveries. It emits the events about single resources. */
export class Ledger {
  readonly planned = new Map<string, Entry>();
  readonly deleted = new Map<string, Entry>();
  /** Outlives a discovery, since a kept part is no longer listed once its parent is gone. */
  readonly kept = new Map<string, Kept>();
  readonly related = new Map<string, Related>();
  /** What the cloud last refused as in use, by key, with its words. */
  readonly inUse = new Map<string, string>();
  /** Deletions that failed for good, and are not tried again. */
  readonly refusals = new Map<string, string>();
  /** When something was last deleted for the first time. */
  progressAt: number;
  /** When a machine was last found to have ended. */
  machineEndedAt = -Infinity;
  private graph: Graph = new Map();
  /** What an earlier discovery found, of the kinds that the present one could not list. */
  private unseen: Node[] = [];
  private readonly goneNow = new Set<Node>();
  private readonly statuses = new Map<string, string>();
  private readonly begun = new Set<string>();
  /** Since when each unfinished deletion has been waited for, by key. */
  private readonly awaitedAt = new Map<string, number>();
  private readonly endedMachines = new Set<string>();
  private readonly usages = new Map<string, Usage[]>();
  private readonly total = new Set<string>();

  constructor(private readonly runtime: Runtime) {
    this.progressAt = runtime.clock.now();
  }

  get progress(): Progress {
    const [total, deleted] = [this.total.size, this.deleted.size];
    return { total, deleted, remaining: total - deleted };
  }

  /** Takes in a new discovery. `unlisted` are the kinds that it says nothing about. */
  adopt(graph: Graph, unlisted: ReadonlySet<string>): void {
    const missing = [...this.graph.values(), ...this.unseen].filter(
      (node) => !graph.has(node.key) && !this.goneNow.has(node),
    );
    this.unseen = missing.filter((node) => unlisted.has(node.kind.name));
    for (const node of missing) {
      if (unlisted.has(node.kind.name)) continue;
      // Lists are not read at one moment, so what was going may have passed for another's in between.
      if (this.planned.has(node.key)) this.related.delete(node.key);
      if (this.begun.has(node.key)) this.gone(node);
      else if (node.kind.role === "machine" && isOwned(node)) this.machineEnded(node.key);
    }
    this.graph = graph;
    nameRelated(this.related, graph, this.deleted);
    this.goneNow.clear();
    this.total.clear();
    for (const key of this.deleted.keys()) this.total.add(key);
    for (const node of graph.values()) {
      const { key, entry, kept } = node;
      this.kept.delete(key);
      if (!isOwned(node)) continue;
      // A machine that is shutting down no longer says what it used.
      if (node.resource.usage) this.usages.set(key, usageOf(node));
      if (kept) this.kept.set(key, { ...entry, reason: kept });
      else this.total.add(key);
      if (isDoomed(node)) this.planned.set(key, entry);
    }
  }

  machineEnded(key: string): void {
    if (!this.endedMachines.has(key)) this.machineEndedAt = this.runtime.clock.now();
    this.endedMachines.add(key);
  }

  isGone(node: Node): boolean {
    return this.goneNow.has(node);
  }

  /** The run deletes this, or waits for it. */
  began(node: Node): void {
    const { key, entry } = node;
    if (!this.awaitedAt.has(key)) this.awaitedAt.set(key, this.runtime.clock.now());
    if (!isOwned(node)) return;
    if (!this.begun.has(key)) this.runtime.emit({ type: "deleting", resource: entry });
    this.begun.add(key);
  }

  waiting({ key, entry }: Node, status: string): void {
    if (this.statuses.get(key) !== status) this.runtime.emit({ type: "waiting", resource: entry, status });
    this.statuses.set(key, status);
  }

  stalled({ key, entry }: Node, reason: string): void {
    this.statuses.set(key, reason);
    this.runtime.emit({ type: "retrying", resource: entry, reason });
  }

  failed({ key, entry }: Node, reason: string): void {
    this.refusals.set(key, reason);
    this.awaitedAt.delete(key);
    this.runtime.emit({ type: "failed", resource: entry, reason });
  }

  gone(node: Node): void {
    this.goneNow.add(node);
    this.awaitedAt.delete(node.key);
    if (!isOwned(node)) return;
    if (node.kind.role === "machine") {
      this.endedMachines.delete(node.key);
      this.machineEnded(node.key);
    }
    this.statuses.set(node.key, "the cloud still lists it after its deletion");
    if (this.deleted.has(node.key)) return;
    this.deleted.set(node.key, node.entry);
    this.progressAt = this.runtime.clock.now();
    this.runtime.note((journal) => journal.deleted(node.entry));
    this.runtime.emit({ type: "deleted", resource: node.entry, progress: this.progress });
  }

  /** What is ours and neither gone nor kept, the causes before what merely waits for them. */
  remaining(include: (node: Node) => boolean = () => true): Remaining[] {
    return [...this.graph.values()]
      .filter((node) => isOwned(node) && !node.kept && !this.goneNow.has(node) && include(node))
      .map((node) => ({ node, rank: this.rank(node) }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ node }) => ({ ...node.entry, ...this.explain(node) }));
  }

  lingering(): Lingerer[] {
    const now = this.runtime.clock.now();
    return [...this.awaitedAt].flatMap(([key, since]) => {
      const node = this.graph.get(key);
      if (!node || !(isDoomed(node) || node.resource.state === "deleting")) return [];
      const reason = isOwned(node) ? this.explain(node).reason : "it is not the cluster's, but is being deleted";
      return { ...node.entry, reason, ms: now - since };
    });
  }

  usageOf(entries: readonly Entry[]): Usage[] {
    return sumUsage(entries.flatMap((entry) => this.usages.get(keyOf(entry)) ?? []));
  }

  /** The present discovery, as its readers see it. */
  plan(account: string | undefined, unchecked: Plan["unchecked"]): Plan {
    const nodes = [...this.graph.values()];
    const planned = nodes.filter(isDoomed).map((node) => node.entry);
    return {
      account,
      planned,
      usage: this.usageOf(planned),
      kept: [...this.kept.values()],
      remaining: this.remaining((node) => !isDoomed(node)),
      related: [...this.related.values()],
      unchecked,
      edges: () =>
        nodes.flatMap((node) => {
          const [uses, users] = [new Set(node.uses), new Set(node.users)];
          // That a part stays with its parent is no use of it.
          const used = [...new Set(node.holds)].filter((held) => uses.has(held) || !users.has(held));
          return used.map((held) => ({ from: node.entry, to: held.entry }));
        }),
    };
  }

  private rank({ key, blocked, kind }: Node): number {
    if (blocked) return blocked.blockedBy.length === 0 ? 0 : 1;
    return this.begun.has(key) ? 2 : kind.role === "last" ? 4 : 3;
  }

  private explain(node: Node): Pick<Remaining, "reason" | "blockedBy"> {
    const { blocked, key, kind } = node;
    if (blocked) return { reason: blocked.explain(blocked.blockedBy), blockedBy: blocked.blockedBy };
    const users = node.users.filter((user) => !this.goneNow.has(user)).map((user) => user.entry);
    if (users.length > 0) return { reason: `waits for ${labelFirst(users)}`, blockedBy: users };
    if (this.begun.has(key)) return { reason: this.statuses.get(key) ?? "still being deleted", blockedBy: [] };
    const reason = kind.role === "last" ? "goes last, since the rest is found through it" : "not deleted yet";
    return { reason, blockedBy: [] };
  }
}
