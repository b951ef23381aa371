import { Command } from "commander";
import type { Report } from "../../engine/report.js";
import { DESTROY_OPTIONS, type DestroyOptions } from "../../operations/options.js";
import { clustersNamedBy, parseTag } from "../../platforms/shared/identifiers.js";
import { execute } from "../execute.js";
import { addOutputFlags, type LogLevel, logLevelFlag, type OutputFlags, valueFlag } from "../flags.js";
import { addOptionFlags, optionsOf } from "../option-flags.js";
import { flagNamer } from "../platform-flags.js";
import type { Session } from "../session.js";

interface Flags extends OutputFlags {
  readonly region: string;
  readonly clusterDomain?: string;
  readonly hostedZoneRole?: string;
  readonly loglevel?: LogLevel;
}

const EXAMPLES = `
Examples:
  teardown aws-tag-deprovision --region eu-west-1 kubernetes.io/cluster/demo-x7k2p=owned --dry-run`;

export function awsTagDeprovisionCommand(): Command {
  const command = new Command("aws-tag-deprovision")
    .summary("remove what carries any of these AWS tags, as Hive's utility does")
    .description("Removes the AWS resources that carry any one of these tags. It does not ask first.")
    .argument("<KEY=VALUE...>", "tags that each identify the cluster")
    .addOption(valueFlag("--region <region>", "the region").default("us-east-1"))
    .addOption(valueFlag("--cluster-domain <domain>", "the cluster's name and base domain, joined by a dot", String))
    .option("--hosted-zone-role <arn>", "the role for a private zone in another account")
    .option("--creds-dir <dir>", "accepted and unused, as in Hive")
    .addOption(logLevelFlag("--loglevel <level>").default(undefined).conflicts("logLevel"));
  return addOutputFlags(addOptionFlags(command, DESTROY_OPTIONS), { graph: true })
    .addHelpText("after", EXAMPLES)
    .action((tags: string[], flags: Flags) =>
      execute({ ...flags, logLevel: flags.loglevel ?? flags.logLevel }, (session) => deprovision(tags, flags, session)),
    );
}

async function deprovision(tags: readonly string[], flags: Flags, session: Session): Promise<Report> {
  const [{ destroyWith }, { checkTarget, domainOf }, { nameOf }] = await Promise.all([
    import("../../operations/destroy/cluster.js"),
    import("../../target/check.js"),
    import("../target.js"),
  ]);
  const { region, clusterDomain, hostedZoneRole } = flags;
  const identifiers = tags.map((tag) => Object.fromEntries([parseTag(tag)]));
  const [infraID] = clustersNamedBy(identifiers);
  const clusterID = identifiers.find((identifier) => identifier.openshiftClusterID)?.openshiftClusterID;
  // With no infraID to compare the domain with, it is taken at its word.
  const clusterName = infraID ? undefined : clusterDomain?.split(".")[0];
  const target = checkTarget(
    { platform: "aws", region, identifiers, infraID, clusterID, clusterName, clusterDomain, hostedZoneRole },
    (field) =>
      ["identifiers", "infraID", "clusterID"].includes(field) ? `The tags' ${field}` : flagNamer("aws")(field),
  );
  session.cluster = nameOf(target);
  const report = await destroyWith({ command: "aws-tag-deprovision" }, target, {
    ...optionsOf<DestroyOptions>(DESTROY_OPTIONS, flags),
    ...session.options,
  });
  if (!clusterDomain || domainOf(target)) return report;
  const warning = `--cluster-domain ${clusterDomain} was ignored, since it does not begin with the name of ${infraID}.`;
  return { ...report, warnings: [...report.warnings, warning] };
}
