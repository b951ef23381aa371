import { join } from "node:path";
import { Command } from "commander";
import { Failure } from "../../engine/errors.js";
import type { Report } from "../../engine/report.js";
import { BOOTSTRAP_OPTIONS, type BootstrapOptions } from "../../operations/options.js";
import { execute } from "../execute.js";
import { addOutputFlags, valueFlag } from "../flags.js";
import { addOptionFlags, optionsOf } from "../option-flags.js";
import { addPlatformFlags, type PlatformFlags } from "../platform-flags.js";
import type { Session } from "../session.js";

interface Flags extends PlatformFlags {
  readonly dir?: string;
}

const EXAMPLES = `
Examples:
  teardown destroy bootstrap --dir ./demo --dry-run
  teardown destroy bootstrap --dir ./demo --wait 45m`;

export function destroyBootstrapCommand(): Command {
  const command = new Command("bootstrap")
    .summary("remove a cluster's bootstrap machine")
    .description("Removes the bootstrap machine, what only it uses, and its Node, once bootstrapping is complete.")
    .optionsGroup("The cluster:")
    .addOption(valueFlag("--dir <dir>", 'the directory of metadata.json (default: ".")'));
  addOptionFlags(addPlatformFlags(command, { all: false }), BOOTSTRAP_OPTIONS);
  command.options.find(({ long }) => long === "--wait")?.conflicts("force");
  return addOutputFlags(command, { graph: true })
    .addHelpText("after", EXAMPLES)
    .action((flags: Flags) => execute(flags, (session) => removeBootstrap(flags, session)));
}

async function removeBootstrap(flags: Flags, session: Session): Promise<Report> {
  const [{ destroyBootstrap }, { nameOf, targetFromFile }, { installerLog }] = await Promise.all([
    import("../../operations/bootstrap/index.js"),
    import("../target.js"),
    import("../install-dir.js"),
  ]);
  const { dir = "." } = flags;
  const { kubeconfig, ...options } = optionsOf<BootstrapOptions>(BOOTSTRAP_OPTIONS, flags);
  // A typo must not turn the check off.
  const { existsSync } = await import("node:fs");
  if (kubeconfig && options.waitMs === undefined && !existsSync(kubeconfig)) {
    throw new Failure("InvalidInput", `--kubeconfig ${kubeconfig}: there is no such file.`);
  }
  const { target, account, access } = await targetFromFile(join(dir, "metadata.json"), flags, session);
  session.cluster = nameOf(target);
  if (!flags.dryRun) session.copy = installerLog(dir);
  return destroyBootstrap(target, {
    ...options,
    ...session.options,
    expectAccount: account,
    access,
    kubeconfig: kubeconfig ?? join(dir, "auth", "kubeconfig"),
  });
}
