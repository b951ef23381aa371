/** The command of the operator's Jobs. It is hidden, and its flags are no contract: one image holds both sides. */
import { writeFile } from "node:fs/promises";
import { Command } from "commander";
import { messageOf } from "../engine/errors.js";
import type { Report } from "../engine/report.js";
import { execute, reportOf } from "./execute.js";
import { valueFlag } from "./flags.js";
import type { Session } from "./session.js";

interface Flags {
  readonly order: unknown;
  readonly credentials?: string;
  readonly certificates?: string;
  readonly metadata?: string;
  readonly result: string;
}

export function runJobCommand(): Command {
  return new Command("run-job")
    .description("Carries out one attempt that the operator has delegated.")
    .addOption(valueFlag("--order <json>", "the spec and the pinned target", JSON.parse).makeOptionMandatory())
    .addOption(valueFlag("--credentials <dir>", "the mounted credentials"))
    .addOption(valueFlag("--certificates <dir>", "the mounted certificates"))
    .addOption(valueFlag("--metadata <dir>", "the mounted metadata"))
    .addOption(valueFlag("--result <file>", "where the result goes").makeOptionMandatory())
    .action((flags: Flags) =>
      execute({ output: "json", logLevel: "info", timeout: 0 }, (session) => runJob(flags, session)),
    );
}

async function runJob(flags: Flags, { options: { signal, onEvent }, log }: Session): Promise<Report> {
  const [{ attempt, orderSchema, resultOf }, { readMounts, terminationMessage }] = await Promise.all([
    import("../controllers/deprovision/attempt.js"),
    import("../controllers/deprovision/job-files.js"),
  ]);
  const order = orderSchema.parse(flags.order);
  const report = await readMounts(flags)
    .then((inputs) => attempt(order, inputs, { ambient: false, signal, onEvent }))
    .catch(reportOf);
  await writeFile(flags.result, terminationMessage(resultOf(report, order))).catch((error: unknown) =>
    log.warn(`The operator will see only the exit code: ${messageOf(error)}`),
  );
  return report;
}
