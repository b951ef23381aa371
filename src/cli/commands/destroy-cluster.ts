import { Command, Option } from "commander";
import { CONTROL, DESTROY_OPTIONS } from "../../operations/options.js";
import type { Flags } from "../destroy-cluster.js";
import { execute } from "../execute.js";
import { addOutputFlags, valueFlag } from "../flags.js";
import { addOptionFlags } from "../option-flags.js";
import { addPlatformFlags } from "../platform-flags.js";

const EXAMPLES = `
Examples:
  teardown destroy cluster --dir ./demo --dry-run
  teardown destroy cluster --dir ./demo --keep tag:backup=true
  teardown destroy cluster --dir ./demo --dry-run --out plan.json
  teardown destroy cluster --plan plan.json --record record.jsonl
  teardown destroy cluster --kubeconfig ./demo/auth/kubeconfig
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
    .optionsGroup("The cluster, while it runs:")
    .addOption(
      valueFlag("--kubeconfig <file>", "ask the OpenShift cluster that this file reaches").conflicts([
        "dir",
        "metadata",
        "plan",
      ]),
    )
    .addOption(valueFlag("--context <name>", "the context in that file"))
    .addOption(
      new Option("--delete-retained", "also delete volumes whose PersistentVolume says Retain").conflicts("plan"),
    )
    .optionsGroup("The cluster, with no file:");
  addPlatformFlags(command, { all: true })
    .addOption(valueFlag("--infra-id <id>", "the cluster's infrastructure ID"))
    .addOption(valueFlag("--cluster-name <name>", "the cluster's name"))
    .addOption(valueFlag("--base-domain <domain>", "the domain that the cluster's own is under"))
    .option("-y, --yes", "do not ask first");
  addOptionFlags(command, DESTROY_OPTIONS)
    .optionsGroup(CONTROL)
    .addOption(valueFlag("--out <file>", "with --dry-run, save the plan"))
    .addOption(valueFlag("--plan <file>", "carry out a saved plan, and ask nothing").conflicts("out"));
  return addOutputFlags(command, { graph: true })
    .addHelpText("after", EXAMPLES)
    .action((flags: Flags) =>
      execute(flags, async (session) => (await import("../destroy-cluster.js")).destroyCluster(flags, session)),
    );
}
