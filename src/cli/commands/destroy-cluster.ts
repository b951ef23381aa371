import { join } from "node:path";
import { Command } from "commander";
import type { Report } from "../../engine/report.js";
import { DESTROY_OPTIONS, type DestroyOptions } from "../../operations/options.js";
import { execute } from "../execute.js";
import { addOutputFlags, valueFlag } from "../flags.js";
import { addOptionFlags, optionsOf } from "../option-flags.js";
import { addPlatformFlags } from "../platform-flags.js";
import type { Session } from "../session.js";
import type { TargetFlags } from "../target.js";

interface Flags extends TargetFlags {
  readonly dir?: string;
  readonly metadata?: string;
  readonly yes?: boolean;
  readonly keepFiles?: boolean;
}

const EXAMPLES = `
Examples:
  teardown destroy cluster --dir ./demo --dry-run
  teardown destroy cluster --dir ./demo --keep tag:backup=true
  teardown destroy cluster --metadata metadata.json --output json
  teardown destroy cluster --platform aws --region us-east-1 --infra-id demo-x7k2p`;

export function destroyClusterCommand(): Command {
  const command = new Command("cluster")
    .summary("remove everything that a cluster owns")
    .description("Removes everything that a cluster owns in its cloud. With a metadata file, it does not ask first.")
    .optionsGroup("The cluster, from a file:")
    .addOption(valueFlag("--dir <dir>", 'the directory of metadata.json (default: ".")').conflicts("metadata"))
    .addOption(valueFlag("--metadata <file>", 'the file itself, or "-" for stdin'))
    .option("--keep-files", "leave the installer's state in the directory")
    .optionsGroup("The cluster, with no file:");
  addPlatformFlags(command, { all: true })
    .addOption(valueFlag("--infra-id <id>", "the cluster's infrastructure ID"))
    .addOption(valueFlag("--cluster-name <name>", "the cluster's name"))
    .addOption(valueFlag("--base-domain <domain>", "the domain that the cluster's own is under"))
    .option("-y, --yes", "do not ask first");
  return addOutputFlags(addOptionFlags(command, DESTROY_OPTIONS), { graph: true })
    .addHelpText("after", EXAMPLES)
    .action((flags: Flags) => execute(flags, (session) => destroyCluster(flags, session)));
}

async function destroyCluster(flags: Flags, session: Session): Promise<Report> {
  const [{ destroy }, { targetFromFile, targetFromFlags }] = await Promise.all([
    import("../../operations/destroy/index.js"),
    import("../target.js"),
  ]);
  const { dir = ".", metadata = join(dir, "metadata.json") } = flags;
  const options = { ...optionsOf<DestroyOptions>(DESTROY_OPTIONS, flags), ...session.options };

  if (!(flags.dir ?? flags.metadata) && (flags.platform ?? flags.infraId ?? flags.clusterName)) {
    const target = targetFromFlags(flags);
    const approve =
      flags.yes || flags.dryRun ? undefined : session.confirmation(`${target.infraID ?? target.clusterName}`);
    return destroy(target, { ...options, approve });
  }

  const target = await targetFromFile(metadata, flags, session);
  const report = await destroy(target, options);
  const allGone = report.outcome === "Completed" && report.kept.length + report.unchecked.length === 0;
  if (!allGone || flags.keepFiles || flags.metadata) return report;
  const warning = await (await import("../install-dir.js")).clearInstallDir(dir, target);
  return warning ? { ...report, warnings: [...report.warnings, warning] } : report;
}
