/** The frame of every command that ends in a report. `--help` loads this, so the rest is imported on use. */
import { messageOf, outcomeOf } from "../engine/errors.js";
import { emptyReport, type Report } from "../engine/report.js";
import { EXIT_CODES, exitWith } from "./exit.js";
import type { OutputFlags } from "./flags.js";
import { reportLines } from "./output/result.js";
import { printableJson, printableLines } from "./output/text.js";
import type { Session } from "./session.js";

export function reportOf(error: unknown): Report {
  return emptyReport(outcomeOf(error), messageOf(error));
}

/** In text, a run that could not start has no result, so its message goes to stderr. */
export function finish(
  result: Pick<Report, "outcome">,
  lines: readonly string[],
  output: OutputFlags["output"],
  cancelledCode = EXIT_CODES.Cancelled,
): Promise<never> {
  const { outcome } = result;
  const code = outcome === "Cancelled" ? cancelledCode : EXIT_CODES[outcome];
  const failed = ["InvalidInput", "AuthenticationFailed", "Refused", "Error"].includes(outcome);
  if (failed) process.stderr.write(printableLines(output === "json" ? lines.slice(0, 1) : lines));
  return exitWith(code, output === "json" ? printableJson(result) : failed ? "" : printableLines(lines));
}

/** Runs `work`, prints its report (or that of what it throws), draws the graph, and exits. */
export async function execute(flags: OutputFlags, work: (session: Session) => Promise<Report>): Promise<never> {
  const { Session } = await import("./session.js");
  const session = new Session(flags);
  let report: Report;
  try {
    const graph =
      flags.graph === undefined ? undefined : (await import("./output/graph-file.js")).graphFile(flags.graph);
    report = await work(session);
    if (graph) report = await graph(report, session.plan, flags.dryRun ?? false);
  } catch (error) {
    report = reportOf(error);
    if (report.outcome === "Error" && error instanceof Error) session.log.debug(error.stack);
  }
  session.close();
  return finish(report, reportLines(report, flags.dryRun ?? false), flags.output, session.cancelledCode);
}
