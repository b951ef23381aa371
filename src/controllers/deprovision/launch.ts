/** The operator's part in one attempt: the checks that need Kubernetes, the pin, and the wait for an approval. */

import type { Pin } from "../../api/clusterdeprovision.js";
import { Failure, isClass } from "../../engine/errors.js";
import type { Plan } from "../../engine/events.js";
import { causeOf, describe, firstOf, type Report } from "../../engine/report.js";
import { checkOptions } from "../../operations/check-options.js";
import { DESTROY_OPTIONS } from "../../operations/options.js";
import { isPlanOf } from "../../operations/plan/agreement.js";
import type { SavedPlan } from "../../operations/plan/format.js";
import { sparedBecause } from "../../operations/sweep/guard.js";
import { hubClusters } from "../tenancy/hub-clusters.js";
import { type Inputs, readInputs } from "../tenancy/inputs.js";
import { type OwnNodes, refuseOwnCluster } from "../tenancy/own-cluster.js";
import { awaitingApproval, isApproved, isManual } from "./approval.js";
import { type AttemptOptions, type AttemptSpec, attempt, ownedIn, type Result, resultOf } from "./attempt.js";
import { isDelegated } from "./jobs/delegation.js";
import type { Job } from "./jobs/state.js";
import { optionNameIn, runOptionsOf } from "./options.js";
import { CROWDED_OUT, type Pace } from "./pace.js";
import type { Reporter } from "./reporter.js";
import { type Deprovision, namespaceIsDeleted } from "./request.js";
import type { Shared } from "./shared.js";
import type { StatusWriter } from "./status.js";
import { loadPlan, type StoredPlan, storePlan } from "./stored/plans.js";
import { Recorder } from "./stored/recorder.js";
import { labelOf, pinOf, resolveTarget } from "./target.js";

const TICK_MS = 2000;

/** What every run of one attempt is given. */
interface Setting {
  readonly pin: Pin;
  readonly inputs: Inputs;
  readonly ambient: boolean;
  readonly nodes: OwnNodes;
  readonly signal: AbortSignal;
}

export class Launch {
  /** Whether it has all that it needs to delete in this process. */
  underWay = false;

  constructor(
    private readonly request: Deprovision,
    private readonly writer: StatusWriter,
    readonly reporter: Reporter,
    private readonly pace: Pace,
    private readonly shared: Shared,
  ) {}

  /** Runs to the attempt's end, or as far as its Job. `version` is that of the inputs, read before them. */
  async run(version: string, signal: AbortSignal): Promise<Result | Job> {
    const { request, shared, writer } = this;
    const { spec, object } = request;
    const { client } = shared.leadership;
    const { namespace = "" } = object.metadata;
    if (request.fault) throw new Failure("InvalidInput", request.fault);
    const inputs = await readInputs(client, namespace, spec);
    const target = resolveTarget(spec, inputs);
    const pin = pinOf(target, writer.status.target);
    writer.note({ target: pin });

    const ambient = shared.allowsAmbient({
      namespace,
      platform: pin.platform,
      inputs,
      inJob: isDelegated(request, shared),
    });
    const isRetry = writer.status.phase === "Blocked";
    const nodes = await shared.ownNodes(isRetry);
    const refusal = refuseOwnCluster(nodes, pin.infraID, []);
    if (refusal) throw new Failure("Refused", refusal);
    const inUse = spec.sweep && (await hubClusters(client))(pin.infraID ?? "");
    if (inUse) throw new Failure("Refused", sparedBecause(inUse));

    // A retry shows as Running only once it has something to delete.
    if (!isRetry) writer.enter("Running", "Discovering", `Listing ${labelOf(pin)}.`);
    writer.saveSoon();
    const setting = { pin, inputs, ambient, nodes, signal };
    if (!isManual(spec) || request.eventsOnly) {
      writer.note({ planID: undefined, planRef: undefined });
      return this.carryOut(setting, version);
    }
    const stored = await loadPlan(client, object, writer.status.planID);
    const options = checkOptions(runOptionsOf(spec), DESTROY_OPTIONS, [], (name) => optionNameIn(spec, name));
    if (!stored || !isPlanOf(stored.plan, { target, options })) return this.plan(setting, version);
    if (isApproved(spec, stored.plan.id)) return this.carryOut(setting, version, stored);
    // An empty plan may come of the wrong credentials, and no reviewer loses work with it.
    if (ownedIn(stored.plan).length === 0) return this.plan(setting, version);
    return this.wait(setting, stored, writer.status.warnings);
  }

  /** Makes a plan and stores it. `cause` says why the last one was given up. */
  private async plan(setting: Setting, version: string, cause?: string): Promise<Result | Job> {
    const { request, shared, writer } = this;
    const order = this.orderOf(setting, true);
    const made: SavedPlan[] = [];
    const report = await this.paced(order, setting, {
      beforeStart: async (plan) => refuseOwnCluster(setting.nodes, undefined, ownedIn(plan)),
      onPlan: (plan) => made.push(plan),
    });
    if (!made[0]) return resultOf(report, order);
    const stored = await storePlan(shared.leadership.client, request.object, made[0]);
    writer.note({ planID: stored.plan.id, planRef: stored.ref });
    if (!isApproved(request.spec, stored.plan.id)) return this.wait(setting, stored, report.warnings, cause);
    if (!cause) return this.carryOut(setting, version, stored);
    throw new Failure("Incomplete", `${cause} A new plan is the same as that one, so the next attempt tries it again.`);
  }

  private wait(setting: Setting, stored: StoredPlan, warnings: readonly string[] = [], cause?: string): Result {
    return resultOf(awaitingApproval(this.request.spec, stored, warnings, cause), this.orderOf(setting, true));
  }

  private async carryOut(setting: Setting, version: string, stored?: StoredPlan): Promise<Result | Job> {
    const { request, shared, writer } = this;
    const { spec, needsAccount } = request;
    const delegated = isDelegated(request, shared);
    const recorder = new Recorder(shared.leadership.client, request, writer, setting.signal);
    if (!spec.dryRun) await recorder.open();
    this.underWay = !delegated && !spec.dryRun;

    // A Job is preceded by a plan made here, which passes the operator's checks and pins the account.
    const order = this.orderOf(setting, spec.dryRun || delegated);
    let admitted = false;
    let place = stored?.plan.place;
    const report = await this.paced(order, setting, {
      plan: stored?.plan,
      rehearsal: !spec.dryRun,
      onEvent(event) {
        if (event.type === "connected") place = event.place;
        recorder.see(event);
      },
      beforeStart: async (plan) => {
        const own = refuseOwnCluster(setting.nodes, undefined, ownedIn(plan));
        if (!own && !spec.dryRun) await this.unlessOrphaned(this.announce(plan, recorder));
        admitted = !own;
        return own;
      },
    });
    if (stored && (report.unapproved ?? place !== stored.plan.place)) {
      this.underWay = false;
      await recorder.close(resultOf(report, order));
      const fault = report.unapproved
        ? `does not list ${firstOf(report.unapproved, 3, describe)}`
        : `was not made in ${place}`;
      return this.plan(setting, version, `The plan ${stored.plan.id} ${fault}.`);
    }
    // A plan that could not list the machines holds everything back, and nobody has seen whose Nodes they are.
    const blind = report.outcome === "Incomplete" && report.planned.length === 0;
    if (!delegated || spec.dryRun || !admitted || blind) return recorder.close(resultOf(report, order));
    setting.signal.throwIfAborted();
    // The Job must find the account that was planned in. That is no proof that it is the cluster's.
    const expectAccount = spec.expectAccount ?? (needsAccount ? undefined : report.target.account);
    return shared.jobs.create(
      request,
      { ...order, spec: { ...spec, expectAccount }, pin: writer.status.target ?? setting.pin },
      { inputs: version, plan: stored?.ref, summary: writer.status.recordRef },
    );
  }

  private orderOf({ pin }: Setting, dryRun: boolean): AttemptSpec {
    const { request, reporter, shared } = this;
    return {
      spec: { ...request.spec, dryRun },
      pin,
      needsAccount: request.needsAccount,
      denyAccounts: shared.denyAccounts.length > 0 ? [...shared.denyAccounts] : undefined,
      resumed: request.spec.sweep && this.writer.status.startedAt !== undefined,
      get deletedBefore() {
        return reporter.deletedBefore;
      },
    };
  }

  private async paced(
    order: AttemptSpec,
    { inputs, ambient, signal }: Setting,
    options: Omit<AttemptOptions, "ambient" | "log">,
  ): Promise<Report> {
    const { pace, reporter } = this;
    const crowd = new AbortController();
    const ticker = setInterval(() => {
      reporter.tick();
      if (pace.crowdedOut) crowd.abort();
    }, TICK_MS);
    const hooks: AttemptOptions = {
      ...options,
      ambient,
      tenant: this.request.object.metadata.namespace,
      log: reporter.log,
      signal: AbortSignal.any([signal, crowd.signal]),
      beforeWrite: this.shared.leadership.guard,
      beforeRediscovery: () => pace.lookAgain(),
      onEvent(event) {
        pace.see(event);
        reporter.see(event);
        options.onEvent?.(event);
      },
    };
    const report = await attempt(order, inputs, hooks).finally(() => clearInterval(ticker));
    reporter.tick(true);
    if (!crowd.signal.aborted || report.outcome !== "Cancelled") return report;
    return { ...report, outcome: "Incomplete", message: CROWDED_OUT + causeOf(report.remaining) };
  }

  /** The last step before the first deletion: the request still stands, and its pin and what is to go are stored. */
  private async announce({ planned }: Plan, recorder: Recorder): Promise<void> {
    if (!(await this.request.reread())) throw new Failure("Cancelled", "The request has changed.");
    await recorder.save();
    await this.reporter.announce(planned.length);
  }

  /** A request that has gone with its namespace cannot be read or written, which must not stop its attempt. */
  private async unlessOrphaned(work: Promise<void>): Promise<void> {
    try {
      await work;
    } catch (error) {
      const gone = error instanceof Failure || isClass(error, "gone");
      if (!(gone && this.underWay && (await namespaceIsDeleted(this.shared.leadership.client, this.request))))
        throw error;
    }
  }
}
