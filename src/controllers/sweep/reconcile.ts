/** Brings one Sweep up to date: it sweeps if that is due, counts its requests, and says when it sweeps next. */
import { isDeepStrictEqual } from "node:util";
import { SWEEPS, type Sweep, type SweepStatus } from "../../api/sweep.js";
import { Failure } from "../../engine/errors.js";
import { SUCCESSES } from "../../engine/report.js";
import { setConditions } from "../../kube/conditions.js";
import { type ObjectName, objectKey, timestamp } from "../../kube/objects.js";
import { clip } from "../deprovision/findings.js";
import { unchanged } from "../deprovision/request.js";
import { plain } from "../deprovision/status.js";
import type { SweepMetrics } from "./metrics.js";
import { Pass, type PassResult, type SweepContext } from "./pass.js";
import { deleteRequest, isCompleted, isOutdated, listRequests, withdraw } from "./requests.js";
import { nextTime } from "./schedule.js";
import { checkSpec } from "./spec.js";

const MOST_CLUSTERS = 100;
const MOST_LINES = 20;
/** A timer knows nothing of a clock that is set, or of a machine that sleeps. */
const LONGEST_WAIT_MS = 3_600_000;
/** The reasons of `Ready` that no sweep has given. */
const IDLE = ["Scheduled", "Suspended", "InvalidSpec"];

const stamp = (date: Date): string => `${date.toISOString().slice(0, 19)}Z`;

function judged(status: SweepStatus, ready: boolean, reason: string, message: string): SweepStatus {
  const verdicts = Object.entries({ Ready: ready, Degraded: !ready }).map(([type, holds]) => ({
    type,
    status: holds,
    reason,
    message: clip(message, 2000),
  }));
  return { ...status, conditions: setConditions(status.conditions, verdicts, status.observedGeneration) };
}

/** Resolves to the milliseconds after which to come back. */
export async function reconcile(
  context: SweepContext,
  metrics: SweepMetrics,
  name: ObjectName,
  signal: AbortSignal,
): Promise<number | undefined> {
  const { client } = context.leadership;
  const sweep = await client.find<Sweep>(SWEEPS, name);
  if (!sweep || sweep.metadata.deletionTimestamp) return undefined;
  const { spec, metadata } = sweep;
  const isNew = sweep.status.observedGeneration !== metadata.generation;
  let status: SweepStatus = {
    ...sweep.status,
    observedGeneration: metadata.generation ?? -1,
    nextSweepTime: undefined,
  };
  // A request holds a copy of the rules, which would outlive an `excludeTags` or a `keep` that is added.
  for (const request of isNew ? await listRequests(client, sweep) : [])
    if (isOutdated(sweep, request)) await withdraw(context, sweep, request, "the Sweep's rules have changed");
  let result: PassResult | undefined;
  try {
    checkSpec(spec);
    // Times that were missed make one sweep. A dry run also answers each change, since it only looks.
    const due =
      nextTime(spec, new Date(status.lastSweepTime ?? metadata.creationTimestamp)) <= new Date() ||
      (spec.dryRun && isNew);
    if (due && !spec.suspend) {
      const lastSweepTime = timestamp();
      result = await new Pass(context, sweep, signal).run();
      status = { ...statusAfter(result, status), lastSweepTime };
    }
    const next = stamp(nextTime(spec, new Date(status.lastSweepTime ?? metadata.creationTimestamp)));
    const ready = status.conditions?.find(({ type }) => type === "Ready");
    if (spec.suspend) status = judged(status, true, "Suspended", "It starts no sweep while spec.suspend is true.");
    else if (!result && (isNew || IDLE.includes(ready?.reason ?? "")))
      status = judged(status, true, "Scheduled", `It sweeps at ${next}.`);
    if (!spec.suspend) status.nextSweepTime = next;
  } catch (error) {
    if (signal.aborted || !(error instanceof Failure) || error.outcome !== "InvalidInput") throw error;
    status = judged(status, false, "InvalidSpec", error.message);
  }

  const own = await listRequests(client, sweep);
  const completed = own.filter(isCompleted);
  const surplus = completed.slice(0, Math.max(0, completed.length - spec.historyLimit));
  for (const request of surplus) await deleteRequest(client, request);
  const pruned = (status.pruned ?? 0) + surplus.length;
  status = plain({
    ...status,
    active: own.length - completed.length,
    removed: pruned + completed.length - surplus.length,
    pruned,
  });
  if (!isDeepStrictEqual(status, sweep.status))
    await client.patchStatus(SWEEPS, metadata, [...unchanged(sweep), { op: "add", path: "/status", value: status }]);
  await tell(context, metrics, sweep, status, result);
  return status.nextSweepTime === undefined
    ? undefined
    : Math.min(Math.max(1, Date.parse(status.nextSweepTime) - Date.now()), LONGEST_WAIT_MS);
}

function statusAfter(
  { outcome, message, clusters, unchecked, warnings, rejectedInputs }: PassResult,
  status: SweepStatus,
): SweepStatus {
  const findings = {
    found: clusters.length,
    spared: clusters.filter(({ decision }) => decision === "spared").length,
    clusters: clusters.slice(0, MOST_CLUSTERS),
    unchecked: unchecked.slice(0, MOST_LINES),
    warnings: warnings.slice(0, MOST_LINES).map((warning) => clip(warning)),
    rejectedInputs: rejectedInputs.length > 0 ? [...rejectedInputs] : undefined,
  };
  return judged(
    { ...status, ...findings },
    SUCCESSES.some((one) => one === outcome),
    outcome,
    message,
  );
}

async function tell(
  { events, log }: SweepContext,
  metrics: SweepMetrics,
  sweep: Sweep,
  status: SweepStatus,
  result?: PassResult,
): Promise<void> {
  const say = (type: "Normal" | "Warning", reason: string, message: string): Promise<void> => {
    log[type === "Normal" ? "info" : "warn"]({ sweep: objectKey(sweep.metadata), reason }, message);
    return events.record(sweep, type, reason, message);
  };
  const ready = status.conditions?.find(({ type }) => type === "Ready");
  const gone = (status.removed ?? 0) - (sweep.status.removed ?? 0);
  if (gone > 0) await say("Normal", "Removed", `${gone} more removed, ${status.removed} in all.`);
  if (ready?.reason === "InvalidSpec" && sweep.status.observedGeneration !== status.observedGeneration)
    await say("Warning", ready.reason, ready.message);
  if (!result) return;
  metrics.ended(result.outcome);
  await say(
    ready?.status === "True" ? "Normal" : "Warning",
    result.outcome,
    `${result.message} It sweeps next at ${status.nextSweepTime}.`,
  );
  const known = new Set(sweep.status.clusters?.map(({ request }) => request));
  for (const { infraID, decision, reason, request } of status.clusters ?? []) {
    if (decision === "marked") await say("Normal", "Marked", `${infraID}: ${reason}.`);
    if (request && !known.has(request))
      await say("Normal", "Requested", `${infraID} is removed by the ClusterDeprovision ${request}.`);
  }
}
