/** All that stands between a run's first discovery and its first deletion. */
import { Approval, type Approved, differenceMessage } from "./approval.js";
import type { Discovery } from "./discovery.js";
import { Failure, type Naming } from "./errors.js";
import type { Plan } from "./events.js";
import { type Graph, isOwned } from "./graph.js";
import type { HoldPolicy } from "./holds.js";
import { checkKeepRules } from "./keep.js";
import { pluck } from "./lists.js";
import { type AccountPolicy, blemishOf, checkAccount, lackOf, lockIn, permissionsFor, unseenLocks } from "./locks.js";
import type { ConnectedPlatform, Permissions } from "./model.js";
import type { Entry } from "./report.js";
import type { Retention } from "./retain.js";
import type { Runtime } from "./runtime.js";

/** A plan that waited longer than this for an answer is made again. */
const FRESH_MS = 2000;

/** Resolves to a reason to refuse, if any. */
type Consent = (plan: Plan) => Promise<string | undefined>;

export interface AdmissionOptions extends HoldPolicy, AccountPolicy {
  readonly dryRun?: boolean;
  /**
   * Sees the first plan before anything is changed, in a dry run too. Resolves to a reason to refuse, if any. Otherwise
   * the run is bound to that plan: it deletes no data that the plan does not list, and keeps what the plan keeps.
   */
  readonly approve?: (plan: Plan) => Promise<string | undefined>;
  /** Deletes nothing of any kind that the approved plan, or else the first, does not list. */
  readonly exact?: boolean;
  /** Refuses if anything would be blocked or unchecked. */
  readonly requireClean?: boolean;
  /** Refuses if the cloud says that the caller lacks an action that the plan needs. */
  readonly checkPermissions?: boolean;
}

/** What an operation adds to a run. None of it is a user's to give. */
export interface Controls {
  /** The plan that was approved before this run. Asked once the platform is connected. */
  readonly approved?: () => Approved | undefined;
  /** Called like `approve`, and after it, but binds nothing. */
  readonly beforeStart?: Consent;
  /** This dry run goes before a real one, and so is refused where that would be. */
  readonly rehearsal?: boolean;
  /** Whether `teardown.dev/protect` counts. */
  readonly locks?: boolean;
  /** Whether data that is kept on request gets `teardown.dev/kept`. */
  readonly marksKept?: boolean;
  /** Makes the run one of a sweep's, which leaves marked data. It gives the reason to spare the cluster, if any. */
  readonly sweep?: (snapshot: Snapshot) => string | undefined;
  readonly retention?: Retention;
}

export interface Snapshot extends Discovery {
  readonly graph: Graph;
  readonly context: unknown;
  readonly plan: Plan;
  readonly beganAt: number;
}

export class Admission {
  approval?: Approval;
  /** What the report is to say of it. */
  readonly findings: { permissions?: Permissions; unapproved?: readonly Entry[] } = {};

  constructor(
    private readonly runtime: Runtime,
    private readonly platform: ConnectedPlatform,
    private readonly options: AdmissionOptions & Controls & Naming,
    private readonly look: () => Promise<Snapshot>,
    private readonly earlier?: Approved,
  ) {
    this.approval = earlier && new Approval(earlier, options.exact);
  }

  /** The first discovery that has passed every check and has its approval. Throws a `Failure` if there is none. */
  async begin(): Promise<Snapshot> {
    const { runtime, platform, options } = this;
    const { place = platform.place } = this.earlier ?? {};
    if (place !== platform.place)
      throw new Failure(
        "Refused",
        `The plan was made in ${place}, but this is ${platform.place}. Nothing was changed.`,
      );
    const snapshot = await this.look();
    const names = platform.kinds.map((kind) => kind.name);
    const owned = [...snapshot.graph.values()].filter(isOwned);
    // A sweep's rules are for all its clusters, and it has checked them against those.
    if (!options.sweep)
      for (const warning of checkKeepRules(options, names, snapshot.found, owned)) runtime.warn(warning);
    const unlisted = snapshot.failed.map(({ kind }) => kind.name);
    checkAccount(platform, options);
    await platform.review?.(pluck(owned, "entry"), unlisted, options.expectAccount !== undefined);
    if (options.checkPermissions) {
      this.findings.permissions = await runtime.within(permissionsFor(platform, snapshot, options.skipKinds ?? []));
    }
    return this.consulted(snapshot);
  }

  /** Judges `full`, which shows more than `first` since the platform has refreshed its listings. */
  async widen(first: Snapshot, full: Snapshot): Promise<Snapshot> {
    const canAsk = this.options.approve !== undefined && !this.earlier;
    const beyond = canAsk && this.approval !== undefined && this.approval.difference(full.graph).length > 0;
    // Nobody is asked about an empty plan, so its approval does not cover what shows only now.
    if (!beyond && (first.plan.planned.length > 0 || full.plan.planned.length === 0)) return this.screened(full);
    if (!canAsk) return this.consulted(full);
    // What the first answer withheld is to be in the second question.
    this.approval = new Approval({ ...full.plan, kept: first.plan.kept }, true);
    return this.consulted(await this.look());
  }

  /** Call it with the plan that the run sets out with. */
  settle({ plan }: Snapshot): void {
    if (this.options.exact) this.approval ??= new Approval(plan, true);
  }

  /** Why the cluster is locked, if it is. */
  lock({ graph, plan }: Snapshot): string | undefined {
    if (!this.options.locks) return undefined;
    if (plan.unchecked.length > 0) this.runtime.warn(unseenLocks(plan.unchecked));
    return lockIn(graph);
  }

  private async consulted(first: Snapshot): Promise<Snapshot> {
    const { approve, beforeStart, exact } = this.options;
    this.runtime.note((journal) => journal.planned(first.plan));
    let snapshot = this.screened(first);
    if (approve && !this.earlier) {
      snapshot = await this.asked(snapshot, async (plan) => {
        this.approval = new Approval(plan, exact);
        return approve(plan);
      });
    }
    return beforeStart ? this.asked(snapshot, beforeStart) : snapshot;
  }

  /** This discovery, or a new one if the answer took long. */
  private async asked(snapshot: Snapshot, consent: Consent): Promise<Snapshot> {
    const { runtime, options } = this;
    const askedAt = runtime.clock.now();
    const refusal = await runtime.within(consent(snapshot.plan));
    if (refusal) throw new Failure("Refused", refusal);
    return !options.dryRun && runtime.clock.now() - askedAt > FRESH_MS ? this.screened(await this.look()) : snapshot;
  }

  /** The checks that each discovery before the first deletion must pass. */
  private screened(snapshot: Snapshot): Snapshot {
    const { options, findings } = this;
    const spared = options.sweep?.(snapshot);
    if (spared) throw new Failure("Refused", spared);
    const lock = this.lock(snapshot);
    if (lock) throw new Failure("Refused", `${lock} Nothing was changed.`);
    const unapproved = this.approval?.difference(snapshot.graph) ?? [];
    if (unapproved.length > 0) {
      findings.unapproved = unapproved;
      throw new Failure("Refused", differenceMessage(unapproved));
    }
    const faults = [
      options.requireClean && blemishOf(snapshot.plan, options),
      findings.permissions && lackOf(findings.permissions),
    ].filter(Boolean);
    if (faults.length === 0) return snapshot;
    throw options.dryRun && !options.rehearsal
      ? new Failure("Incomplete", faults.join(" "))
      : new Failure("Refused", `${faults.join(" ")} Nothing was changed.`);
  }
}
