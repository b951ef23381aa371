/** How a Job has ended. */
import * as z from "zod";
import { parseIfValid } from "../../../input/parse.js";
import { type Result, resultSchema, succeeded } from "../attempt.js";
import type { Explained, Trail } from "./state.js";
import { conditionOf, endOf, exitOf, hasStarted, isLive, outlivesCommand, sentence } from "./state.js";

/** Whether the Job has ended, and nothing is left of its Pod that could say how. */
export const isLost = ({ job, pod }: Trail): boolean => !pod && endOf(job) !== undefined;

/** It points to no log, since the Pod may be gone, and the next attempt removes it. */
export function resultOfJob(trail: Trail): Result {
  const { job, pod, obstacle } = trail;
  const name = `The Job ${job.metadata.name}`;
  const exit = exitOf(pod);
  const said = parseIfValid(resultSchema, exit?.message);
  // A Job is never ordered to make a dry run.
  const own = said && said.outcome !== "Planned" && succeeded(said) === (exit?.exitCode === 0) ? said : undefined;
  if (own && own.outcome !== "Cancelled") return own;
  if (exit?.exitCode === 0) {
    const advice = "Check that its image and arguments are the operator's.";
    return { outcome: "Error", message: `${name} exited 0, but did not report a deletion. ${advice}` };
  }
  // The command exits 0 only once it has verified that nothing is left.
  if (!exit && endOf(job)?.type === "Complete") return { outcome: "Completed", message: `${name} has succeeded.` };

  const late = conditionOf(job, ["FailureTarget", "Failed"])?.reason === "DeadlineExceeded";
  const when = obstacle && !hasStarted(pod) ? " before its Pod had started" : "";
  const interruption = late ? `${name} reached its deadline${when}.` : interruptionOf(trail);
  const crash = exit && !own ? crashOf(exit, said === undefined) : undefined;
  const parts = [interruption ?? `${name} ${own ? "was stopped by a signal" : "failed with no result"}.`];
  parts.push(own?.message ?? crash ?? obstacle ?? "", "The next attempt takes up what is left.");
  return {
    ...own,
    outcome: late ? "Incomplete" : interruption || own ? "Cancelled" : "Error",
    message: parts.filter(Boolean).join(" "),
  };
}

function interruptionOf({ job, deleted, pod }: Trail): string | undefined {
  const { name } = job.metadata;
  const subject = `The Pod of the Job ${name}`;
  if (deleted && !endOf(job)) return `The Job ${name} was deleted before it had ended.`;
  if (!pod) return `${subject} was deleted before the operator could read its result.`;
  const where = pod.spec.nodeName ? ` on the Node ${pod.spec.nodeName}` : "";
  // The first is the kubelet's own eviction or refusal, the second a drain, a preemption or a taint.
  const disruption = pod.status?.reason ? pod.status : conditionOf(pod, ["DisruptionTarget"]);
  if (disruption) return sentence(`${subject} was stopped${where} (${disruption.reason})`, disruption);
  const gone = pod.metadata.deletionTimestamp !== undefined || isLive(pod);
  if (gone && !outlivesCommand(pod)) return `${subject} was deleted${where} before it had ended.`;
  const init = pod.status?.initContainerStatuses?.find(({ state }) => state?.terminated?.exitCode);
  if (init && !exitOf(pod)) return `${subject} did not start, since its init container ${init.name} failed.`;
  return undefined;
}

/** With no result, the termination message is the runtime's complaint, or the end of the log. */
function crashOf(
  { reason = "Error", exitCode, message = "" }: Explained & { exitCode: number },
  quote: boolean,
): string {
  const lines = quote ? message.split("\n").filter((line) => line.trim()) : [];
  const line = lines.find((one) => one.startsWith("FATAL ERROR")) ?? lines.at(-1);
  const last = parseIfValid(z.object({ msg: z.string() }), line)?.msg ?? line;
  const how = `Its container ended with ${reason}, exit code ${exitCode}`;
  const text = last ? sentence(`${how}, after`, { message: last }) : `${how}.`;
  const starved = reason === "OOMKilled" || message.includes("heap out of memory");
  return starved ? `${text} If a Job's memory is too little for this cluster, use the InProcess runner.` : text;
}
