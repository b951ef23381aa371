/** The operator's part in one attempt: the checks that need Kubernetes, and the pin. */

import { Failure, isClass } from "../../engine/errors.js";
import type { Plan } from "../../engine/events.js";
import { causeOf, type Report } from "../../engine/report.js";
import { type Inputs, readInputs } from "../tenancy/inputs.js";
import { refuseOwnCluster } from "../tenancy/own-cluster.js";
import { type AttemptOptions, type AttemptSpec, attempt, ownedIn, type Result, resultOf } from "./attempt.js";
import { isDelegated } from "./jobs/delegation.js";
import type { Job } from "./jobs/state.js";
import { CROWDED_OUT, type Pace } from "./pace.js";
import type { Reporter } from "./reporter.js";
import { type Deprovision, namespaceIsDeleted } from "./request.js";
import type { Shared } from "./shared.js";
import type { StatusWriter } from "./status.js";
import { labelOf, pinOf, resolveTarget } from "./target.js";

const TICK_MS = 2000;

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
    const { request, shared, writer, reporter } = this;
    const { spec, needsAccount } = request;
    const { namespace = "" } = request.object.metadata;
    if (request.fault) throw new Failure("InvalidInput", request.fault);
    const inputs = await readInputs(shared.leadership.client, namespace, spec);
    const pin = pinOf(resolveTarget(spec, inputs), writer.status.target);
    writer.note({ target: pin });

    const delegated = isDelegated(request, shared);
    const ambient = shared.allowsAmbient({ namespace, platform: pin.platform, inputs, inJob: delegated });
    const isRetry = writer.status.phase === "Blocked";
    const nodes = await shared.ownNodes(isRetry);
    const refusal = refuseOwnCluster(nodes, pin.infraID, []);
    if (refusal) throw new Failure("Refused", refusal);

    this.underWay = !delegated && !spec.dryRun;
    // A retry shows as Running only once it has something to delete.
    if (!isRetry) writer.enter("Running", "Discovering", `Listing ${labelOf(pin)}.`);
    writer.saveSoon();

    // A Job is preceded by a plan made here, which passes `approve` and pins the account.
    const order: AttemptSpec = {
      spec: { ...spec, dryRun: spec.dryRun || delegated },
      pin,
      needsAccount,
      get deletedBefore() {
        return reporter.deletedBefore;
      },
    };
    let approved = false;
    const report = await this.paced(order, inputs, signal, {
      ambient,
      approve: async (plan) => {
        const own = refuseOwnCluster(nodes, undefined, ownedIn(plan));
        if (!own && !spec.dryRun) await this.unlessOrphaned(this.announce(plan));
        approved = !own;
        return own;
      },
    });
    // A plan that could not list the machines holds everything back, and `approve` has not seen whose Nodes they are.
    const blind = report.outcome === "Incomplete" && report.planned.length === 0;
    if (!delegated || spec.dryRun || !approved || blind) return resultOf(report, order);
    signal.throwIfAborted();
    // The Job must find the account that was planned in. That is no proof that it is the cluster's.
    const expectAccount = spec.expectAccount ?? (needsAccount ? undefined : report.target.account);
    return shared.jobs.create(
      request,
      { ...order, spec: { ...spec, expectAccount }, pin: writer.status.target ?? pin },
      version,
    );
  }

  private async paced(
    order: AttemptSpec,
    inputs: Inputs,
    signal: AbortSignal,
    options: AttemptOptions,
  ): Promise<Report> {
    const { pace, reporter } = this;
    const crowd = new AbortController();
    const ticker = setInterval(() => {
      reporter.tick();
      if (pace.crowdedOut) crowd.abort();
    }, TICK_MS);
    const hooks: AttemptOptions = {
      ...options,
      signal: AbortSignal.any([signal, crowd.signal]),
      beforeWrite: this.shared.leadership.guard,
      beforeRediscovery: () => pace.lookAgain(),
      onEvent(event) {
        pace.see(event);
        reporter.see(event);
      },
    };
    const report = await attempt(order, inputs, hooks).finally(() => clearInterval(ticker));
    reporter.tick(true);
    if (!crowd.signal.aborted || report.outcome !== "Cancelled") return report;
    return { ...report, outcome: "Incomplete", message: CROWDED_OUT + causeOf(report.remaining) };
  }

  /** The last step before the first deletion: the request still stands, and its pin is stored. */
  private async announce({ planned }: Plan): Promise<void> {
    if (!(await this.request.reread())) throw new Failure("Cancelled", "The request has changed.");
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
