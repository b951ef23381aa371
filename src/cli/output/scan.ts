/** A scan's result as text for a person. */
import { formatDuration } from "../../engine/duration.js";
import type { FoundCluster, ScanReport } from "../../operations/scan/report.js";
import { uncheckedLines } from "./result.js";
import { section, table } from "./text.js";

export interface ScanResult extends Omit<ScanReport, "clusters"> {
  /** `metadata` is the file that was written. */
  readonly clusters: readonly (Omit<FoundCluster, "target" | "withheld"> & { readonly metadata?: string })[];
}

/** A whole cluster has dozens of kinds, which only `full` names. */
function resourcesLine(counts: FoundCluster["counts"], full: boolean): string {
  const kinds = Object.entries(counts).map(([kind, count]) => ({ count, text: `${count} ${kind}` }));
  if (full || kinds.length <= 2) return kinds.map(({ text }) => text).join(", ");
  return `${kinds.reduce((sum, { count }) => sum + count, 0)} of ${kinds.length} kinds`;
}

export function scanLines(
  { outcome, message, target, clusters, unchecked, warnings }: ScanResult,
  full = false,
): string[] {
  const regional = target.region !== undefined;
  const rows = clusters.map(({ infraID, region, createdAt, running, counts }) => [
    infraID,
    ...(regional ? [region ?? "(global)"] : []),
    createdAt ? formatDuration(Date.now() - Date.parse(createdAt)) : "unknown",
    running ? "yes" : regional && !region ? "none seen" : "no",
    resourcesLine(counts, full),
  ]);
  const written = clusters.flatMap(({ metadata }) => metadata ?? []);
  const header = ["INFRA ID", ...(regional ? ["REGION"] : []), "AGE", "RUNNING", "RESOURCES"];
  return [
    `${outcome}: ${message}`,
    ...(rows.length > 0 ? ["", ...table([header, ...rows])] : []),
    ...section("Written", written),
    ...uncheckedLines(unchecked),
    ...section("Warnings", warnings),
  ];
}
