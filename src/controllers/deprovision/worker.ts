/** Serves one revision of one request: it makes attempts until one succeeds, or until it is stopped. */

import type { Logger } from "pino";
import type { Status } from "../../api/clusterdeprovision.js";
import { platformOf } from "../../api/deprovision-spec.js";
import { backoff, sleep, systemClock } from "../../engine/clock.js";
import { messageOf } from "../../engine/errors.js";
import { objectKey } from "../../kube/objects.js";
import { AWAITS_SECRET, referencesOf, versionOfInputs } from "../tenancy/inputs.js";
import { type Result, resultOfError, succeeded } from "./attempt.js";
import { kindsLine, planLine } from "./findings.js";
import { clearJob, followJob, isDelegated } from "./jobs/delegation.js";
import { originOf } from "./jobs/manifest.js";
import type { Job } from "./jobs/state.js";
import { Launch } from "./launch.js";
import { platformLabel } from "./metrics.js";
import { optionNameIn } from "./options.js";
import { Pace } from "./pace.js";
import { Reporter } from "./reporter.js";
import type { Deprovision } from "./request.js";
import type { Shared } from "./shared.js";
import { StatusWriter } from "./status.js";
import { Recorder } from "./stored/recorder.js";
import { labelOf } from "./target.js";

const RETRY_MS = [5000, 300_000] as const;
/** A crowd says that it is queued little by little, so that the telling does not hold up the work. */
const QUEUED_SPACING_MS = 50;
/** Events last an hour, so a request that has no status to hold its failure tells it again. */
const RETELL_MS = 1_800_000;

export class Worker {
  /** Never rejects. */
  readonly done: Promise<void>;
  /** Set when its namespace is deleted: the attempt under way runs to its end, and no other follows. */
  orphaned = false;
  private readonly stopper = new AbortController();
  private readonly signal = this.stopper.signal;
  private readonly log: Logger;
  private writer?: StatusWriter;
  private launch?: Launch;
  /** The version of the inputs that the last attempt used. */
  private inputs?: string;
  /** The UID of the Job whose end is in the status already. */
  private spentJob?: string;
  /** Whether the last attempt failed just as the one before it. */
  private repeating = false;
  /** Until when a repeat of that failure is no event. */
  private tellAt = Infinity;
  /** Whether its next attempt lets new requests go first. */
  private patient: boolean;

  /** An `inherited` request was there when this process began to lead. */
  constructor(
    readonly request: Deprovision,
    private readonly shared: Shared,
    inherited: boolean,
  ) {
    // Hive's status has no phase, and only the pin shows that an attempt has begun.
    const { phase, target } = request.status;
    this.patient = inherited && !(phase ? phase === "Running" : target);
    const { apiVersion, metadata } = request.object;
    const { signal } = shared.leadership;
    const stop = (): void => this.stop();
    this.log = shared.log.child({ apiVersion, deprovision: objectKey(metadata) });
    signal.addEventListener("abort", stop);
    this.done = this.serve().finally(() => signal.removeEventListener("abort", stop));
  }

  get status(): Status {
    return this.writer?.status ?? this.request.status;
  }

  /** Whether this process is deleting for it at this moment. */
  get underWay(): boolean {
    return this.launch?.underWay ?? false;
  }

  stop(): void {
    this.stopper.abort();
  }

  /** What was left at the last look. */
  remains(): string {
    const { progress, blockers = [], plan = [], target } = this.status;
    const cluster = target ? labelOf(target) : (this.request.spec.infraID ?? "its cluster");
    if (!progress) return `What is left of ${cluster} has not been listed.`;
    const count = `Of ${cluster}, ${progress.remaining} left`;
    if (progress.remaining === 0) return `${count}.`;
    const left = this.launch?.reporter.left;
    if (left) return `${count}: ${kindsLine([...left.values()])}.`;
    const sample = plan.flatMap(({ kind, sample }) => sample.map(({ id }) => ({ kind, id })));
    return `${count}. Last seen: ${kindsLine(blockers.length > 0 ? blockers : sample)}.`;
  }

  private async serve(): Promise<void> {
    for (let failures = 1; !this.signal.aborted; failures++) {
      const first = this.writer === undefined;
      try {
        if (await this.step()) return;
      } catch (error) {
        if (!this.signal.aborted && !this.orphaned) this.log.warn(messageOf(error));
      }
      if (this.orphaned) return;
      // A new leader goes on with the back-off where the last one had got to.
      if (first && this.repeating) failures += Math.floor(Math.log2(1 + (this.writer?.failingMs ?? 0) / RETRY_MS[0]));
      const mended = await this.pause(backoff(systemClock, failures, ...RETRY_MS));
      if (mended) failures = 0;
      this.patient = !mended;
    }
  }

  /** Waits for `ms`, or until an input changes, and says whether one has. */
  private async pause(ms: number): Promise<boolean> {
    const end = systemClock.now() + ms;
    while (systemClock.now() < end && !this.signal.aborted) {
      await sleep(systemClock, Math.min(this.shared.pollMs(), end - systemClock.now()), this.signal).catch(() => {});
      if (this.inputs === undefined || this.signal.aborted) continue;
      if ((await this.versionOfInputs().catch(() => this.inputs)) !== this.inputs) return true;
    }
    return false;
  }

  private versionOfInputs(): Promise<string> {
    const { request, shared } = this;
    const equipment = isDelegated(request, shared) && !request.spec.dryRun ? shared.jobs.equipment : [];
    const named = [...referencesOf(request.spec), ...equipment];
    return versionOfInputs(shared.leadership.client, request.object.metadata.namespace, named);
  }

  /** Resolves to whether there is no more to do. The cache may lag, so it starts from the server's copy. */
  private async step(): Promise<boolean> {
    const { shared, signal } = this;
    this.inputs = undefined;
    const request = await this.request.reread();
    if (!request) return false;
    if (request.status.completed) return new StatusWriter(request, signal).save().then(() => true);
    const writer = (this.writer ??= new StatusWriter(request, signal));
    const adopted = request.eventsOnly ? undefined : await this.adoptJob(writer);
    if (request.spec.suspend) {
      const known = writer.status.conditions?.some(({ reason }) => reason === "Suspended");
      writer.enter("Pending", "Suspended", `Nothing runs while ${optionNameIn(request.spec, "suspend")} is true.`);
      await writer.save();
      if (!known) await this.record("Normal", "Suspended", "Nothing runs until it is resumed.");
      return true;
    }

    const { began, started } = adopted
      ? { began: Date.parse(adopted.metadata.creationTimestamp), started: adopted }
      : await this.inTurn(writer);
    const result = "outcome" in started ? started : await this.follow(started, writer);
    signal.throwIfAborted();
    shared.metrics.ended(platformLabel(request.spec), result.outcome, Math.max(0, Date.now() - began) / 1000);
    this.repeating = writer.repeats(result);
    if (!this.repeating) this.tellAt = 0;
    const rejected = result.outcome === "AuthenticationFailed" && platformOf(request.spec).access.locksOut;
    if (this.inputs !== undefined && this.inputs !== writer.status.rejectedInputs)
      writer.note({ rejectedInputs: rejected ? this.inputs : undefined });
    writer.end(result);
    await writer.save();
    if (systemClock.now() < this.tellAt) {
      this.log.debug({ reason: result.outcome }, result.message);
      return false;
    }
    this.tellAt = request.eventsOnly ? systemClock.now() + RETELL_MS : Infinity;
    const fine = result.outcome === "Completed" || result.outcome === "Planned";
    const kinds =
      (request.spec.dryRun || result.outcome === "Planned") && result.plan?.length
        ? ` The plan: ${planLine(result)}.`
        : "";
    await this.record(fine ? "Normal" : "Warning", result.outcome, result.message + kinds);
    return succeeded(result);
  }

  /** The Job of this revision, if its end is still to be recorded. Any other is removed first. */
  private async adoptJob(writer: StatusWriter): Promise<Job | undefined> {
    const { request, shared } = this;
    const job = await shared.jobs.find(request);
    const open = job && job.metadata.uid !== this.spentJob && !job.metadata.deletionTimestamp;
    if (open && originOf(job)?.revision === request.revision) return job;
    await clearJob(job, request, writer, shared, this.signal);
    return undefined;
  }

  private async inTurn(writer: StatusWriter): Promise<{ began: number; started: Result | Job }> {
    const { capacity } = this.shared;
    const pace = new Pace(capacity, this.request.object.metadata.namespace ?? "", () => this.orphaned);
    if (writer.status.phase !== "Blocked" && pace.mustQueue) {
      writer.enter("Pending", "Queued", "It waits for a turn, since the operator is at its --concurrency.");
      writer.saveSoon(capacity.queued * QUEUED_SPACING_MS);
    }
    try {
      await pace.begin(this.patient, this.signal);
      return { began: Date.now(), started: await this.attempt(writer, pace) };
    } finally {
      pace.end();
    }
  }

  private async attempt(writer: StatusWriter, pace: Pace): Promise<Result | Job> {
    const reporter = new Reporter(this.request, writer, this.shared, this.log);
    const launch = (this.launch = new Launch(this.request, writer, reporter, pace, this.shared));
    try {
      this.inputs = await this.versionOfInputs();
      const verdict = await this.request.verdict?.();
      if (verdict || this.inputs !== writer.status.rejectedInputs)
        return verdict ?? (await launch.run(this.inputs, this.signal));
      return { outcome: "AuthenticationFailed", message: writer.failure?.message ?? AWAITS_SECRET };
    } catch (error) {
      return resultOfError(error);
    } finally {
      launch.underWay = false;
    }
  }

  private async follow(job: Job, writer: StatusWriter): Promise<Result> {
    const result = await followJob(job, this.request, writer, this.shared, this.signal);
    const recorder = new Recorder(this.shared.leadership.client, this.request, writer, this.signal);
    await recorder.afterJob(result);
    const recorded = await recorder.close(result);
    this.spentJob = job.metadata.uid;
    this.inputs = originOf(job)?.inputs;
    this.launch = undefined;
    return recorded;
  }

  private record(type: "Normal" | "Warning", reason: string, message: string): Promise<void> {
    this.log[type === "Normal" ? "info" : "warn"]({ reason }, message);
    return this.shared.events.record(this.request.object, type, reason, message);
  }
}
