/** Names and tags from a cloud are data. Whatever is written for a person or a program passes through here. */
import { printable } from "../../engine/printable.js";

export function printableLines(lines: readonly string[]): string {
  return lines.map((line) => `${printable(line)}\n`).join("");
}

/** JSON that parses to the same value. `JSON.stringify` alone leaves C1 characters raw. */
export function printableJson(value: unknown): string {
  return printableLines(JSON.stringify(value, undefined, 2).split("\n"));
}

/** Rows with their columns aligned. A very long cell pushes only its own row. */
export function table(rows: readonly (readonly string[])[], indent = ""): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, { length }] of row.entries())
      widths[column] = Math.max(widths[column] ?? 0, Math.min(length, 60));
  }
  const padded = cells.map((row) => row.flatMap((cell, column) => (widths[column] ? cell.padEnd(widths[column]) : [])));
  return padded.map((row) => indent + row.join("  ").trimEnd());
}

export function section(title: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : ["", `${title}:`, ...lines.map((line) => `  ${line}`)];
}
