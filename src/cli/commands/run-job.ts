/** The command of the operator's Jobs. It is hidden, and its flags are no contract: one image holds both sides. */
import { Command } from "commander";
import { messageOf } from "../../engine/errors.js";
import { emptyReport } from "../../engine/report.js";
import { reportOf } from "../execute.js";
import { EXIT_CODES, exitWith } from "../exit.js";
import { listFlag, valueFlag } from "../flags.js";
import { printableLines } from "../output/text.js";

interface Flags {
  readonly order: unknown;
  readonly credentials?: string;
  readonly certificates?: string;
  readonly metadata?: string;
  readonly planPart?: readonly string[];
  readonly recordPart?: readonly string[];
  readonly result: string;
}

export function runJobCommand(): Command {
  return new Command("run-job")
    .description("Carries out one attempt that the operator has delegated.")
    .addOption(valueFlag("--order <json>", "the spec and the pinned target", JSON.parse).makeOptionMandatory())
    .addOption(valueFlag("--credentials <dir>", "the mounted credentials"))
    .addOption(valueFlag("--certificates <dir>", "the mounted certificates"))
    .addOption(valueFlag("--metadata <dir>", "the mounted metadata"))
    .addOption(listFlag("--plan-part <dir>", "a mounted part of the approved plan"))
    .addOption(listFlag("--record-part <dir>", "a mounted part of the summary of what is deleted"))
    .addOption(valueFlag("--result <file>", "where the result goes").makeOptionMandatory())
    .action(runJob);
}

/** The log is JSON lines, and so is the report on stdout, since a Pod's log holds both. */
async function runJob(flags: Flags): Promise<never> {
  const [{ Session }, { serviceLogger }, { keepHeapSmall }] = await Promise.all([
    import("../session.js"),
    import("../output/log.js"),
    import("../heap.js"),
  ]);
  keepHeapSmall();
  const log = serviceLogger("info");
  // A container's first process ignores SIGTERM until it has a handler, so this precedes the slow imports.
  const session = new Session({ output: "json", logLevel: "info" }, log);
  const { signal, onEvent } = session.options;
  const [{ attempt, attemptSpecSchema, resultOf }, { readDeletions, readMounts, readPlan, terminationMessage }] =
    await Promise.all([
      import("../../controllers/deprovision/attempt.js"),
      import("../../controllers/deprovision/jobs/files.js"),
    ]);
  const { data: order, error } = attemptSpecSchema.safeParse(flags.order);
  const mismatch = "The Job cannot read its order, so its image is not of the operator's version";
  const report = order
    ? await Promise.all([readMounts(flags), readPlan(flags.planPart, order)])
        .then(([inputs, plan]) => attempt(order, inputs, { ambient: false, signal, onEvent, log, plan }))
        .catch(reportOf)
    : emptyReport("InvalidInput", `${mismatch} (${error.issues[0]?.path.join(".")}: ${error.issues[0]?.message}).`);
  session.close();
  const { outcome, message } = report;
  const result = order ? resultOf(report, order) : { outcome, message };
  const { writeFile } = await import("node:fs/promises");
  await writeFile(flags.result, terminationMessage(result, await readDeletions(flags.recordPart, report))).catch(
    (error: unknown) => log.warn(`The operator will see only the exit code: ${messageOf(error)}`),
  );
  const code = outcome === "Cancelled" ? session.cancelledCode : EXIT_CODES[outcome];
  log[code === 0 ? "info" : "error"]({ reason: outcome }, message);
  return exitWith(code, printableLines([JSON.stringify(report)]));
}
