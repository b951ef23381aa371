import { cascadeOf, takenAlong } from "./cascade.js";
import { backoff } from "./clock.js";
import { Failure, isClass, messageOf } from "./errors.js";
import { type Graph, isDoomed, isOwned, type Node } from "./graph.js";
import { blockOn } from "./holds.js";
import type { Purpose } from "./journal.js";
import type { Ledger } from "./ledger.js";
import { pluck } from "./lists.js";
import { type Kind, keyOf, type Lingering } from "./model.js";
import { untilNextPoll } from "./polling.js";
import { isCreator } from "./power.js";
import type { Runtime } from "./runtime.js";

/** Deletions in flight for one kind. */
const CONCURRENCY = 10;
const DEFAULT_BATCH = 100;
/** After this many refusals a resource no longer keeps its round open, and a new discovery looks for its holder. */
const EAGER_ATTEMPTS = 3;
/** A deletion that lingers this long is asked for again, and then each time that its age has doubled. */
const URGE_MS = 60_000;

export interface Round {
  readonly runtime: Runtime;
  readonly ledger: Ledger;
  readonly context: unknown;
  readonly graph: Graph;
  /** What to delete. */
  readonly work: readonly Node[];
  readonly skipKinds: readonly string[];
  /** Lists the machines again, and says whether the graph still has them all. */
  machinesAreKnown(): Promise<boolean>;
}

interface Lane {
  readonly ready: Node[];
  /** Since when each has been waited for. */
  readonly watched: Map<Node, number>;
  removing: number;
  polling: boolean;
  /** It watches something that has probably gone with its user, so the next poll does not wait. */
  hopeful?: boolean;
}

/**
 * `newMachines`: the cluster has made a machine since the discovery. `deadlocked`: nothing could even begin.
 * `drained`: nothing more can move.
 */
type RoundEnd = "drained" | "newMachines" | "deadlocked";

/** Deletes each resource of one discovery the moment its last user is gone. */
export function runRound(round: Round): Promise<RoundEnd> {
  return round.runtime.within(new Promise((resolve, reject) => new Scheduler(round, resolve, reject).start()));
}

class Scheduler {
  private readonly lanes = new Map<Kind, Lane>();
  /** How many users each unfinished resource still has. */
  private readonly userCounts = new Map<Node, number>();
  private readonly attempts = new Map<Node, number>();
  /** Taken along by a user that is gone, or deleted before, so probably gone: looked for before a delete is sent. */
  private readonly presumedGone = new Set<Node>();
  /** When to ask again for each deletion that lingers. */
  private readonly urgeAt = new Map<Node, number>();
  /** Listed as going by themselves, but found idle since. */
  private readonly idle = new Set<Node>();
  private readonly machinesToStop = new Set<Node>();
  /** The machines, and what must go before them. */
  private readonly early = new Set<Node>();
  /** What waits for the machines to be told to stop; undefined once they have been. */
  private gated: Node[] | undefined;
  private readonly retryTimers = new Set<() => void>();
  /** Tasks that keep the round open, and late retries, which only delay its end. */
  private readonly tasks = { eager: 0, late: 0 };
  private ended = false;

  constructor(
    private readonly round: Round,
    private readonly resolve: (end: RoundEnd) => void,
    private readonly reject: (error: unknown) => void,
  ) {}

  start(): void {
    const { work, graph, runtime } = this.round;
    runtime.signal.addEventListener("abort", this.stop);
    const awaited = [...graph.values()].filter(
      (node) => !isDoomed(node) && node.resource.state === "deleting" && node.kind.poll && node.uses.some(isDoomed),
    );
    // Kinds whose deletions take a while go to the front.
    const nodes = [...work, ...awaited].sort((a, b) => Number(!a.kind.poll) - Number(!b.kind.poll));
    for (const node of nodes) this.userCounts.set(node, 0);
    for (const node of nodes) {
      if (!this.lanes.has(node.kind)) {
        this.lanes.set(node.kind, { ready: [], watched: new Map(), removing: 0, polling: false });
      }
      this.userCounts.set(node, node.users.filter((user) => this.userCounts.has(user)).length);
      if (isCreator(node) && !node.resource.state) this.machinesToStop.add(node);
    }
    for (const machine of this.machinesToStop) this.early.add(machine);
    for (const node of this.early) for (const user of node.users) this.early.add(user);
    if (this.machinesToStop.size > 0) this.gated = [];
    for (const node of nodes) if (this.userCounts.get(node) === 0) this.release(node);
    const moving = [...this.lanes.values()].some(({ ready, watched }) => ready.length + watched.size > 0);
    if (work.length > 0 && !moving) this.resolve("deadlocked");
    this.advance();
  }

  private readonly stop = (): void => {
    this.ended = true;
    this.round.runtime.signal.removeEventListener("abort", this.stop);
    for (const cancel of this.retryTimers) cancel();
  };

  /** Runs a task, and then whatever it has made possible. */
  private spawn(sort: "eager" | "late", task: () => Promise<void>): void {
    this.tasks[sort]++;
    task()
      .then(() => {
        this.tasks[sort]--;
        this.advance();
      })
      .catch((error: unknown) => {
        this.stop();
        this.reject(error);
      });
  }

  private advance(): void {
    if (this.ended) return;
    for (const [kind, lane] of this.lanes) {
      while (lane.ready.length > 0 && lane.removing < (kind.concurrency ?? CONCURRENCY)) {
        const batch = lane.ready.splice(kind.removeAll ? -(kind.batchSize ?? DEFAULT_BATCH) : -1).filter(isDoomed);
        if (batch.length === 0) continue;
        lane.removing++;
        this.spawn(batch.some((node) => this.isEager(node)) ? "eager" : "late", async () => {
          await this.remove(kind, batch);
          lane.removing--;
        });
      }
      if (lane.watched.size > 0 && !lane.polling) {
        lane.polling = true;
        this.spawn("eager", async () => {
          await this.poll(kind, lane);
          lane.polling = false;
        });
      }
    }
    if (this.tasks.eager + this.tasks.late > 0) return;
    this.stop();
    this.resolve("drained");
  }

  private isEager(node: Node): boolean {
    return (this.attempts.get(node) ?? 0) < EAGER_ATTEMPTS;
  }

  /** Nothing uses this resource any more. */
  private release(node: Node): void {
    const { state } = node.resource;
    const { ledger } = this.round;
    if (!isDoomed(node) && state !== "deleting") return;
    if (this.gated && !this.early.has(node) && state !== "deleting") {
      this.gated.push(node);
      return;
    }
    ledger.began(node);
    const wasTaken = node.taken && node.users.some((user) => ledger.isGone(user));
    if (node.kind.poll && !state && (wasTaken || ledger.deleted.has(node.key))) this.presumedGone.add(node);
    const lane = this.lanes.get(node.kind);
    if (lane && !lane.polling && (state === "passive" || this.presumedGone.has(node))) lane.hopeful = true;
    if (state || this.presumedGone.has(node)) this.watch(node);
    else lane?.ready.push(node);
  }

  private async remove(kind: Kind, batch: readonly Node[]): Promise<void> {
    try {
      await this.send(kind, batch);
    } catch (error) {
      if (error instanceof Failure) throw error;
      if (batch.length > 1 && !isClass(error, "throttled", "transient")) {
        for (const node of batch) if (isDoomed(node) && !this.ended) await this.remove(kind, [node]);
      } else {
        for (const node of batch) this.refused(node, error);
      }
      return;
    }
    for (const node of batch) {
      if (kind.poll) this.watch(node);
      else this.finish(node);
      this.stopped(node);
    }
  }

  private async send(kind: Kind, batch: readonly Node[]): Promise<void> {
    const { context } = this.round;
    for (const node of batch) {
      await this.spareSurvivors(node);
      if (node.resource.protection)
        await this.serve("unprotect", [node], () => kind.unprotect?.(context, node.resource));
    }
    const resources = pluck(batch, "resource");
    await this.serve("delete", batch, () => {
      if (kind.removeAll) return kind.removeAll(context, resources);
      if (kind.remove && resources[0]) return kind.remove(context, resources[0]);
      throw new Error(`teardown cannot delete ${kind.name}`);
    });
  }

  /** Takes whatever must survive out of the cascade that deleting `first` sets off. */
  private async spareSurvivors(first: Node): Promise<void> {
    const { context, graph, skipKinds } = this.round;
    for (const { node, survivors } of cascadeOf(first, graph, skipKinds, this.isGone)) {
      const { kind, resource } = node;
      if (survivors.length === 0) continue;
      if (!kind.spare) throw new Error(`deleting it would take ${survivors.map(keyOf).join(", ")} along`);
      await this.serve("spare", [node], () => kind.spare?.(context, resource, survivors));
    }
  }

  private readonly isGone = (node: Node): boolean => this.round.ledger.isGone(node);

  /** Runs `work`, whose writes the record then shows as this step for these resources. */
  private serve(
    step: Purpose["step"],
    nodes: readonly Node[],
    work: () => Promise<unknown> | undefined,
  ): Promise<unknown> {
    const { runtime, graph } = this.round;
    const subject = (node: Node): Purpose["resources"][number] => ({
      ...node.entry,
      takes: step === "delete" ? pluck(takenAlong(node, graph, this.isGone), "entry") : undefined,
    });
    return runtime.serving(
      () => ({ step, resources: nodes.map(subject) }),
      async () => work(),
    );
  }

  private refused(node: Node, error: unknown): void {
    const { inUse } = this.round.ledger;
    if (isClass(error, "inUse")) inUse.set(node.key, error.message);
    else inUse.delete(node.key);
    if (isClass(error, "gone")) {
      // A machine counts as stopped on the word of a poll alone, since a step before the stop may be what was gone.
      if (node.kind.role === "machine" && node.kind.poll) this.presume(node);
      else this.finish(node);
    } else if (isClass(error, "inUse", "throttled", "transient")) {
      this.retry(node, error.message);
    } else {
      this.fail(node, messageOf(error));
    }
  }

  private presume(node: Node): void {
    this.attempts.set(node, (this.attempts.get(node) ?? 0) + 1);
    if (!this.isEager(node))
      return this.round.ledger.stalled(node, "the cloud lists it, yet says that it is not there");
    this.presumedGone.add(node);
    this.watch(node);
  }

  private retry(node: Node, reason: string): void {
    const { runtime, ledger } = this.round;
    const attempts = (this.attempts.get(node) ?? 0) + 1;
    this.attempts.set(node, attempts);
    ledger.stalled(node, reason);
    if (this.ended) return;
    const eager = this.isEager(node);
    if (eager) this.tasks.eager++;
    const cancel = runtime.clock.after(backoff(runtime.clock, attempts, 250, 10_000), () => {
      this.retryTimers.delete(cancel);
      if (this.tasks.eager === 0) return;
      if (eager) this.tasks.eager--;
      this.lanes.get(node.kind)?.ready.push(node);
      this.advance();
    });
    this.retryTimers.add(cancel);
  }

  private fail(node: Node, reason: string): void {
    if (!isOwned(node)) return;
    this.round.ledger.failed(node, reason);
    blockOn(node, reason);
  }

  private watch(node: Node): void {
    const now = this.round.runtime.clock.now();
    this.lanes.get(node.kind)?.watched.set(node, now);
    // Nobody knows for how long one has lingered that the discovery found on its way out.
    this.urgeAt.set(node, node.resource.state === "deleting" ? now : now + URGE_MS);
  }

  /** The poll goes on whatever comes of it, so a refusal is only reported. */
  private async urge(kind: Kind, watched: Lane["watched"]): Promise<void> {
    const { runtime, ledger, context } = this.round;
    const now = runtime.clock.now();
    const due = [...watched].filter(([node]) => isDoomed(node) && now >= (this.urgeAt.get(node) ?? Infinity));
    for (const [node, since] of due) this.urgeAt.set(node, now + Math.max(URGE_MS, now - since));
    const nodes = due.map(([node]) => node);
    while (nodes.length > 0) {
      const batch = nodes.splice(0, kind.batchSize ?? DEFAULT_BATCH);
      try {
        await this.serve("delete", batch, () => kind.urge?.(context, pluck(batch, "resource")));
      } catch (error) {
        if (error instanceof Failure) throw error;
        for (const node of batch) ledger.stalled(node, messageOf(error));
      }
    }
  }

  private async poll(kind: Kind, lane: Lane): Promise<void> {
    const { runtime, ledger, context } = this.round;
    const { watched, ready } = lane;
    let newest = -Infinity;
    for (const since of watched.values()) newest = Math.max(newest, since);
    if (lane.hopeful) lane.hopeful = false;
    else await untilNextPoll(runtime, kind, runtime.clock.now() - newest);
    if (this.ended) return;
    const nodes = [...watched.keys()];
    let lingering: Map<string, Lingering>;
    try {
      if (!kind.poll) throw new Error("it is still listed");
      const resources = nodes.map((node) => node.resource);
      lingering = new Map((await kind.poll(context, resources)).map((one) => [one.id, one]));
    } catch (error) {
      if (error instanceof Failure) throw error;
      for (const node of nodes) {
        watched.delete(node);
        if (isOwned(node)) ledger.stalled(node, `could not confirm its deletion: ${messageOf(error)}`);
      }
      return;
    }
    if (this.ended) return;
    for (const node of nodes) {
      const seen = lingering.get(node.resource.id);
      if (!seen) this.finish(node);
      else if (this.presumedGone.delete(node)) ready.push(node);
      else if (seen.refused) this.refused(node, seen.refused);
      else if (seen.failed) this.fail(node, seen.failed);
      else if (seen.idle && node.resource.state && !this.gated && !this.idle.has(node)) {
        this.idle.add(node);
        ready.push(node);
      } else {
        if (seen.status && isOwned(node)) ledger.waiting(node, seen.status);
        continue;
      }
      watched.delete(node);
    }
    if (kind.urge) await this.urge(kind, watched);
  }

  private finish(node: Node): void {
    this.round.ledger.gone(node);
    this.stopped(node);
    for (const used of node.uses) {
      const users = this.userCounts.get(used);
      if (users === undefined) continue;
      this.userCounts.set(used, users - 1);
      if (users === 1) this.release(used);
    }
  }

  /** Opens the gate once the last machine has been told to stop, unless the cluster has made another meanwhile. */
  private stopped(node: Node): void {
    if (!this.machinesToStop.delete(node) || this.machinesToStop.size > 0) return;
    this.spawn("eager", async () => {
      if (!(await this.round.machinesAreKnown())) {
        this.stop();
        return this.resolve("newMachines");
      }
      const { gated = [] } = this;
      this.gated = undefined;
      for (const waiting of gated) this.release(waiting);
    });
  }
}
