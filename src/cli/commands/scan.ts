import { Command } from "commander";
import { Failure } from "../../engine/errors.js";
import { SCAN_OPTIONS, type ScanOptions } from "../../operations/options.js";
import { emptyScan } from "../../operations/scan/report.js";
import { definitionOf } from "../../platforms/registry.js";
import { finish, reportOf } from "../execute.js";
import { addOutputFlags, valueFlag } from "../flags.js";
import { addOptionFlags, optionsOf } from "../option-flags.js";
import type { ScanResult } from "../output/scan.js";
import { addPlatformFlags, flagNamer, type PlatformFlags, siteOf } from "../platform-flags.js";
import type { Session } from "../session.js";

interface Flags extends PlatformFlags {
  readonly writeMetadata?: string;
}

const EXAMPLES = `
Examples:
  teardown scan --platform aws --region us-east-1 --output json
  teardown scan --platform aws --all-regions --match 'ci-*' --older-than 2d --write-metadata ./leaked`;

export function scanCommand(): Command {
  const command = new Command("scan")
    .summary("list the clusters that have anything left")
    .description("Lists the clusters that have anything left in a cloud. It changes nothing there.")
    .optionsGroup("Where:");
  addOptionFlags(addPlatformFlags(command, { all: false }), SCAN_OPTIONS);
  return addOutputFlags(command, { graph: false })
    .addOption(valueFlag("--write-metadata <dir>", "write DIR/<infraID>/metadata.json for each"))
    .addHelpText("after", EXAMPLES)
    .action(async (flags: Flags) => {
      const session = new (await import("../session.js")).Session(flags);
      const result = await scanSite(flags, session).catch((error: unknown) => emptyScan(reportOf(error)));
      session.close();
      const { scanLines } = await import("../output/scan.js");
      return finish(result, scanLines(result, flags.logLevel === "debug"), flags.output, {
        cancelledCode: session.cancelledCode,
      });
    });
}

async function scanSite(flags: Flags, session: Session): Promise<ScanResult> {
  const [{ scan }, { checkSite }, { metadataWriter }] = await Promise.all([
    import("../../operations/scan/index.js"),
    import("../../target/check.js"),
    import("../scan-files.js"),
  ]);
  const options = optionsOf<ScanOptions>(SCAN_OPTIONS, flags);
  const stated = siteOf(flags);
  const { regions } = definitionOf(stated);
  if (options.allRegions && !regions) {
    throw new Failure("InvalidInput", `--all-regions is not for ${stated.platform}, where a scan sees one place.`);
  }
  // Only a scan takes its region from a variable, since it deletes nothing.
  const fallbacks = [...(regions?.env ?? []).map((name) => process.env[name]), options.allRegions && regions?.first];
  const site = checkSite({ region: fallbacks.find(Boolean), ...stated }, flagNamer(stated.platform));
  const write = flags.writeMetadata === undefined ? undefined : await metadataWriter(flags.writeMetadata);
  const scanned = await scan(site, { ...options, ...session.options });
  const report = (await write?.(scanned)) ?? scanned;
  return { ...report, clusters: report.clusters.map(({ target: _target, withheld: _withheld, ...shown }) => shown) };
}
