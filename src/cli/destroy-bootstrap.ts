import { existsSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { Failure } from "../engine/errors.js";
import type { Report } from "../engine/report.js";
import { parseDuration } from "../metadata/duration.js";
import { withOwnerTags } from "../metadata/identifiers.js";
import { execute } from "./execute.js";
import {
  addRunFlags,
  addSafetyFlags,
  addSiteFlags,
  type RunFlags,
  type SafetyFlags,
  type SiteFlags,
  safetyOptions,
  valueFlag,
} from "./flags.js";
import type { Session } from "./session.js";

interface Flags extends RunFlags, SafetyFlags, SiteFlags {
  readonly dir?: string;
  readonly kubeconfig?: string;
  /** Milliseconds. */
  readonly wait?: number;
  readonly force?: boolean;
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
  addSiteFlags(command)
    .optionsGroup("Readiness:")
    .addOption(valueFlag("--kubeconfig <file>", "the way to the cluster (default: auth/kubeconfig in the directory)"))
    .addOption(
      valueFlag("--wait <duration>", "wait this long for bootstrapping to complete", parseDuration).conflicts("force"),
    )
    .option("--force", "do not check that bootstrapping is complete");
  return addRunFlags(addSafetyFlags(command))
    .addHelpText("after", EXAMPLES)
    .action((flags: Flags) => execute(flags, (session) => removeBootstrap(flags, session)));
}

async function removeBootstrap(flags: Flags, session: Session): Promise<Report> {
  const [{ destroyBootstrap }, { amendTarget }, { readMetadata }] = await Promise.all([
    import("../operations/bootstrap.js"),
    import("./target-flags.js"),
    import("./metadata-file.js"),
  ]);
  const { dir = ".", kubeconfig = join(dir, "auth", "kubeconfig"), wait: waitMs, force, ownerTag = [] } = flags;
  // A typo must not turn the check off.
  if (flags.kubeconfig && waitMs === undefined && !existsSync(kubeconfig)) {
    throw new Failure("InvalidInput", `--kubeconfig ${kubeconfig}: there is no such file.`);
  }
  const metadata = join(dir, "metadata.json");
  const target = withOwnerTags(
    amendTarget(await readMetadata(metadata, session, flags.cloud), flags, metadata),
    ownerTag,
  );
  return destroyBootstrap(target, { ...session.options, ...safetyOptions(flags), kubeconfig, waitMs, force });
}
