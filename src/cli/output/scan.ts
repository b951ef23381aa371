/** A scan's result as text for a person. */
import { formatDuration } from "../../engine/duration.js";
import type { FoundCluster, ScanReport } from "../../operations/scan/report.js";
import { section, uncheckedLines } from "./result.js";
import { table } from "./text.js";

export interface ScanResult extends Omit<ScanReport, "clusters"> {
  /** `metadata` is the file that was written. */
  readonly clusters: readonly (Omit<FoundCluster, "target" | "withheld"> & { readonly metadata?: string })[];
}

export function scanLines({ outcome, message, target, clusters, unchecked, warnings }: ScanResult): string[] {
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
