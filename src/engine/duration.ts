import { Failure } from "./errors.js";

/** Of a whole run. */
export const DEFAULT_TIMEOUT_MS = 3_600_000;

const UNIT_MS: Readonly<Record<string, number>> = {
  ns: 1e-6,
  us: 1e-3,
  µs: 1e-3,
  μs: 1e-3,
  ms: 1,
  s: 1000,
  m: 60_000,
  h: 3_600_000,
  d: 86_400_000,
};
const TERM = /(\d+(?:\.\d*)?|\.\d+)(ns|[uµμm]s|[smhd]) */gy;

/** Milliseconds, from a duration as Go writes it ("1h30m", "1.5h", "0"). `d` is 24 hours. */
export function parseDuration(text: string): number {
  const plain = text.trim();
  if (plain === "0") return 0;
  const terms = [...plain.matchAll(TERM)];
  const ms = terms.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (UNIT_MS[unit] ?? Number.NaN), 0);
  if (plain === "" || terms.map(([term]) => term).join("") !== plain || !Number.isFinite(ms)) {
    throw new Failure("InvalidInput", `"${text}" is not a duration. Write a number and a unit: 90s, 15m, 1h30m or 7d.`);
  }
  return ms;
}

/** The two largest units: "42s", "3m5s", "2d4h". */
export function formatDuration(ms: number): string {
  const s = Math.max(0, Math.floor(ms / 1000));
  if (s < 60) return `${s}s`;
  if (s < 3600) return `${Math.floor(s / 60)}m${s % 60}s`;
  if (s < 86_400) return `${Math.floor(s / 3600)}h${Math.floor(s / 60) % 60}m`;
  return `${Math.floor(s / 86_400)}d${Math.floor(s / 3600) % 24}h`;
}
