/** What a request's status and the metrics make of its Job. */

import { objectKey } from "../../../kube/objects.js";
import { type Result, resultSchema, succeeded } from "../attempt.js";
import { progressOf } from "../findings.js";
import { platformLabel } from "../metrics.js";
import type { Deprovision } from "../request.js";
import type { Shared } from "../shared.js";
import type { StatusWriter } from "../status.js";
import { originOf } from "./manifest.js";
import { isLost, resultOfJob } from "./result.js";
import { hasStarted, type Job, type Trail } from "./state.js";

const BLOCKED = "JobBlocked";
/** Hive's requests have only the second. */
const FAILURES = ["Degraded", "DeprovisionFailed"];
/** The messages of attempts that got no Pod to run, besides those that were refused or had invalid input. */
const NEVER_RAN = /^The Job \S+ (cannot be created|reached its deadline before its Pod had started)/;
const UNTRUSTED = /self.signed cert|unable.to.(get.(local.)?issuer|verify)/i;

function judge(writer: StatusWriter, status: boolean, reason: string, message: string): void {
  writer.judge(FAILURES.map((type) => ({ type, status, reason, message })));
}

function warn({ object }: Deprovision, { log, events }: Shared, reason: string, message: string): Promise<void> {
  log.warn({ apiVersion: object.apiVersion, deprovision: objectKey(object.metadata), reason }, message);
  return events.record(object, "Warning", reason, message);
}

export const isDelegated = ({ spec }: Deprovision, { runner }: Shared): boolean => (spec.runner ?? runner) === "Job";

/** Removes `job`, and keeps the status true until nothing of an earlier attempt runs. */
export async function clearJob(
  job: Job | undefined,
  request: Deprovision,
  writer: StatusWriter,
  shared: Shared,
  signal: AbortSignal,
): Promise<void> {
  await shared.jobs.clear(request, job, isDelegated(request, shared), signal, async (obstacle) => {
    const known = writer.failure?.message === obstacle;
    writer.enter("Running", BLOCKED, obstacle);
    judge(writer, true, BLOCKED, obstacle);
    await writer.save();
    if (!known) await warn(request, shared, BLOCKED, obstacle);
  });
  // It may be an earlier leader that said so.
  if (writer.failure?.reason === BLOCKED) judge(writer, false, "AsExpected", "Nothing of the earlier Job runs.");
}

/** Keeps the status true until the Job has ended, and resolves to its result. */
export async function followJob(
  job: Job,
  request: Deprovision,
  writer: StatusWriter,
  shared: Shared,
  signal: AbortSignal,
): Promise<Result> {
  const { progress: before, phase, conditions = [] } = writer.status;
  const { name } = job.metadata;
  const { jobs, metrics } = shared;

  const caveat = caveatOf(job);
  const withCaveat = (warnings: readonly string[] = []): string[] => [...new Set([...warnings, caveat ?? []].flat())];
  if (caveat && !writer.status.warnings?.includes(caveat)) {
    writer.note({ warnings: withCaveat(writer.status.warnings) });
    await warn(request, shared, "SettingWithheld", caveat);
  }

  // An earlier leader may have seen an obstacle of which nothing is left.
  const { failure } = writer;
  let told = failure?.reason === BLOCKED ? failure.message : undefined;
  const neverRan = failure && (["Refused", "InvalidInput"].includes(failure.reason) || NEVER_RAN.test(failure.message));
  const trail: Trail = { job, obstacle: told };
  await jobs.follow(trail, signal, async () => {
    const { obstacle, pod } = trail;
    const doing = hasStarted(pod) ? "is carrying out the plan" : "waits for its Pod to start";
    writer.enter("Running", obstacle ? BLOCKED : "JobRunning", obstacle ?? `The Job ${name} ${doing}.`);
    if (obstacle) judge(writer, true, BLOCKED, obstacle);
    else if (told || (neverRan && hasStarted(pod)))
      judge(writer, false, "AsExpected", `Nothing holds the Job ${name} up any more.`);
    await writer.save();
    if (obstacle && obstacle !== told) await warn(request, shared, BLOCKED, obstacle);
    told = obstacle;
  });

  // And it may have recorded this end, while the Pod was still there.
  const ready = conditions.find(({ type }) => type === "Ready");
  const recorded = resultSchema.safeParse({ outcome: ready?.reason, message: ready?.message }).data;
  if (recorded && phase === "Blocked" && writer.status.phase === "Blocked" && isLost(trail)) return recorded;

  const result = resultOfJob(trail);
  // A Pod that is gone has left no figures, and one that followed a suspension has not counted what went before it.
  if (succeeded(result) && before && (result.progress?.deleted ?? 0) < before.total)
    result.progress = progressOf({ deleted: before.remaining, remaining: 0 }, before.deleted);
  metrics.deleted(platformLabel(request.spec), (result.progress?.deleted ?? 0) - (before?.deleted ?? 0));
  // The operator has just planned over the same connections, so it trusts an authority that the Job does not.
  if (!succeeded(result) && UNTRUSTED.test(result.message))
    result.message += " A Job gets further authorities from the operator's --job-ca-bundle.";
  if (!caveat) return result;
  const message = succeeded(result) ? result.message : `${result.message} ${caveat}`;
  return { ...result, message, warnings: withCaveat(result.warnings) };
}

function caveatOf(job: Job): string | undefined {
  const names = originOf(job)?.withheld ?? [];
  if (names.length === 0) return undefined;
  const advice = names.some((name) => /proxy/i.test(name)) ? " --job-proxy-secret gives Jobs a proxy." : "";
  return `The Job runs without the operator's ${names.join(" and ")}, since a password of the operator's may not enter this namespace.${advice}`;
}
