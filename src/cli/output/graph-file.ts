import { writeFile } from "node:fs/promises";
import { extname } from "node:path";
import { Failure, messageOf } from "../../engine/errors.js";
import type { Plan } from "../../engine/events.js";
import type { Report } from "../../engine/report.js";
import { toDot } from "./graph.js";
import { checkWritable } from "./writable.js";

/**
 * Refuses a path that cannot be written, while nothing has been deleted yet. The function that it returns draws the
 * graph. A failure by then is only a warning in the report, whose outcome is about the cloud.
 */
export function graphFile(path: string): (report: Report, plan: Plan | undefined, dryRun: boolean) => Promise<Report> {
  const extension = extname(path).toLowerCase();
  if (!["", ".dot", ".gv", ".svg"].includes(extension))
    throw new Failure("InvalidInput", `--graph ${path} cannot be written: its name must end in .svg, .dot or .gv.`);
  checkWritable("--graph", path);
  return async (report, plan, dryRun) => {
    if (!plan && report.planned.length + report.remaining.length === 0 && report.outcome !== "NothingFound")
      return report;
    try {
      const dot = toDot(report, plan?.edges() ?? [], dryRun);
      await writeFile(path, extension === ".svg" ? await toSvg(dot) : dot);
      return report;
    } catch (error) {
      return { ...report, warnings: [...report.warnings, `--graph ${path} was not written: ${messageOf(error)}.`] };
    }
  };
}

async function toSvg(dot: string): Promise<string> {
  const { instance } = await import("@viz-js/viz");
  return (await instance()).renderString(dot, { format: "svg" });
}
