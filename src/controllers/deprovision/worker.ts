/** Serves one revision of one request: it makes attempts until one succeeds, or until it is stopped. */
import type { Logger } from "pino";
import type { Spec, Status } from "../../api/clusterdeprovision.js";
import { backoff, sleep, systemClock } from "../../engine/clock.js";
import { Failure, isClass, messageOf } from "../../engine/errors.js";
import type { Plan, RunEvent } from "../../engine/events.js";
import { keyOf } from "../../engine/model.js";
import type { Entry } from "../../engine/report.js";
import { type KubeObject, NAMESPACES, objectKey } from "../../kube/objects.js";
import type { ControllerContext } from "../controller.js";
import { attempt, type Order, ownedIn, type Result, resultOf, resultOfError, succeeded } from "./attempt.js";
import { findingsOf, leftLine, planLine, progressOf } from "./findings.js";
import { readInputs, referencesOf, versionOfInputs } from "./inputs.js";
import { type Job, type Jobs, ticketOf } from "./jobs.js";
import type { Metrics } from "./metrics.js";
import { type OwnNodes, refuseOwnCluster } from "./own-cluster.js";
import type { Request } from "./request.js";
import type { Slots } from "./slots.js";
import { StatusWriter } from "./status.js";
import { labelOf, pinOf, platformOf, resolveTarget } from "./target.js";

const RETRY_MS = [5000, 300_000] as const;

/** What all workers share. */
export interface Shop extends ControllerContext {
  readonly runner: NonNullable<Spec["runner"]>;
  readonly slots: Slots;
  readonly jobs: Jobs;
  readonly metrics: Metrics;
  allowsAmbient(namespace: string): boolean;
  ownNodes(): Promise<OwnNodes>;
  logEvent(log: Logger, event: RunEvent): void;
  /** How often a failed request's inputs are looked at. */
  pollMs(): number;
}

export class Worker {
  /** Never rejects. */
  readonly done: Promise<void>;
  /** Whether this process is deleting for it at this moment. */
  underWay = false;
  /** Set when its namespace is deleted: the attempt under way runs to its end, and no other follows. */
  orphaned = false;
  private readonly stopper = new AbortController();
  private readonly signal = this.stopper.signal;
  private readonly log: Logger;
  private readonly platform: string;
  private writer?: StatusWriter;
  private left = new Map<string, Entry>();
  /** The version of the inputs that the last attempt used. */
  private inputs?: string;
  /** The Job whose end is in the status already. */
  private spentJob?: string;

  constructor(
    readonly request: Request,
    private readonly shop: Shop,
  ) {
    const { apiVersion, metadata } = request.object;
    this.log = shop.log.child({ apiVersion, deprovision: objectKey(metadata) });
    this.platform = platformOf(request.spec);
    const stop = (): void => this.stop();
    shop.leadership.signal.addEventListener("abort", stop);
    this.done = this.serve().finally(() => shop.leadership.signal.removeEventListener("abort", stop));
  }

  get status(): Status {
    return this.writer?.status ?? this.request.status;
  }

  stop(): void {
    this.stopper.abort();
  }

  /** What was left at the last look. */
  remains(): string {
    const { progress, blockers = [], plan = [], target } = this.status;
    const cluster = target ? labelOf(target) : (this.request.spec.infraID ?? "its cluster");
    if (!progress) return `What is left of ${cluster} has not been listed.`;
    const sample =
      blockers.length > 0 ? blockers : plan.flatMap(({ kind, sample }) => sample.map((one) => ({ kind, ...one })));
    return `Of ${cluster}, ${leftLine(progress.remaining, this.left.size > 0 ? [...this.left.values()] : progress.remaining > 0 ? sample : [])}`;
  }

  async namespaceIsDeleted(): Promise<boolean> {
    const name = this.request.object.metadata.namespace ?? "";
    const namespace = await this.shop.leadership.client.find<KubeObject>(NAMESPACES, { name }, { timeoutMs: 5000 });
    return !namespace || namespace.metadata.deletionTimestamp !== undefined;
  }

  private async serve(): Promise<void> {
    for (let failures = 1; !this.signal.aborted && !this.orphaned; failures++) {
      try {
        if (await this.step()) return;
      } catch (error) {
        if (this.signal.aborted || this.orphaned) return;
        this.log.warn(messageOf(error));
      }
      if (this.orphaned) return;
      if (await this.pause(backoff(systemClock, failures, ...RETRY_MS))) failures = 0;
    }
  }

  /** Waits for `ms`, or until an input changes, and says whether one has. */
  private async pause(ms: number): Promise<boolean> {
    const end = systemClock.now() + ms;
    while (systemClock.now() < end && !this.signal.aborted) {
      await sleep(systemClock, Math.min(this.shop.pollMs(), end - systemClock.now()), this.signal).catch(() => {});
      if (this.inputs === undefined || this.signal.aborted) continue;
      if ((await this.versionOfInputs().catch(() => this.inputs)) !== this.inputs) return true;
    }
    return false;
  }

  private versionOfInputs(): Promise<string> {
    return versionOfInputs(this.shop.leadership.client, this.request.object.metadata.namespace, this.request.spec);
  }

  /** Resolves to whether there is no more to do. The cache may lag, so it starts from the server's copy. */
  private async step(): Promise<boolean> {
    const { shop, signal } = this;
    this.inputs = undefined;
    const request = await this.request.reread();
    if (request?.revision !== this.request.revision || request.object.metadata.uid !== this.request.object.metadata.uid)
      return false;
    if (request.status.completed) return new StatusWriter(request, signal).save().then(() => true);
    const writer = (this.writer ??= new StatusWriter(request, signal));

    let job = request.eventsOnly ? undefined : await shop.jobs.find(request);
    if (
      job &&
      (ticketOf(job)?.revision !== request.revision ||
        job.metadata.uid === this.spentJob ||
        job.metadata.deletionTimestamp)
    ) {
      await shop.jobs.remove(job, signal);
      job = undefined;
    }
    if (request.spec.suspend) {
      writer.enter("Pending", "Suspended", `Nothing runs while ${request.optionPrefix}suspend is true.`);
      await writer.save();
      await this.record("Normal", "Suspended", "Nothing runs until it is resumed.");
      return true;
    }

    const began = systemClock.now();
    const started = job ?? (await this.begin(writer));
    const result = "outcome" in started ? started : await this.follow(started, writer);
    signal.throwIfAborted();
    shop.metrics.ended(this.platform, result.outcome, (systemClock.now() - began) / 1000);
    writer.end(result);
    await writer.save();
    const fine = result.outcome === "Completed" || result.outcome === "Planned";
    const kinds = result.outcome === "Planned" && result.plan?.length ? ` The plan: ${planLine(result)}.` : "";
    await this.record(fine ? "Normal" : "Warning", result.outcome, writer.worded(result.message) + kinds);
    return succeeded(result);
  }

  /** Runs an attempt to its end, or as far as its Job. */
  private async begin(writer: StatusWriter): Promise<Result | Job> {
    const { slots } = this.shop;
    if (slots.full && writer.status.phase !== "Blocked") {
      writer.enter("Pending", "Queued", "It waits for a turn, since the operator is at its --concurrency.");
      await writer.save();
    }
    const free = await slots.take(this.signal);
    try {
      return await this.attempt(writer);
    } catch (error) {
      return resultOfError(error);
    } finally {
      this.underWay = false;
      free();
    }
  }

  private async attempt(writer: StatusWriter): Promise<Result | Job> {
    const { request, shop, signal } = this;
    const { spec, needsAccount } = request;
    const { namespace = "" } = request.object.metadata;
    if (request.fault) throw new Failure("InvalidInput", request.fault);
    const delegated = (spec.runner ?? shop.runner) === "Job";
    const ambient = !delegated && shop.allowsAmbient(namespace);
    const version = (this.inputs = await this.versionOfInputs());
    const inputs = await readInputs(shop.leadership.client, namespace, spec);
    const pin = pinOf(resolveTarget(spec, inputs), writer.status.target);
    writer.note({ target: pin });
    if (!ambient && this.platform !== "libvirt" && !referencesOf(spec).some(({ role }) => role === "credentials")) {
      const rule = delegated
        ? "A Job has no identity but the Secret's."
        : `The operator lends its own identity only to its --ambient-credentials-namespaces, and ${namespace} is not one.`;
      throw new Failure("Refused", `${rule} Name a Secret in spec.platform.${this.platform}.credentialsSecretRef.`);
    }
    const nodes = await shop.ownNodes();
    const refusal = refuseOwnCluster(nodes, pin.infraID, []);
    if (refusal) throw new Failure("Refused", refusal);

    this.underWay = !delegated && !spec.dryRun;
    // A retry shows as Running only once it has something to delete.
    if (writer.status.phase !== "Blocked") writer.enter("Running", "Discovering", `Listing ${labelOf(pin)}.`);
    await this.whileItExists(() => writer.save());

    // Before a Job is made, a plan made here passes the checks that need Kubernetes, and pins the account.
    const deletedBefore = writer.status.progress?.deleted ?? 0;
    const order: Order = { spec: { ...spec, dryRun: spec.dryRun || delegated }, pin, needsAccount, deletedBefore };
    let approved = false;
    const approve = async (plan: Plan): Promise<string | undefined> => {
      const own = refuseOwnCluster(nodes, undefined, ownedIn(plan));
      if (own) return own;
      if (!spec.dryRun) await this.whileItExists(() => this.announce(writer, plan));
      approved = true;
      return undefined;
    };
    const onEvent = (event: RunEvent): void => this.see(event, writer, order);
    const report = await attempt(order, inputs, {
      ambient,
      signal,
      beforeWrite: shop.leadership.guard,
      approve,
      onEvent,
    });
    if (!delegated || spec.dryRun || !approved) return resultOf(report, order);
    signal.throwIfAborted();
    // The Job must find the account that was planned in, even if nothing was seen there.
    const expectAccount = needsAccount ? spec.expectAccount : (spec.expectAccount ?? report.target.account);
    return shop.jobs.create(
      request,
      { ...order, spec: { ...spec, expectAccount }, pin: writer.status.target ?? pin },
      version,
    );
  }

  /** The last step before the first deletion: the request still stands, and its pin is stored. */
  private async announce(writer: StatusWriter, plan: Plan): Promise<void> {
    const now = await this.request.reread();
    if (now?.revision !== this.request.revision) throw new Failure("Cancelled", "The request has changed.");
    const message = `Deleting ${plan.planned.length} resources.`;
    if (plan.planned.length > 0) writer.enter("Running", "Deleting", message);
    await writer.save();
    if (plan.planned.length > 0) void this.record("Normal", "Deleting", message);
  }

  /** A request that goes with its namespace cannot be read or written, which must not stop its attempt. */
  private async whileItExists(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      const gone = error instanceof Failure || isClass(error, "gone");
      if (!(gone && this.underWay && (await this.namespaceIsDeleted()))) throw error;
    }
  }

  private see(event: RunEvent, writer: StatusWriter, { deletedBefore }: Order): void {
    this.shop.logEvent(this.log, event);
    this.shop.metrics.see(this.platform, event);
    if (event.type === "discovered") {
      const { plan, progress } = event;
      const { warnings: _, ...findings } = findingsOf(plan, []);
      writer.authenticated();
      if (ownedIn(plan).length > 0) writer.pinAccount(plan.account);
      writer.note({
        ...findings,
        ...(event.round > 1 && { plan: writer.status.plan }),
        progress: progressOf(progress, deletedBefore),
      });
      this.left = new Map([...plan.remaining, ...plan.planned].map((entry) => [keyOf(entry), entry]));
    } else if (event.type === "deleted") {
      writer.note({ progress: progressOf(event.progress, deletedBefore) });
      this.left.delete(keyOf(event.resource));
    } else return;
    writer.saveSoon();
  }

  private async follow(job: Job, writer: StatusWriter): Promise<Result> {
    const before = writer.status.progress;
    const result = await this.shop.jobs.follow(job, this.signal, (message) => {
      writer.enter("Running", "JobRunning", message);
      return writer.save();
    });
    this.spentJob = job.metadata.uid;
    this.inputs = ticketOf(job)?.inputs;
    this.left.clear();
    // A Job whose Pod is gone has left no figures.
    if (succeeded(result) && before)
      result.progress ??= progressOf({ deleted: before.remaining, remaining: 0 }, before.deleted);
    this.shop.metrics.deleted(this.platform, (result.progress?.deleted ?? 0) - (before?.deleted ?? 0));
    return result;
  }

  private record(type: "Normal" | "Warning", reason: string, message: string): Promise<void> {
    this.log[type === "Normal" ? "info" : "warn"]({ reason }, message);
    return this.orphaned ? Promise.resolve() : this.shop.events.record(this.request.object, type, reason, message);
  }
}
