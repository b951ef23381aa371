import { Command } from "commander";
import { Failure } from "../engine/errors.js";
import type { Report } from "../engine/report.js";
import { formatDuration, parseDuration } from "../metadata/duration.js";
import { parseTag } from "../metadata/identifiers.js";
import type { FoundCluster, ScanReport } from "../operations/scan.js";
import { finish, reportOf } from "./execute.js";
import {
  addOutputFlags,
  addSiteFlags,
  flagOf,
  listFlag,
  type OutputFlags,
  type SiteFlags,
  valueFlag,
} from "./flags.js";
import { section, uncheckedLines } from "./result.js";
import type { Session } from "./session.js";
import { table } from "./text.js";

interface Flags extends OutputFlags, SiteFlags {
  readonly allRegions?: boolean;
  readonly match?: readonly string[];
  readonly excludeTag?: readonly { key: string; value?: string }[];
  readonly olderThan?: number;
  readonly includeUndated?: boolean;
  readonly skipKind?: readonly string[];
  readonly writeMetadata?: string;
}

export interface ScanResult extends Omit<ScanReport, "clusters"> {
  /** `metadata` is the file that was written. */
  readonly clusters: readonly (Omit<FoundCluster, "target" | "withheld"> & { readonly metadata?: string })[];
}

const EXAMPLES = `
Examples:
  teardown scan --platform aws --region us-east-1
  teardown scan --platform aws --all-regions --match 'ci-*' --older-than 2d --write-metadata ./leaked
  teardown scan --platform openstack --cloud lab --output json`;

export function scanCommand(): Command {
  const command = new Command("scan")
    .summary("list the clusters that have anything left")
    .description("Lists the clusters that have anything left in a cloud. It changes nothing there.")
    .optionsGroup("Where:");
  addSiteFlags(command)
    .option("--all-regions", "AWS: every region of the account")
    .addOption(listFlag("--skip-kind <kind>", "succeed without listing this kind"))
    .optionsGroup("Which clusters:")
    .addOption(listFlag("--match <glob>", "only those whose infraID matches"))
    .addOption(listFlag("--exclude-tag <K[=V]>", "not those with this tag on any resource", parseExcludedTag))
    .addOption(valueFlag("--older-than <duration>", "only those whose oldest resource is this old", parseDuration))
    .option("--include-undated", "count remains that carry no date as old")
    .optionsGroup("Running:")
    .addOption(valueFlag("--write-metadata <dir>", "write DIR/<infraID>/metadata.json for each"));
  return addOutputFlags(command)
    .addHelpText("after", EXAMPLES)
    .action(async (flags: Flags) => {
      const session = new (await import("./session.js")).Session(flags);
      const result = await scanSite(flags, session).catch((error: unknown) => emptyScan(reportOf(error)));
      session.close();
      return finish(result, scanLines(result), flags.output, session.cancelledCode);
    });
}

export function emptyScan({ outcome, message }: Report): ScanResult {
  return { outcome, message, target: {}, clusters: [], unchecked: [], warnings: [] };
}

function parseExcludedTag(text: string): { key: string; value?: string } {
  const [key, value] = text.includes("=") ? parseTag(text) : [text.trim()];
  if (key === "") throw new Failure("InvalidInput", "Write KEY or KEY=VALUE.");
  return { key, value };
}

async function scanSite(flags: Flags, session: Session): Promise<ScanResult> {
  const [{ scan }, { checkSite }, { siteOf }, { metadataWriter }] = await Promise.all([
    import("../operations/scan.js"),
    import("../metadata/check.js"),
    import("./target-flags.js"),
    import("./scan-files.js"),
  ]);
  const {
    allRegions,
    match,
    excludeTag: excludeTags,
    olderThan: olderThanMs,
    includeUndated,
    skipKind: skipKinds,
  } = flags;
  const { AWS_REGION, AWS_DEFAULT_REGION } = process.env;
  const region = flags.region ?? (AWS_REGION || AWS_DEFAULT_REGION || (allRegions ? "us-east-1" : undefined));
  const site = checkSite({ ...siteOf(flags), region }, flagOf);
  const write = flags.writeMetadata === undefined ? undefined : await metadataWriter(flags.writeMetadata);
  const { signal, timeoutMs, onEvent } = session.options;
  const filter = { match, excludeTags, olderThanMs, includeUndated };
  const scanned = await scan(site, { signal, timeoutMs, onEvent, allRegions, skipKinds, ...filter });
  const report = (await write?.(scanned)) ?? scanned;
  return { ...report, clusters: report.clusters.map(({ target: _target, withheld: _withheld, ...shown }) => shown) };
}

function scanLines({ outcome, message, target, clusters, unchecked, warnings }: ScanResult): string[] {
  const regional = target.region !== undefined;
  const rows = clusters.map(({ infraID, region, createdAt, running, counts }) => [
    infraID,
    ...(regional ? [region ?? "(global)"] : []),
    createdAt ? formatDuration(Date.now() - Date.parse(createdAt)) : "unknown",
    running ? "yes" : regional && !region ? "none seen" : "no",
    Object.entries(counts)
      .map(([kind, count]) => `${count} ${kind}`)
      .join(", "),
  ]);
  const header = ["INFRA ID", ...(regional ? ["REGION"] : []), "AGE", "RUNNING", "RESOURCES"];
  return [
    `${outcome}: ${message}`,
    ...(rows.length > 0 ? ["", ...table([header, ...rows])] : []),
    ...section(
      "Written",
      clusters.flatMap(({ metadata }) => (metadata ? [`  ${metadata}`] : [])),
    ),
    ...uncheckedLines(
      unchecked.map(({ kind, region, reason }) => ({ kind: region ? `${kind} in ${region}` : kind, reason })),
    ),
    ...section(
      "Warnings",
      warnings.map((warning) => `  ${warning}`),
    ),
  ];
}
