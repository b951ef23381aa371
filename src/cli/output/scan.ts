/** A scan's result as text for a person. */

import { formatDuration } from "../../engine/duration.js";
import { pluck } from "../../engine/lists.js";
import { firstOf } from "../../engine/report.js";
import { sumUsage } from "../../engine/usage.js";
import type { FoundCluster, ScanReport } from "../../operations/scan/report.js";
import { uncheckedLines } from "./result.js";
import { section, table } from "./text.js";
import { costLines, monthlyText, usageLines } from "./usage.js";

export interface ScanResult extends Omit<ScanReport, "clusters"> {
  /** `metadata` is the file that was written. */
  readonly clusters: readonly (Omit<FoundCluster, "target" | "withheld"> & { readonly metadata?: string })[];
}

type Shown = ScanResult["clusters"][number];

export const totalOf = (counts: FoundCluster["counts"]): number =>
  Object.values(counts).reduce((sum, count) => sum + count, 0);

/** A whole cluster has dozens of kinds, which only `full` names. */
function resourcesLine({ counts, kept }: Shown, full: boolean): string {
  const kinds = Object.entries(counts).map(([kind, count]) => `${count} ${kind}`);
  const all = full || kinds.length <= 2 ? kinds.join(", ") : `${totalOf(counts)} of ${kinds.length} kinds`;
  return totalOf(kept) > 0 ? `${all} (${totalOf(kept)} kept)` : all;
}

export function scanLines(
  { outcome, message, target, clusters, unchecked, warnings }: ScanResult,
  full = false,
): string[] {
  const regional = target.region !== undefined;
  const [first] = clusters;
  const columns: [title: string, shown: unknown, cell: (cluster: Shown) => string][] = [
    ["INFRA ID", true, ({ infraID }) => infraID],
    ["ACCOUNT", clusters.some(({ account }) => account !== target.account && account), ({ account }) => account ?? ""],
    ["REGION", regional, ({ region }) => region ?? "(global)"],
    ["AGE", true, ({ createdAt }) => (createdAt ? formatDuration(Date.now() - Date.parse(createdAt)) : "unknown")],
    ["RUNNING", true, ({ running, region }) => (running ? "yes" : regional && !region ? "none seen" : "no")],
    ["A MONTH", first?.cost, ({ cost }) => (cost ? monthlyText(cost) : "")],
    ...Object.keys(first?.tags ?? {}).map((key): (typeof columns)[number] => [
      key,
      true,
      ({ tags }) => firstOf(tags?.[key] ?? [], 2),
    ]),
    ["RESOURCES", true, (cluster) => resourcesLine(cluster, full)],
  ];
  const shown = columns.filter(([, wanted]) => wanted);
  const rows = clusters.map((cluster) => shown.map(([, , cell]) => cell(cluster)));
  return [
    `${outcome}: ${message}`,
    ...(rows.length > 0 ? ["", ...table([shown.map(([title]) => title), ...rows])] : []),
    ...usageLines(sumUsage(clusters.flatMap(({ usage }) => usage))),
    ...costLines("Cost", pluck(clusters, "cost")),
    ...section(
      "Written",
      clusters.flatMap(({ metadata }) => metadata ?? []),
    ),
    ...uncheckedLines(unchecked),
    ...section("Warnings", warnings),
  ];
}
