/** The tree of commands. A command's file declares its flags, and imports what does the work only when it runs. */

import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { awsTagDeprovisionCommand } from "./commands/aws-tag-deprovision.js";
import { completeCommand, completionCommand } from "./commands/completion.js";
import { deleteCommand } from "./commands/delete-cluster.js";
import { destroyBootstrapCommand } from "./commands/destroy-bootstrap.js";
import { destroyClusterCommand } from "./commands/destroy-cluster.js";
import { operatorCommand } from "./commands/operator.js";
import { runJobCommand } from "./commands/run-job.js";
import { scanCommand } from "./commands/scan.js";
import { sweepCommand } from "./commands/sweep.js";

const DESTROY_EXAMPLES = `
Examples:
  teardown destroy cluster --dir ./demo --dry-run
  teardown destroy bootstrap --dir ./demo --wait 30m`;

const EPILOGUE = `
Examples:
  teardown destroy cluster --dir ./demo --dry-run
  teardown destroy cluster --dir ./demo
  teardown scan --platform aws --all-regions
  teardown sweep --platform aws --all-regions --match 'ci-*' --older-than 2d

Exit codes:
  0  verified gone, planned, or nothing found    3  something is left or unchecked
  1  unexpected failure                          4  credentials missing or wrong
  2  bad flags or file                           5  unsafe request, refused`;

export function program(): Command {
  const destroy = new Command("destroy").description("remove a cluster, or its bootstrap resources");
  destroy.addHelpText("after", DESTROY_EXAMPLES);
  destroy.addCommand(destroyClusterCommand());
  destroy.addCommand(destroyBootstrapCommand());

  const root = new Command("teardown").description(`${manifest.description}.`).version(manifest.version);
  root.addCommand(destroy);
  root.addCommand(deleteCommand());
  root.addCommand(scanCommand());
  root.addCommand(sweepCommand());
  root.addCommand(awsTagDeprovisionCommand());
  root.addCommand(operatorCommand());
  root.addCommand(completionCommand());
  root.addCommand(completeCommand(root), { hidden: true });
  root.addCommand(runJobCommand(), { hidden: true });
  return throwOnExit(root.addHelpText("after", EPILOGUE));
}

/** A bad flag is an outcome like any other, so the caller reports it. */
function throwOnExit(command: Command): Command {
  for (const child of command.commands) throwOnExit(child);
  return command.exitOverride().configureOutput({ outputError: () => {} });
}
