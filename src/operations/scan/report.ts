import type { Outcome, ReportTarget, Unchecked } from "../../engine/report.js";
import type { Cost, Usage } from "../../engine/usage.js";
import type { Target } from "../../platforms/shared/targets.js";

/** A cluster with resources in two regions is listed once for each, the main one first. */
export interface FoundCluster {
  readonly infraID: string;
  /** Null where a platform has none. */
  readonly account: string | null;
  /** Null where a platform has no regions, and for a cluster that was seen only in global services. */
  readonly region: string | null;
  /** That of the cluster's oldest dated resource, in ISO 8601. */
  readonly createdAt: string | null;
  /** Whether a machine of the cluster was seen running. */
  readonly running: boolean;
  readonly counts: Readonly<Record<string, number>>;
  /** Those of `counts` that are tagged to be kept, or that a run has kept on request. */
  readonly kept: Readonly<Record<string, number>>;
  readonly usage: readonly Usage[];
  readonly cost?: Cost;
  /** With `showTags`: for each key, its values on any resource of the cluster. */
  readonly tags?: Readonly<Record<string, readonly string[]>>;
  /** What `destroy` takes. It is absent where the scan saw too little for that to be safe, and `withheld` says why. */
  readonly target?: Target;
  readonly withheld?: string;
}

/** What a search could not see. `account` is given where it has several, and `kind` is `*` for a whole place. */
export interface Gap extends Unchecked {
  readonly region?: string;
  readonly account?: string;
}

export interface ScanReport {
  readonly outcome: Outcome;
  readonly message: string;
  readonly target: ReportTarget;
  readonly clusters: readonly FoundCluster[];
  readonly unchecked: readonly Gap[];
  readonly warnings: readonly string[];
}

/** The report of a scan that ended before it looked. */
export function emptyScan({ outcome, message }: Pick<ScanReport, "outcome" | "message">): ScanReport {
  return { outcome, message, target: {}, clusters: [], unchecked: [], warnings: [] };
}
