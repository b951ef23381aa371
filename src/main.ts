#!/usr/bin/env node
import { CommanderError } from "commander";
import { finish, reportOf } from "./cli/execute.js";
import { catchStrays } from "./cli/output/strays.js";
import { program } from "./cli/program.js";
import { emptyReport } from "./engine/report.js";
import { emptyScan } from "./operations/scan/report.js";
import { emptySweep } from "./operations/sweep/report.js";

catchStrays();
// A reader that goes away, as `head` does, must not stop a teardown halfway.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

/** Reports what no command did. The flags may not have parsed, so the format is read from the words themselves. */
function fail(error: unknown): Promise<never> {
  const json = /\0(--output[=\0]|-o\0?)json\0/i.test(`${process.argv.join("\0")}\0`);
  const report = error instanceof CommanderError ? emptyReport("InvalidInput", usageMessage(error)) : reportOf(error);
  const [, , command] = process.argv;
  const result = command === "scan" ? emptyScan(report) : command === "sweep" ? emptySweep(report) : report;
  return finish(result, [`${report.outcome}: ${report.message}`], json ? "json" : "text");
}

function usageMessage({ code, message }: CommanderError): string {
  if (code === "commander.help") return "a command is missing.";
  return `${message
    .replace(/^error: /, "")
    .replace(/\n\((Did you mean.*)\)$/, ". $1")
    .replace(/[^.?]$/, "$&.")} See --help.`;
}

process.on("uncaughtException", (error) => void fail(error));
try {
  await program().parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError && error.exitCode === 0)) await fail(error);
}
