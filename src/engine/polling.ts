/** How long a run waits before it asks again whether its slow deletions have ended. */
import { pluck } from "./lists.js";
import type { Kind } from "./model.js";
import type { Runtime } from "./runtime.js";

const FIRST_MS = 100;
const ORDINARY_MS = 2000;
const LONGEST_MS = 15_000;
/** For a deletion that has just become due. No closer, since other processes may share the account. */
const CLOSEST_MS = 400;

/** The waits for kinds with a usual time. The more runs have one, the less does any one's end matter. */
const waits = new Set<{ readonly runtime: Runtime }>();

/** Quick at first, and then 2 s or this part of the wait so far. */
const interval = (waitedMs: number, part: number): number =>
  Math.min(Math.max(FIRST_MS, waitedMs), Math.max(ORDINARY_MS, waitedMs * part), LONGEST_MS);

function pause([from, to]: NonNullable<Kind["usualMs"]>, waitedMs: number): number {
  if (waitedMs < from) return Math.ceil(Math.min(interval(waitedMs, 0.25), from - waitedMs));
  const runs = new Set(pluck([...waits], "runtime")).size;
  const close = waitedMs < to ? Math.max(CLOSEST_MS, (waitedMs - from) / 25) * runs ** 2 : Infinity;
  return Math.min(interval(waitedMs, 0.04), close);
}

/** Resolves when it is time to poll deletions of which the newest has lasted `waitedMs`. */
export async function untilNextPoll(runtime: Runtime, { usualMs }: Kind, waitedMs: number): Promise<void> {
  if (!usualMs) return runtime.sleep(interval(waitedMs, 0.04));
  const wait = { runtime };
  waits.add(wait);
  await runtime.sleep(pause(usualMs, waitedMs)).finally(() => waits.delete(wait));
}
