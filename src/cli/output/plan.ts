/** What would be deleted, grouped for a reviewer: data first and in full, the rest by kind. */
import { partition } from "../../engine/lists.js";
import { CATEGORIES, type Category } from "../../engine/model.js";
import { type Entry, firstOf, label } from "../../engine/report.js";
import { section, table } from "./text.js";

const TITLES: Readonly<Record<Category, string>> = {
  data: "Data",
  machines: "Machines",
  network: "Network",
  identity: "Identity",
  dns: "DNS",
  other: "Other",
};
/** Of each kind that holds no data. */
const SAMPLE = 3;
const UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];

export function formatSize(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), UNITS.length - 1);
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${UNITS[power]}`;
}

/** Its kind, ID, size and what it is for. */
function dataRow({ kind, id, name, sizeBytes, pvc }: Entry): string[] {
  const purpose = pvc ? `PVC ${pvc}` : name === id ? "" : (name ?? "");
  return [kind, id, sizeBytes === undefined ? "" : formatSize(sizeBytes), purpose];
}

/** Each kind has its own columns, so that a bucket's long name pushes no volume's size aside. */
export const dataLines = (entries: readonly Entry[]): string[] =>
  partition(entries, ({ kind }) => kind).flatMap((same) => table(same.map(dataRow)));

/** "3 ec2:instance, 1 ec2:vpc" */
export const countsLine = (entries: readonly Entry[]): string =>
  partition(entries, ({ kind }) => kind)
    .map((same) => `${same.length} ${same[0].kind}`)
    .join(", ");

/** The commonest proofs. Those that name a parent differ for each resource. */
function evidenceLines(entries: readonly Entry[]): string[] {
  const proofs = partition(entries, ({ evidence }) => evidence).sort((a, b) => b.length - a.length);
  const most = proofs.length > SAMPLE ? 1 : SAMPLE;
  const rest = proofs.slice(most).flat().length;
  const shown = proofs
    .slice(0, most)
    .map((same) => `Evidence: ${same[0].evidence}${proofs.length > 1 ? ` (${same.length})` : ""}`);
  return rest > 0 ? [...shown, `Evidence: other proofs (${rest})`] : shown;
}

function bodyOf(category: Category, entries: readonly Entry[], full: boolean): string[] {
  if (category === "data") {
    const groups = partition(entries, ({ evidence }) => evidence);
    return groups.flatMap((same) => [...dataLines(same), ...evidenceLines(same)]);
  }
  if (full) return table(entries.map((entry) => [entry.kind, label(entry), entry.evidence]));
  const kinds = partition(entries, ({ kind }) => kind);
  const digits = Math.max(...kinds.map(({ length }) => String(length).length));
  const rows = kinds.map((same) => [
    `${String(same.length).padStart(digits)} ${same[0].kind}`,
    firstOf(same, SAMPLE, ({ id }) => id),
  ]);
  return [...table(rows), ...evidenceLines(entries)];
}

/** With `full`, each resource has a line. */
export function plannedLines(planned: readonly Entry[], full: boolean): string[] {
  const sorted = planned.toSorted((a, b) => a.kind.localeCompare(b.kind) || a.id.localeCompare(b.id));
  return CATEGORIES.flatMap((category) => {
    const entries = sorted.filter((entry) => (entry.category ?? "other") === category);
    if (entries.length === 0) return [];
    const bytes = category === "data" ? entries.reduce((sum, { sizeBytes = 0 }) => sum + sizeBytes, 0) : 0;
    const amount = [entries.length, ...(bytes > 0 ? [formatSize(bytes)] : [])].join(", ");
    return section(`${TITLES[category]} to delete (${amount})`, bodyOf(category, entries, full));
  });
}
