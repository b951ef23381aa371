import { Command } from "commander";
import type { Report } from "../engine/report.js";
import { execute } from "./execute.js";
import { addRunFlags, listFlag, type RunFlags, valueFlag } from "./flags.js";
import type { Session } from "./session.js";

interface Flags extends RunFlags {
  readonly namespace?: string;
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly toKubeconfig?: string;
  readonly toContext?: string;
  readonly providerComponents?: readonly string[];
  readonly skipKind?: readonly string[];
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
    .argument("<name>", "the name of the Cluster")
    .optionsGroup("The cluster:")
    .addOption(valueFlag("-n, --namespace <namespace>", "its namespace (default: the context's)"))
    .addOption(valueFlag("--kubeconfig <file>", "its management cluster (default: $KUBECONFIG, ~/.kube/config)"))
    .addOption(valueFlag("--context <name>", "the context in that file"))
    .addOption(listFlag("--skip-kind <kind>", "succeed without listing this kind"))
    .option("-y, --yes", "do not ask first")
    .optionsGroup("If it manages itself:")
    .addOption(valueFlag("--to-kubeconfig <file>", "the external cluster (default: a temporary kind or minikube one)"))
    .addOption(valueFlag("--to-context <name>", "the context in that file, or else in the first"))
    .addOption(
      listFlag("-p, --provider-components <file>", "what to install there, if not what the source runs", String),
    );
  addRunFlags(command)
    .addHelpText("after", EXAMPLES)
    .action((name: string, flags: Flags) => execute(flags, (session) => removeCluster(name, flags, session)));
  return new Command("delete")
    .description("delete a Cluster API cluster")
    .addHelpText("after", EXAMPLES)
    .addCommand(command);
}

async function removeCluster(name: string, flags: Flags, session: Session): Promise<Report> {
  const { deleteCluster } = await import("../operations/delete-cluster.js");
  const { namespace, kubeconfig, context, toKubeconfig, toContext, providerComponents, skipKind: skipKinds } = flags;
  const approve = flags.yes || flags.dryRun ? undefined : session.confirmation(`Cluster ${name}`);
  return deleteCluster(name, {
    ...session.options,
    approve,
    namespace,
    kubeconfig,
    context,
    toKubeconfig,
    toContext,
    providerComponents,
    skipKinds,
  });
}
