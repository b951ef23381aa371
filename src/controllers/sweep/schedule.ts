import { Cron } from "croner";
import type { SweepSpec } from "../../api/sweep.js";
import { clauseOf, Failure } from "../../engine/errors.js";

/** The first time of the schedule after `since`. Throws `Failure("InvalidInput")`. */
export function nextTime({ schedule, timeZone }: Pick<SweepSpec, "schedule" | "timeZone">, since: Date): Date {
  const invalid = (message: string): Failure => new Failure("InvalidInput", message);
  const text = schedule.trim();
  if (!/^(@\w+|\S+(\s+\S+){4})$/.test(text))
    throw invalid("spec.schedule must have five fields, such as 30 2 * * *, or be a word such as @daily.");
  try {
    new Intl.DateTimeFormat("en", { timeZone }).format();
  } catch {
    throw invalid(`spec.timeZone ${timeZone} is not a time zone, such as Europe/Berlin.`);
  }
  let next: Date | null;
  try {
    next = new Cron(text, { timezone: timeZone }).nextRun(since);
  } catch (error) {
    throw invalid(`spec.schedule cannot be read: ${clauseOf(error).replace(/^CronPattern: /, "")}.`);
  }
  if (!next) throw invalid(`spec.schedule ${text} never comes.`);
  return next;
}
