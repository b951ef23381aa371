/** A report as text for a person. */

import type { Plan } from "../../engine/events.js";
import { remember } from "../../engine/lists.js";
import {
  describe,
  type Entry,
  firstOf,
  label,
  labelFirst,
  type Remaining,
  type Report,
  type Unchecked,
} from "../../engine/report.js";
import { table } from "./text.js";

/** The rest of a group is counted. `--output json` has them all. */
const MOST_IN_GROUP = 10;
const MOST_GROUPS = 40;

const NEXT_STEP: Partial<Record<Report["outcome"], string>> = {
  Incomplete: "Deal with the causes above, then run the same command again.",
  Cancelled: "Run the same command again to go on.",
};

export function section(title: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : ["", `${title}:`, ...lines.map((line) => `  ${line}`)];
}

function evidenceLines(entries: readonly Entry[]): string[] {
  const sorted = entries.toSorted((a, b) => a.kind.localeCompare(b.kind) || a.id.localeCompare(b.id));
  return table(sorted.map((entry) => [entry.kind, label(entry), entry.evidence]));
}

/** One group a reason, in the report's order, which puts causes first. */
function reasonLines(entries: readonly (Entry & Pick<Remaining, "reason"> & Partial<Remaining>)[]): string[] {
  const groups = new Map<string, (typeof entries)[number][]>();
  for (const entry of entries) remember(groups, entry.reason, () => []).push(entry);
  const unshown = [...groups.values()].slice(MOST_GROUPS).flat().length;
  const lines = [...groups].slice(0, MOST_GROUPS).flatMap(([reason, group]) => {
    const blockers = [...new Set(group.flatMap(({ blockedBy = [] }) => blockedBy.map(describe)))];
    const rows = group.slice(0, MOST_IN_GROUP).map((entry) => [entry.kind, label(entry)]);
    return [
      `${group.length === 1 ? `${group[0]?.kind} ` : ""}${labelFirst(group)}: ${reason}.`,
      ...(group.length > 1 ? table(rows, "    ") : []),
      ...(group.length > rows.length ? [`    and ${group.length - rows.length} more`] : []),
      ...(blockers.length > 1 ? [`  Held by ${firstOf(blockers, MOST_GROUPS)}.`] : []),
    ];
  });
  return unshown > 0 ? [...lines, `And ${unshown} more, which --output json lists.`] : lines;
}

export function uncheckedLines(unchecked: readonly (Unchecked & { readonly region?: string })[]): string[] {
  const lines = unchecked.map(({ kind, region, reason }) => `${kind}${region ? ` in ${region}` : ""}: ${reason}`);
  return section("Not checked", lines);
}

function doubtLines({ related, unchecked }: Pick<Plan, "related" | "unchecked">): string[] {
  return [...section("Related, but not provably the cluster's", reasonLines(related)), ...uncheckedLines(unchecked)];
}

export function planLines(plan: Omit<Plan, "edges">): string[] {
  return [
    ...section("To delete", evidenceLines(plan.planned)),
    ...section("To keep", reasonLines(plan.kept)),
    ...section("Blocked", reasonLines(plan.remaining)),
    ...doubtLines(plan),
  ];
}

export function reportLines(report: Report, dryRun: boolean): string[] {
  const { outcome, message, planned, kept, remaining, warnings } = report;
  const details = dryRun
    ? planLines(report)
    : [...section("Left", reasonLines(remaining)), ...section("Kept", reasonLines(kept)), ...doubtLines(report)];
  // A long plan scrolls the first line out of sight.
  const last =
    outcome === "Planned"
      ? `${planned.length} to delete. This was a dry run, so nothing was changed.`
      : NEXT_STEP[outcome];
  const next = details.length > 0 && last;
  return [`${outcome}: ${message}`, ...details, ...section("Warnings", warnings), ...(next ? ["", next] : [])];
}
