/** The operator's part in one attempt: the checks that need Kubernetes, the pin, and the progress in the status. */
import type { Logger } from "pino";
import { Failure, isClass } from "../../engine/errors.js";
import type { Plan, RunEvent } from "../../engine/events.js";
import { keyOf, type Ref } from "../../engine/model.js";
import { attempt, type Order, ownedIn, type Result, resultOf } from "./attempt.js";
import { findingsOf, progressOf } from "./findings.js";
import { readInputs } from "./inputs.js";
import type { Job } from "./jobs.js";
import { refuseOwnCluster } from "./own-cluster.js";
import { namespaceIsDeleted, type Request } from "./request.js";
import type { Shared } from "./shared.js";
import type { StatusWriter } from "./status.js";
import { labelOf, pinOf, platformOf, resolveTarget } from "./target.js";

export class Launch {
  /** Whether it has all that it needs to delete in this process. */
  underWay = false;
  /** What the last discovery found, less what has been deleted since. */
  left?: Map<string, Ref>;

  constructor(
    private readonly request: Request,
    private readonly writer: StatusWriter,
    private readonly shared: Shared,
    private readonly log: Logger,
  ) {}

  /** Runs to the attempt's end, or as far as its Job. `version` is that of the inputs, read before them. */
  async run(version: string, signal: AbortSignal): Promise<Result | Job> {
    const { request, shared, writer } = this;
    const { spec, needsAccount } = request;
    const { namespace = "" } = request.object.metadata;
    if (request.fault) throw new Failure("InvalidInput", request.fault);
    const inputs = await readInputs(shared.leadership.client, namespace, spec);
    const pin = pinOf(resolveTarget(spec, inputs), writer.status.target);
    writer.note({ target: pin });

    const delegated = (spec.runner ?? shared.runner) === "Job";
    const ambient = !delegated && shared.allowsAmbient(namespace);
    if (!ambient && !inputs.credentials) {
      const rule = delegated
        ? "A Job has no identity but the Secret's."
        : `The operator lends its own identity only to its --ambient-credentials-namespaces, and ${namespace} is not one.`;
      throw new Failure("Refused", `${rule} Name a Secret in spec.platform.${pin.platform}.credentialsSecretRef.`);
    }
    const nodes = await shared.ownNodes();
    const refusal = refuseOwnCluster(nodes, pin.infraID, []);
    if (refusal) throw new Failure("Refused", refusal);

    this.underWay = !delegated && !spec.dryRun;
    // A retry shows as Running only once it has something to delete.
    if (writer.status.phase !== "Blocked") writer.enter("Running", "Discovering", `Listing ${labelOf(pin)}.`);
    await this.unlessOrphaned(writer.save());

    // A Job is preceded by a plan made here, which passes `approve` and pins the account.
    const deletedBefore = writer.status.progress?.deleted ?? 0;
    const order: Order = { spec: { ...spec, dryRun: spec.dryRun || delegated }, pin, needsAccount, deletedBefore };
    let approved = false;
    const report = await attempt(order, inputs, {
      ambient,
      signal,
      beforeWrite: shared.leadership.guard,
      onEvent: (event) => this.see(event, deletedBefore),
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

  /** The last step before the first deletion: the request still stands, and its pin is stored. */
  private async announce({ planned: { length } }: Plan): Promise<void> {
    const { request, writer } = this;
    if (!(await request.reread())) throw new Failure("Cancelled", "The request has changed.");
    const message = `Deleting ${length} resource${length === 1 ? "" : "s"}.`;
    if (length > 0) writer.enter("Running", "Deleting", message);
    await writer.save();
    if (length > 0) void this.shared.events.record(request.object, "Normal", "Deleting", message);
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

  private see(event: RunEvent, deletedBefore: number): void {
    const { shared, writer } = this;
    shared.logEvent(this.log, event);
    shared.metrics.see(platformOf(this.request.spec), event);
    if (event.type !== "discovered" && event.type !== "deleted") return;
    if (event.type === "discovered") {
      const { plan, round } = event;
      const { plan: counts, kept, blockers, related, relatedCount, unchecked } = findingsOf(plan, []);
      writer.note({
        kept,
        blockers,
        related,
        relatedCount,
        unchecked,
        plan: round === 1 ? counts : writer.status.plan,
      });
      writer.authenticated();
      if (ownedIn(plan).length > 0) writer.pinAccount(plan.account);
      this.left = new Map([...plan.remaining, ...plan.planned].map((entry) => [keyOf(entry), entry]));
    } else this.left?.delete(keyOf(event.resource));
    writer.note({ progress: progressOf(event.progress, deletedBefore) });
    writer.saveSoon();
  }
}
