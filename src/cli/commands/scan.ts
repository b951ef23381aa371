import { Command } from "commander";
import { SCAN_OPTIONS, type ScanOptions } from "../../operations/options.js";
import { emptyScan } from "../../operations/scan/report.js";
import { finish, reportOf } from "../execute.js";
import { addOutputFlags, valueFlag } from "../flags.js";
import { addOptionFlags, optionsOf } from "../option-flags.js";
import type { ScanResult } from "../output/scan.js";
import { addPlatformFlags, type PlatformFlags } from "../platform-flags.js";
import type { Session } from "../session.js";

interface Flags extends PlatformFlags {
  readonly writeMetadata?: string;
}

const EXAMPLES = `
Examples:
  teardown scan --platform aws --region us-east-1 --output json
  teardown scan --platform aws --all-regions --match 'ci-*' --older-than 2d --write-metadata ./leaked
  teardown scan --platform aws --all-regions --profile ci --cost --show-tag team --output csv`;

export function scanCommand(): Command {
  const command = new Command("scan")
    .summary("list the clusters that have anything left")
    .description("Lists the clusters that have anything left in a cloud. It changes nothing there.")
    .optionsGroup("Where:");
  addOptionFlags(addPlatformFlags(command, { all: false, table: SCAN_OPTIONS }), SCAN_OPTIONS);
  return addOutputFlags(command, { graph: false, csv: true })
    .addOption(valueFlag("--write-metadata <dir>", "write DIR/<infraID>/metadata.json for each"))
    .addHelpText("after", EXAMPLES)
    .action(async (flags: Flags) => {
      const session = new (await import("../session.js")).Session(flags);
      const result = await scanSite(flags, session).catch((error: unknown) => emptyScan(reportOf(error)));
      session.close();
      return print(result, flags, session);
    });
}

async function print(result: ScanResult, flags: Flags, { full, cancelledCode }: Session): Promise<never> {
  const { scanLines } = await import("../output/scan.js");
  if (flags.output !== "csv") return finish(result, scanLines(result, full), flags.output, { cancelledCode });
  const { cost, prices, showTags } = optionsOf<ScanOptions>(SCAN_OPTIONS, flags);
  const csv = (await import("../output/csv.js")).scanCsv(result, { priced: Boolean(cost ?? prices), showTags });
  return finish(result, scanLines({ ...result, clusters: [] }), "csv", { cancelledCode, csv });
}

async function scanSite(flags: Flags, session: Session): Promise<ScanResult> {
  const [{ scan }, { searchSite }, { metadataWriter }, { keepHeapSmall }] = await Promise.all([
    import("../../operations/scan/index.js"),
    import("../search-site.js"),
    import("../scan-files.js"),
    import("../heap.js"),
  ]);
  // A scan waits for rate limits, so it has time to collect often.
  keepHeapSmall(10);
  const options = optionsOf<ScanOptions>(SCAN_OPTIONS, flags);
  // A scan may take its region from a variable, since it deletes nothing.
  const site = searchSite(flags, { regionFromEnvironment: true });
  const write = flags.writeMetadata === undefined ? undefined : await metadataWriter(flags.writeMetadata);
  const scanned = await scan(site, { ...options, ...session.options });
  const report = (await write?.(scanned)) ?? scanned;
  return { ...report, clusters: report.clusters.map(({ target: _target, withheld: _withheld, ...shown }) => shown) };
}
