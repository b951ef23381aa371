/** How a report becomes a Provisioning's status. */
import type { Provisioning, ProvisioningStatus } from "../../api/provisioning.js";
import { keyOf } from "../../engine/model.js";
import { counted, type Entry, type Remaining, type Report } from "../../engine/report.js";
import { setConditions } from "../../kube/conditions.js";

const MOST_PREVIEWED = 200;
const MOST_EXPLAINED = 25;

/** What each reason means for Available, Progressing and Degraded. */
const REASONS = {
  AsExpected: [true, false, false],
  PreviewFailed: [false, false, true],
  CleaningUp: [false, true, false],
  CleanupWaiting: [false, true, false],
  CleanupFailed: [false, true, true],
  CleanupComplete: [true, false, false],
  Abandoned: [false, false, false],
} as const;

export interface State {
  readonly reason: keyof typeof REASONS;
  readonly message: string;
}

export function isDone({ outcome }: Report): boolean {
  return outcome === "Completed" || outcome === "NothingFound";
}

/** The engine speaks of what a cluster owns; here it is what the resource covers. */
function reasonOf({ reason, blockedBy }: Remaining, report: Report): string {
  const covered = new Set([...report.planned, ...report.remaining].map(keyOf));
  const users = blockedBy.filter((user) => !covered.has(keyOf(user))).map(keyOf);
  if (users.length === 0) return reason;
  return `used by ${users.join(", ")}, which this Provisioning does not cover; change or delete that, or take this out of the spec`;
}

function obstacles(report: Report): string {
  const [first] = report.remaining;
  const [gap] = report.unchecked;
  if (!first && !gap) return report.outcome === "Planned" || isDone(report) ? "" : ` ${report.message}`;
  if (report.outcome === "Refused") return ` ${report.message}`;
  return `${gap ? ` Cannot list ${gap.kind}: ${gap.reason}.` : ""}${first ? ` ${keyOf(first)}: ${reasonOf(first, report)}.` : ""}`;
}

/** Whether the run lacked a full view, as opposed to seeing something to wait for. */
function wasBlind({ outcome, unchecked, remaining }: Report): boolean {
  if (unchecked.length > 0) return true;
  if (outcome === "Incomplete") return remaining.length === 0;
  return outcome === "Error" || outcome === "InvalidInput" || outcome === "AuthenticationFailed";
}

/** What is still to be removed. */
function outstanding({ planned, remaining, deleted }: Report): Entry[] {
  const gone = new Set(deleted.map(keyOf));
  const all = new Map([...planned, ...remaining].map((entry) => [keyOf(entry), entry]));
  return [...all.values()].filter((entry) => !gone.has(keyOf(entry))).sort(byName);
}

function byName(a: Entry, b: Entry): number {
  return keyOf(a).localeCompare(keyOf(b), "en");
}

export function previewState(report: Report, { spec }: Provisioning): State {
  if (wasBlind(report)) return { reason: "PreviewFailed", message: `The preview is incomplete.${obstacles(report)}` };
  const count = counted(outstanding(report).length, "object");
  const message = `Deleting this resource removes ${count} of namespace ${spec.targetNamespace}.${obstacles(report)}`;
  return { reason: "AsExpected", message };
}

/** `refused`: the API server has turned down a request. */
export function cleanupState(report: Report, refused: boolean): State {
  if (isDone(report)) {
    const kept = report.kept.length > 0 ? ` Kept: ${report.kept.map(keyOf).join(", ")}.` : "";
    return { reason: "CleanupComplete", message: `Everything is verified gone.${kept}` };
  }
  const reason = refused || wasBlind(report) ? "CleanupFailed" : "CleanupWaiting";
  return { reason, message: `${counted(outstanding(report).length, "object")} left.${obstacles(report)}` };
}

/** Lists are sorted, so that the status stays equal while the facts do. Without a report they stay as they are. */
export function statusOf(object: Provisioning, { reason, message }: State, report?: Report): ProvisioningStatus {
  const { generation = 0 } = object.metadata;
  const [available, progressing, degraded] = REASONS[reason];
  const verdicts = [
    { type: "Available", status: available, reason, message },
    { type: "Ready", status: available, reason, message },
    { type: "Progressing", status: progressing, reason, message },
    { type: "Degraded", status: degraded, reason, message },
    { type: "Upgradeable", status: true, reason: "AsExpected", message: "A cleanup resumes after an upgrade." },
  ];
  const conditions = setConditions(object.status?.conditions, verdicts, generation);
  return { ...object.status, ...(report && findings(object, report)), observedGeneration: generation, conditions };
}

function findings({ spec, metadata }: Provisioning, report: Report): Partial<ProvisioningStatus> {
  const left = outstanding(report);
  const seen = new Set([...left, ...report.kept].map(keyOf));
  const explained = <T extends Entry>(entries: readonly T[], why: (entry: T) => string): ProvisioningStatus["kept"] =>
    entries
      .toSorted(byName)
      .slice(0, MOST_EXPLAINED)
      .map((entry) => ({ kind: entry.kind, name: entry.id, reason: why(entry) }));
  const expected = metadata.deletionTimestamp || wasBlind(report) ? [] : (spec.resources ?? []);
  return {
    total: left.length,
    preview: left.slice(0, MOST_PREVIEWED).map(({ kind, id }) => ({ kind, name: id })),
    blockers: explained(report.remaining, (entry) => reasonOf(entry, report)),
    kept: explained(report.kept, (entry) => entry.reason),
    missing: expected.filter(({ kind, name }) => !seen.has(keyOf({ kind, id: name }))),
  };
}
