/** What a request's status and the metrics make of its Job. */
import { type Result, succeeded } from "./attempt.js";
import { progressOf } from "./findings.js";
import type { Job } from "./jobs.js";
import type { Request } from "./request.js";
import type { Shared } from "./shared.js";
import type { StatusWriter } from "./status.js";
import { platformOf } from "./target.js";

/** Keeps the status true until the Job has ended, and resolves to its result. */
export async function followJob(
  job: Job,
  request: Request,
  writer: StatusWriter,
  { jobs, metrics }: Shared,
  signal: AbortSignal,
): Promise<Result> {
  const before = writer.status.progress;
  const result = await jobs.follow(job, signal, (message) => {
    writer.enter("Running", "JobRunning", message);
    return writer.save();
  });
  // A Job whose Pod is gone has left no figures.
  if (succeeded(result) && before)
    result.progress ??= progressOf({ deleted: before.remaining, remaining: 0 }, before.deleted);
  metrics.deleted(platformOf(request.spec), (result.progress?.deleted ?? 0) - (before?.deleted ?? 0));
  return result;
}
