/** The result of a run. Its fields are the contract of `--output json`. */

export type Outcome =
  | "Completed"
  | "Planned"
  | "NothingFound"
  | "Error"
  | "InvalidInput"
  | "Incomplete"
  | "AuthenticationFailed"
  | "Refused"
  | "Cancelled";

export interface Entry {
  readonly kind: string;
  readonly id: string;
  readonly name?: string;
  readonly evidence: string;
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
}

/** The report of a run that ended before it found anything. */
export function emptyReport(outcome: Outcome, message: string, target: ReportTarget = {}): Report {
  const lists = { planned: [], deleted: [], kept: [], remaining: [], related: [], unchecked: [], warnings: [] };
  return { outcome, message, target, ...lists };
}

/** "i-09fe (jenkins)" */
export function label({ id, name }: { readonly id: string; readonly name?: string }): string {
  return name && name !== id ? `${id} (${name})` : id;
}

/** "i-09fe (jenkins) and 2 more" */
export function labelFirst(entries: readonly Entry[]): string {
  const [first] = entries;
  return `${first ? label(first) : "nothing"}${entries.length > 1 ? ` and ${entries.length - 1} more` : ""}`;
}
