/** A report as text for a person. */

import type { Plan } from "../../engine/events.js";
import { partition, pluck } from "../../engine/lists.js";
import type { Permission } from "../../engine/model.js";
import { describe, type Entry, firstOf, label, labelFirst, type Remaining, type Report } from "../../engine/report.js";
import type { Gap } from "../../operations/scan/report.js";
import { countsLine, dataLines, plannedLines } from "./plan.js";
import { section, table } from "./text.js";
import { costLines, usageLines } from "./usage.js";

/** The rest of a group is counted, unless every line is asked for. */
const MOST_IN_GROUP = 10;
const MOST_GROUPS = 40;

const NEXT_STEP: Partial<Record<Report["outcome"], string>> = {
  Incomplete: "Deal with the causes above, then run the same command again.",
  Cancelled: "Run the same command again to go on.",
};

export interface View {
  readonly dryRun?: boolean;
  /** Every resource has its line. */
  readonly full?: boolean;
  /** The cluster and where it is, once that is known. */
  readonly subject?: string;
}

type Explained = Entry & Pick<Remaining, "reason"> & Partial<Remaining>;

/** What is held by another resource ends its reason with that one's. */
function causeIn(reason: string, reasons: ReadonlySet<string>): string {
  const endings = [...reason.matchAll(/: /g)].map(({ index }) => reason.slice(index + 2));
  return endings.findLast((ending) => reasons.has(ending)) ?? reason;
}

function groupLines(group: readonly Explained[], most: number): string[] {
  const rows = group.slice(0, most).map((entry) => [entry.kind, label(entry)]);
  return [...table(rows, "    "), ...(group.length > most ? [`    and ${group.length - most} more`] : [])];
}

/** One group a cause, in the report's order, which puts causes first. */
function reasonLines(entries: readonly Explained[], full = false): string[] {
  const reasons = new Set(pluck(entries, "reason"));
  const causeOf = ({ reason }: Explained): string => causeIn(reason, reasons);
  const groups = partition(entries, causeOf);
  const [mostGroups, most] = full ? [Infinity, Infinity] : [MOST_GROUPS, MOST_IN_GROUP];
  const unshown = groups.slice(mostGroups).flat().length;
  const lines = groups.slice(0, mostGroups).flatMap((group) => {
    const cause = causeOf(group[0]);
    const direct = group.filter(({ reason }) => reason === cause);
    const held = group.filter(({ reason }) => reason !== cause);
    const blockers = [...new Set(direct.flatMap(({ blockedBy = [] }) => blockedBy.map(describe)))];
    return [
      `${direct.length === 1 ? `${direct[0]?.kind} ` : ""}${labelFirst(direct)}: ${cause}.`,
      ...(direct.length > 1 ? groupLines(direct, most) : []),
      ...(blockers.length > 1 ? [`  Held by ${firstOf(blockers, mostGroups)}.`] : []),
      ...(held.length > 0 ? [`  That holds ${held.length} more: ${countsLine(held)}.`] : []),
      // Blocked data goes once it is free, so a reviewer must see it.
      ...groupLines(full ? held : held.filter(({ category }) => category === "data"), Infinity),
    ];
  });
  return unshown > 0 ? [...lines, `And ${unshown} more, which --output json lists.`] : lines;
}

export function uncheckedLines(unchecked: readonly Gap[]): string[] {
  const lines = partition(unchecked, ({ reason }) => reason).map((same) => {
    const kinds = same.map(({ kind, region, account }) => [kind, region, account].filter(Boolean).join(" in "));
    return `${kinds.join(", ")}: ${same[0].reason}`;
  });
  return section("Not checked", lines);
}

function permissionLines(permissions: readonly Permission[] = []): string[] {
  return partition(permissions, ({ reason }) => reason).map(
    (same) => `${pluck(same, "action").join(", ")}: ${same[0].reason}.`,
  );
}

function doubtLines({ related, unchecked }: Pick<Plan, "related" | "unchecked">, full?: boolean): string[] {
  return [
    ...section("Related, but not provably the cluster's", reasonLines(related, full)),
    ...uncheckedLines(unchecked),
  ];
}

export function planLines(plan: Omit<Plan, "edges">, full = false): string[] {
  return [
    ...plannedLines(plan.planned, full),
    ...section("To keep", reasonLines(plan.kept, full)),
    ...section("Blocked", reasonLines(plan.remaining, full)),
    ...doubtLines(plan, full),
  ];
}

export function reportLines(report: Report, { dryRun, full, subject }: View = {}): string[] {
  const { outcome, message, planned, kept, remaining, warnings, permissions, unapproved, planID, cost } = report;
  const asLeft = (): string[] => [
    ...section("Left", reasonLines(remaining, full)),
    ...section("Kept", reasonLines(kept, full)),
    ...doubtLines(report, full),
  ];
  const details = [
    ...(unapproved
      ? section("Not in the approved plan", dataLines(unapproved))
      : dryRun
        ? planLines(report, full)
        : asLeft()),
    ...(cost ? [...usageLines(report.usage), ...costLines("Cost", [cost])] : []),
    ...section("Denied actions", permissionLines(permissions?.lacking)),
    ...section("Not checked for permission", permissionLines(permissions?.unknown)),
  ];
  // A long plan scrolls the first line out of sight.
  const last =
    outcome === "Planned"
      ? `${planned.length} to delete. This was a dry run, so nothing was changed.`
      : NEXT_STEP[outcome];
  const next = details.length > 0 && last;
  return [
    `${outcome}: ${message}`,
    ...(subject ? [`Cluster: ${subject}`] : []),
    ...(planID ? [`Plan: ${planID}`] : []),
    ...details,
    ...section("Warnings", warnings),
    ...(next ? ["", next] : []),
  ];
}

/** Every ID that these lines may show. */
export function idsIn({ planned, kept, remaining, related }: Omit<Plan, "edges">): string[] {
  return pluck(
    [...planned, ...kept, ...remaining, ...related, ...remaining.flatMap(({ blockedBy }) => blockedBy)],
    "id",
  );
}
