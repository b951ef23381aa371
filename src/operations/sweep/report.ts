import { counted, type Report } from "../../engine/report.js";
import type { Cost, Usage } from "../../engine/usage.js";
import type { ScanReport } from "../scan/report.js";

export const DECISIONS = ["planned", "destroyed", "marked", "spared", "failed"] as const;

export interface SweptCluster {
  readonly infraID: string;
  /** Null where a platform has none. */
  readonly account: string | null;
  readonly region: string | null;
  readonly decision: (typeof DECISIONS)[number];
  readonly reason: string;
  /** Of all that the search found of it. */
  readonly usage: readonly Usage[];
  readonly cost?: Cost;
  /** Of its plan or its run, if it got that far. */
  readonly report: Report | null;
}

export interface SweepReport extends Pick<ScanReport, "outcome" | "message" | "unchecked" | "warnings"> {
  /** Those whose infraID matches. */
  readonly clusters: readonly SweptCluster[];
}

/** The report of a sweep that ended before it looked. */
export function emptySweep({ outcome, message }: Pick<SweepReport, "outcome" | "message">): SweepReport {
  return { outcome, message, clusters: [], unchecked: [], warnings: [] };
}

/** "3 clusters in 2 accounts: 2 destroyed, 1 spared." */
export function summaryOf(
  clusters: readonly { readonly decision: string }[],
  where: string,
  decisions: readonly string[] = DECISIONS,
): string {
  const tally = decisions.flatMap((wanted) => {
    const { length } = clusters.filter(({ decision }) => decision === wanted);
    return length > 0 ? `${length} ${wanted}` : [];
  });
  return tally.length > 0
    ? `${counted(clusters.length, "cluster")} in ${where}: ${tally.join(", ")}.`
    : `No cluster in ${where} matches.`;
}
