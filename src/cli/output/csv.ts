/** A scan's clusters for a spreadsheet. */
import { stringify } from "csv-stringify/sync";
import { printable } from "../../engine/printable.js";
import { type ScanResult, totalOf } from "./scan.js";
import { usageText } from "./usage.js";

const COLUMNS = ["infraID", "account", "region", "createdAt", "running", "resources", "kept", "usage"];
const COST_COLUMNS = ["hourly", "monthly", "currency", "unpriced"];

export function scanCsv(
  { clusters }: ScanResult,
  { priced, showTags = [] }: { priced: boolean; showTags?: readonly string[] },
): string {
  const rows = clusters.map(({ infraID, account, region, createdAt, running, counts, kept, usage, cost, tags }) => [
    infraID,
    account,
    region,
    createdAt,
    String(running),
    totalOf(counts),
    totalOf(kept),
    usage.map(usageText).join("; "),
    ...(priced ? [cost?.hourly, cost?.monthly, cost?.currency, cost?.unpriced.map(usageText).join("; ")] : []),
    ...showTags.map((key) => tags?.[key]?.join("; ")),
  ]);
  const header = [...COLUMNS, ...(priced ? COST_COLUMNS : []), ...showTags.map((key) => `tag:${key}`)];
  return stringify([header, ...rows], { escape_formulas: true, quoted_match: ";", cast: { string: printable } });
}
