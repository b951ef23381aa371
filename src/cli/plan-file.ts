/** The files of `--out` and `--plan`. */
import { statSync, writeFileSync } from "node:fs";
import { clauseOf, Failure } from "../engine/errors.js";
import type { Report } from "../engine/report.js";
import { type Patience, readUpTo } from "../input/file.js";
import { isPlanText, PLAN_LIMIT_BYTES, parsePlan, planText, type SavedPlan } from "../operations/plan/format.js";
import { checkWritable } from "./output/writable.js";

export async function readPlanFile(path: string, patience: Patience): Promise<SavedPlan> {
  const bytes = await readUpTo(PLAN_LIMIT_BYTES, path === "-" ? process.stdin : path, patience).catch((error) => {
    patience.signal?.throwIfAborted();
    throw new Failure("InvalidInput", `--plan ${path} cannot be read: ${clauseOf(error)}.`);
  });
  return parsePlan(bytes, `--plan ${path}`);
}

/** Refuses a path that cannot be written, or that holds something else. What it returns saves a dry run's plan. */
export async function planWriter(
  path: string,
  patience: Patience,
): Promise<(report: Report, plan?: SavedPlan) => Report> {
  checkWritable("--out", path);
  const existing = statSync(path, { throwIfNoEntry: false });
  const start = existing?.isFile() && existing.size > 0 ? await readUpTo(4096, path, patience) : undefined;
  if (start && !isPlanText(start)) {
    throw new Failure("InvalidInput", `--out ${path} would replace a file that is not a saved plan. Name another.`);
  }
  return (report, plan) => {
    const older = start ? " The file still holds an older plan." : "";
    if (!plan) return { ...report, warnings: [...report.warnings, `No plan was saved in ${path}.${older}`] };
    try {
      writeFileSync(path, planText(plan));
      return report;
    } catch (error) {
      const message = `The plan was not saved in ${path}: ${clauseOf(error)}. ${report.message}`;
      return { ...report, outcome: "Error", message, planID: undefined };
    }
  };
}
