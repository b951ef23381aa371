/** What a run has found, cut down to a size that a status can hold whatever the size of the cluster. */
import type { Findings, Status } from "../../api/clusterdeprovision.js";
import type { Plan, Progress } from "../../engine/events.js";
import { partition } from "../../engine/lists.js";
import { CATEGORIES, type Ref } from "../../engine/model.js";
import type { Entry } from "../../engine/report.js";

const SAMPLE = 3;
export const MOST_ENTRIES = 20;
const LINES = 20;
const TEXT = 500;

export const clip = (text: string, length = TEXT): string =>
  text.length > length ? `${text.slice(0, length)}...` : text;

export const brief = ({ id, name }: Entry): { id: string; name?: string } => ({
  id: clip(id),
  name: name && clip(name, 128),
});

export function findingsOf(plan: Omit<Plan, "edges">, warnings: readonly string[]): Findings {
  return {
    plan: countsByKind(plan.planned),
    kept: countsByKind(plan.kept),
    blockers: plan.remaining.slice(0, MOST_ENTRIES).map((entry) => ({
      kind: entry.kind,
      ...brief(entry),
      reason: clip(entry.reason),
      blockedBy: entry.blockedBy.slice(0, SAMPLE).map((blocker) => ({ kind: blocker.kind, ...brief(blocker) })),
    })),
    related: plan.related
      .slice(0, MOST_ENTRIES)
      .map((entry) => ({ kind: entry.kind, ...brief(entry), reason: clip(entry.reason) })),
    relatedCount: plan.related.length,
    unchecked: plan.unchecked.map(({ kind, reason }) => ({ kind, reason: clip(reason) })),
    warnings: warnings.slice(0, LINES).map((warning) => clip(warning)),
  };
}

/** Counts what earlier attempts deleted too. */
export function progressOf({ deleted, remaining }: Omit<Progress, "total">, deletedBefore: number): Progress {
  return { total: deletedBefore + deleted + remaining, deleted: deletedBefore + deleted, remaining };
}

/**
 * How many resources the earlier attempts have deleted, given what the next one finds. An attempt that is cut off
 * has not counted its last deletions, nor those that the cloud finished later, so what is missing now counts too.
 */
export function deletedSoFar(before: Status, now: Findings, remaining: number): number {
  const { progress, startedAt, unchecked = [] } = before;
  if (!progress) return 0;
  const began = startedAt !== undefined || progress.deleted > 0;
  const blinder = now.unchecked?.some(({ kind }) => !unchecked.some((gap) => gap.kind === kind));
  if (!began || blinder) return progress.deleted;
  const kept = (findings: Findings): number => findings.kept?.reduce((sum, { count }) => sum + count, 0) ?? 0;
  return progress.deleted + Math.max(0, progress.remaining - remaining - Math.max(0, kept(now) - kept(before)));
}

/** Data comes first, in the list and in each sample, and has a longer sample. */
function countsByKind(entries: readonly Entry[]): NonNullable<Findings["plan"]> {
  const rank = ({ category = "other" }: Entry): number => CATEGORIES.indexOf(category);
  const sorted = entries.toSorted((a, b) => rank(a) - rank(b) || Number(a.kind > b.kind) - Number(a.kind < b.kind));
  return partition(sorted, ({ kind }) => kind).map((ofKind) => {
    const { kind, category } = ofKind[0];
    const data = ofKind.filter((entry) => entry.category === "data").length;
    const sample = ofKind.slice(0, Math.max(SAMPLE, Math.min(data, MOST_ENTRIES))).map((entry) => ({
      ...brief(entry),
      evidence: clip(entry.evidence),
      sizeBytes: entry.sizeBytes,
      pvc: entry.pvc && clip(entry.pvc),
    }));
    return { kind, count: ofKind.length, category, sample };
  });
}

/** "2 ec2:instance, 1 ec2:vpc" */
export function planLine({ plan = [] }: Findings): string {
  return plan.map(({ kind, count }) => `${count} ${kind}`).join(", ");
}

/** "2 ec2:instance (i-09fe, i-0a1b), 1 ec2:vpc (vpc-0c2d)", with fewer IDs the more kinds there are. */
export function kindsLine(entries: readonly Ref[]): string {
  const kinds = [...new Set(entries.map(({ kind }) => kind))];
  const most = Math.ceil(LINES / kinds.length);
  const parts = kinds.map((kind) => {
    const ids = entries.filter((entry) => entry.kind === kind).map(({ id }) => clip(id, 80));
    return `${ids.length} ${kind} (${ids.slice(0, most).join(", ")}${ids.length > most ? ", ..." : ""})`;
  });
  return parts.join(", ");
}
