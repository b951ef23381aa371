import { createHash } from "node:crypto";

/** Stored requests and saved plans are pinned to this, so it must stay the same for a value in every release. */
export function digestOf(value: object): string {
  return createHash("sha256").update(canonical(value)).digest("hex").slice(0, 32);
}

/** The same text for the same meaning, in whatever order keys and lists were written. */
function canonical(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const parts = Array.isArray(value)
    ? value.map(canonical)
    : Object.entries(value).flatMap(([key, item]) =>
        item === undefined ? [] : `${canonical(key)}:${canonical(item)}`,
      );
  return `[${parts.sort().join()}]`;
}
