/** What a status says of the deletions that take long. */

import type { Status } from "../../api/clusterdeprovision.js";
import { clauseOf } from "../../engine/errors.js";
import type { Lingerer } from "../../engine/events.js";
import { keyOf } from "../../engine/model.js";
import { describe } from "../../engine/report.js";
import { timestamp } from "../../kube/objects.js";
import { brief, clip, MOST_ENTRIES } from "./findings.js";

/** A shorter wait is not worth a write. */
const NOTABLE_MS = 5000;

export type Awaiting = NonNullable<Status["awaiting"]>;

/** The longest waits. One that `before` has goes on from its time there, also across attempts and leaders. */
export function awaitingOf(lingering: readonly Lingerer[], before: Awaiting = []): Awaiting {
  const began = new Map(before.map((one) => [keyOf(one), one.since]));
  return lingering
    .flatMap((one) => {
      const entry = { kind: one.kind, ...brief(one) };
      const since = began.get(keyOf(entry)) ?? (one.ms >= NOTABLE_MS && timestamp(Date.now() - one.ms));
      return since ? { ...entry, reason: clip(one.reason), since } : [];
    })
    .sort((a, b) => a.since.localeCompare(b.since) || keyOf(a).localeCompare(keyOf(b)))
    .slice(0, MOST_ENTRIES);
}

/** "Waiting since 2026-01-05T09:30:00Z for ec2:volume vol-0a1b (data), among others: it is in use." */
export function awaitingLine([first, ...others]: Awaiting): string | undefined {
  if (!first) return undefined;
  const what = `${describe(first)}${others.length > 0 ? ", among others" : ""}`;
  return `Waiting since ${first.since} for ${what}: ${clauseOf(first.reason)}.`;
}
