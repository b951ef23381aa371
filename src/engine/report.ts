/** The result of a run. Its fields are the contract of `--output json`. */

import type { Category, Permissions } from "./model.js";
import type { Cost, Usage } from "./usage.js";

export const SUCCESSES = ["Completed", "Planned", "NothingFound"] as const;
export const FAILURES = [
  "Error",
  "InvalidInput",
  "Incomplete",
  "AuthenticationFailed",
  "Refused",
  "Cancelled",
] as const;

export type Outcome = (typeof SUCCESSES | typeof FAILURES)[number];

export interface Entry {
  readonly kind: string;
  readonly id: string;
  readonly name?: string;
  readonly evidence: string;
  /** Of what is the cluster's. A machine's boot disk counts among the `machines`. */
  readonly category?: Category;
  readonly sizeBytes?: number;
  /** The PersistentVolumeClaim that it was made for, as `namespace/name`. */
  readonly pvc?: string;
}

export interface Kept extends Entry {
  readonly reason: string;
}

/** Not provably the cluster's, so left as it is, although it points at the cluster or very likely belongs to it. */
export interface Related extends Entry {
  readonly reason: string;
}

export interface Remaining extends Entry {
  readonly reason: string;
  readonly blockedBy: readonly Entry[];
}

export interface Unchecked {
  readonly kind: string;
  readonly reason: string;
}

/** What a run was aimed at: `platform`, `infraID`, `region`, `account` and the like, as far as they are known. */
export type ReportTarget = Readonly<Record<string, string | undefined>>;

export interface Report {
  readonly outcome: Outcome;
  /** One line. It may quote names from the cloud, unescaped. */
  readonly message: string;
  readonly target: ReportTarget;
  /** Everything that the run set out to delete, or that a dry run would. */
  readonly planned: readonly Entry[];
  readonly deleted: readonly Entry[];
  readonly kept: readonly Kept[];
  readonly remaining: readonly Remaining[];
  readonly related: readonly Related[];
  readonly unchecked: readonly Unchecked[];
  readonly warnings: readonly string[];
  /** Of what was deleted, or in a dry run of what would be. */
  readonly usage: readonly Usage[];
  /** Of that usage, if it was asked for. */
  readonly cost?: Cost;
  /** With `checkPermissions`. */
  readonly permissions?: Permissions;
  /** What an approval did not cover, if the run was refused for that. */
  readonly unapproved?: readonly Entry[];
  /** Of the plan that was saved or carried out. */
  readonly planID?: string;
}

/** The report of a run that ended before it found anything. */
export function emptyReport(outcome: Outcome, message: string, target: ReportTarget = {}): Report {
  const lists = { planned: [], deleted: [], kept: [], remaining: [], related: [], unchecked: [], warnings: [] };
  return { outcome, message, target, ...lists, usage: [] };
}

/** "i-09fe (jenkins)" */
export function label({ id, name }: { readonly id: string; readonly name?: string }): string {
  return name && name !== id ? `${id} (${name})` : id;
}

/** "ec2:instance i-09fe (jenkins)" */
export const describe = (entry: Omit<Entry, "evidence">): string => `${entry.kind} ${label(entry)}`;

/** "1 resource", "2 resources" */
export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const skipped = (kinds: readonly string[] = []): Unchecked[] =>
  kinds.map((kind) => ({ kind, reason: "skipped on request" }));

/** For a message, the first of what may be many: "a, b and 3 more". */
export function firstOf<T>(items: readonly T[], most = 1, show: (item: T) => string = String): string {
  return items.slice(0, most).map(show).join(", ") + (items.length > most ? ` and ${items.length - most} more` : "");
}

/** "i-09fe (jenkins) and 2 more" */
export const labelFirst = (entries: readonly Entry[]): string => firstOf(entries, 1, label) || "nothing";

/** Why the first of these is left, as a sentence that follows another. Empty if there is none. */
export function causeOf([first]: readonly Remaining[]): string {
  return first ? ` ${describe(first)}: ${first.reason}.` : "";
}

/** The counts, and the first cause of each sort of gap. */
export function summarize(lists: Omit<Report, "outcome" | "message" | "target" | "usage">, planOnly: boolean): string {
  const { planned, deleted, kept, remaining, related, unchecked } = lists;
  const share = remaining.length > 0 ? `${deleted.length} of ` : "";
  const counts = [
    planOnly
      ? `${counted(planned.length, "resource")} would be deleted`
      : `${share}${counted(deleted.length + remaining.length, "resource")} deleted`,
    remaining.length > 0 && `${remaining.length} ${planOnly ? "would be left" : "left"}`,
    kept.length > 0 && `${kept.length} kept`,
    related.length > 0 && `${related.length} related left as found`,
    unchecked.length > 0 && `${counted(unchecked.length, "kind")} unchecked`,
  ];
  const [gap] = unchecked;
  return `${counts.filter(Boolean).join(", ")}.${causeOf(remaining)}${gap ? ` ${gap.kind}: ${gap.reason}.` : ""}`;
}
