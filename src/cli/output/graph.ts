/** A report as Graphviz DOT: one box for each kind and fate, so that its size does not grow with the cluster. */

import type { Plan } from "../../engine/events.js";
import { remember } from "../../engine/lists.js";
import { keyOf, type Ref } from "../../engine/model.js";
import { printable } from "../../engine/printable.js";
import { type Entry, label, type Report } from "../../engine/report.js";

const MOST_NAMED = 5;
const LONGEST_LINE = 56;

const FATES = {
  blocker: { caption: "BLOCKER, not this cluster's", color: "#f8c9c4" },
  left: { caption: "LEFT", color: "#ffe3ad" },
  kept: { caption: "KEPT", color: "#cde9cf" },
  planned: { caption: "to delete", color: "#dfe9f7" },
  unchecked: { caption: "NOT CHECKED", color: "#e4e4e4" },
};

interface Box {
  readonly id: string;
  readonly kind: string;
  readonly fate: keyof typeof FATES;
  readonly entries: Entry[];
}

type Arrows = Map<Box, Set<Box>>;

/** Graphviz reads backslashes and HTML entities inside a quoted label. */
function escapeLabel(text: string): string {
  const characters = Array.from(printable(text));
  const short = characters.length > LONGEST_LINE ? [...characters.slice(0, LONGEST_LINE - 1), "…"] : characters;
  return short.join("").replace(/["\\]/g, "\\$&").replaceAll("&", "&amp;");
}

function node({ id, kind, fate, entries }: Box): string {
  const named = entries.slice(0, fate === "blocker" ? 4 * MOST_NAMED : MOST_NAMED).map(label);
  const more = entries.length > named.length ? [`and ${entries.length - named.length} more`] : [];
  const title = `${kind}${entries.length > 1 ? ` × ${entries.length}` : ""}: ${FATES[fate].caption}`;
  const text = `${escapeLabel(title)}\\n${[...named, ...more].map((line) => `${escapeLabel(line)}\\l`).join("")}`;
  return `  ${id} [label="${text}", fillcolor="${FATES[fate].color}"${fate === "blocker" ? ", penwidth=2.5" : ""}];`;
}

/** Draws what is left, or the plan if nothing is. An arrow points from a user to what it uses. */
export function toDot(report: Report, edges: ReturnType<Plan["edges"]>, dryRun: boolean): string {
  const boxes = new Map<string, Box>();
  const boxOf = new Map<string, Box>();
  const boxFor = (kind: string, fate: Box["fate"]): Box =>
    remember(boxes, `${fate} ${kind}`, () => ({ id: `n${boxes.size}`, kind, fate, entries: [] }));
  function place(entries: readonly Entry[], fate: Box["fate"]): void {
    for (const entry of entries) {
      if (boxOf.has(keyOf(entry))) continue;
      const box = boxFor(entry.kind, fate);
      box.entries.push(entry);
      boxOf.set(keyOf(entry), box);
    }
  }
  place(report.remaining, "left");
  place(report.kept, "kept");
  if (dryRun || report.outcome === "Refused") place(report.planned, "planned");
  place(
    report.remaining.flatMap(({ blockedBy }) => blockedBy),
    "blocker",
  );
  for (const { kind } of report.unchecked) boxFor(kind, "unchecked");

  const between = (from: Ref, to: Ref): [Box, Box][] => {
    const [user, used] = [boxOf.get(keyOf(from)), boxOf.get(keyOf(to))];
    return user && used && user !== used ? [[user, used]] : [];
  };
  const arrows = arrowsOf(edges.flatMap(({ from, to }) => between(from, to)));
  // A blocker may hold things through a foreign resource that is not drawn, or by a tag alone.
  for (const entry of report.remaining) {
    for (const [from, held] of entry.blockedBy.flatMap((blocker) => between(blocker, entry))) {
      if (from.fate === "blocker" && !reaches(arrows, from, held)) join(arrows, from, held);
    }
  }

  const { infraID, clusterName, name } = report.target;
  const title = [infraID ?? clusterName ?? name, report.outcome, boxes.size === 0 && "nothing is left"].filter(Boolean);
  return [
    "digraph teardown {",
    `  graph [label="${escapeLabel(title.join(": "))}", labelloc=t, fontname=Courier, fontsize=16];`,
    // Any fixed-width font that a viewer puts in its place still fits the boxes.
    '  node [shape=box, style="filled,rounded", fontname=Courier, fontsize=10, margin="0.2,0.08"];',
    ...[...boxes.values()].map(node),
    ...[...arrows].flatMap(([from, targets]) =>
      [...targets].map(
        (to) => `  ${from.id} -> ${to.id} [color="${from.fate === "blocker" ? "#c0392b" : "#666666"}"];`,
      ),
    ),
    "}\n",
  ].join("\n");
}

function join(arrows: Arrows, from: Box, to: Box): void {
  arrows.set(from, (arrows.get(from) ?? new Set()).add(to));
}

/** Of two opposite arrows only the commoner is drawn. One that a longer path implies is not, unless it is in a ring. */
function arrowsOf(pairs: readonly [Box, Box][]): Arrows {
  const weights = new Map<string, number>();
  const weight = (from: Box, to: Box): number => weights.get(from.id + to.id) ?? 0;
  for (const [from, to] of pairs) weights.set(from.id + to.id, weight(from, to) + 1);
  const arrows: Arrows = new Map();
  for (const [from, to] of pairs) if (weight(from, to) >= weight(to, from)) join(arrows, from, to);
  for (const [from, targets] of arrows) {
    for (const to of Array.from(targets)) {
      if (from.fate === "blocker" || reaches(arrows, to, from)) continue;
      targets.delete(to);
      if (!reaches(arrows, from, to)) targets.add(to);
    }
  }
  return arrows;
}

function reaches(arrows: Arrows, from: Box, to: Box): boolean {
  const seen = new Set([from]);
  for (const box of seen) for (const next of arrows.get(box) ?? []) seen.add(next);
  return seen.has(to);
}
