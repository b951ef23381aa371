import { Command } from "commander";
import type { Report } from "../../engine/report.js";
import { DELETE_CLUSTER_OPTIONS, type DeleteClusterOptions } from "../../operations/options.js";
import { execute } from "../execute.js";
import { addOutputFlags, type OutputFlags } from "../flags.js";
import { addOptionFlags, optionsOf } from "../option-flags.js";
import type { Session } from "../session.js";

interface Flags extends OutputFlags {
  readonly yes?: boolean;
}

const EXAMPLES = `
Examples:
  teardown delete cluster prod -n fleet --dry-run
  teardown delete cluster prod -n fleet --yes
  teardown delete cluster mgmt --to-kubeconfig other.kubeconfig --yes`;

export function deleteCommand(): Command {
  const command = new Command("cluster")
    .summary("delete a Cluster API cluster")
    .description(
      "Deletes a Cluster API Cluster and follows it until all its objects are gone. One that manages itself is first moved to an external cluster.",
    )
    .argument("<name>", "the name of the Cluster");
  addOutputFlags(addOptionFlags(command, DELETE_CLUSTER_OPTIONS), { graph: true })
    .option("-y, --yes", "do not ask first")
    .addHelpText("after", EXAMPLES)
    .action((name: string, flags: Flags) => execute(flags, (session) => removeCluster(name, flags, session)));
  return new Command("delete")
    .description("delete a Cluster API cluster")
    .addHelpText("after", EXAMPLES)
    .addCommand(command);
}

async function removeCluster(name: string, flags: Flags, session: Session): Promise<Report> {
  const { deleteCluster } = await import("../../operations/delete-cluster/index.js");
  session.cluster = name;
  const approve = flags.yes || flags.dryRun ? undefined : session.confirmation(`Cluster ${name}`);
  const options = optionsOf<DeleteClusterOptions>(DELETE_CLUSTER_OPTIONS, flags);
  return deleteCluster(name, { ...options, ...session.options, approve });
}
