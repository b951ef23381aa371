/** The frame of every command that ends in a report. `--help` loads this, so the rest is imported on use. */
import { messageOf, outcomeOf } from "../engine/errors.js";
import { emptyReport, type Report } from "../engine/report.js";
import { EXIT_CODES, exitWith } from "./exit.js";
import type { OutputFlags } from "./flags.js";
import { printableJson } from "./output/text.js";
import type { Session } from "./session.js";

export function reportOf(error: unknown): Report {
  return emptyReport(outcomeOf(error), messageOf(error));
}

/** In text, a run that could not start has no result, so its message goes to stderr. */
export async function finish(
  result: Pick<Report, "outcome">,
  lines: readonly string[],
  output: OutputFlags["output"],
  {
    cancelledCode = EXIT_CODES.Cancelled,
    ids,
    csv,
  }: { cancelledCode?: number; ids?: readonly string[]; csv?: string } = {},
): Promise<never> {
  const { outcome } = result;
  const { render } = await import("./output/terminal.js");
  const code = outcome === "Cancelled" ? cancelledCode : EXIT_CODES[outcome];
  const failed = ["InvalidInput", "AuthenticationFailed", "Refused", "Error"].includes(outcome);
  // A table has no room for what went wrong.
  if (failed || csv !== undefined)
    process.stderr.write(render(output === "json" ? lines.slice(0, 1) : lines, process.stderr, ids));
  return exitWith(
    code,
    output === "json" ? printableJson(result) : failed ? "" : (csv ?? render(lines, process.stdout, ids)),
  );
}

/** Runs `work`, prints its report (or that of what it throws), draws the graph, and exits. */
export async function execute(flags: OutputFlags, work: (session: Session) => Promise<Report>): Promise<never> {
  const [{ Session }, { idsIn, reportLines }, { keepHeapSmall }] = await Promise.all([
    import("./session.js"),
    import("./output/result.js"),
    import("./heap.js"),
  ]);
  keepHeapSmall();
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
  const lines = reportLines(report, { dryRun: flags.dryRun, full: session.full, subject: session.subject });
  for (const line of lines.filter(Boolean)) session.copy?.(EXIT_CODES[report.outcome] === 0 ? "info" : "error", line);
  return finish(report, lines, flags.output, { cancelledCode: session.cancelledCode, ids: idsIn(report) });
}
