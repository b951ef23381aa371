import type { Listed } from "./discovery.js";
import { Failure, type Naming } from "./errors.js";
import { isTagged } from "./model.js";

export const KEEP_TAG = "teardown.dev/keep";

/** What the user wants left. */
export interface KeepPolicy {
  /** Each is a kind, an ID or `tag:K[=V]`. What matches is left, with what it uses. */
  readonly keep?: readonly string[];
  /** Deletes what a backup tool has made or restored. */
  readonly deleteBackups?: boolean;
}

/** A rule as `matches` reads it, whatever spaces and letter case it was written with. */
export function parseKeepRule(text: string): string {
  const [, tag] = /^tag\s*:(.*)$/is.exec(text.trim()) ?? [];
  if (tag === undefined) return text.trim();
  if (/^\s*(=|$)/.test(tag)) throw new Failure("InvalidInput", "Write tag:KEY or tag:KEY=VALUE.");
  return `tag:${tag.trim().replace(/\s*=\s*/, "=")}`;
}

function matches(rule: string, { kind, resource }: Listed): boolean {
  if (!rule.startsWith("tag:")) return rule === kind.name || rule === resource.id;
  const [key = "", ...value] = rule.slice("tag:".length).split("=");
  return isTagged(resource, key, value.length === 0 ? undefined : value.join("="));
}

/** Why this resource is to be left, if it is. */
export function reasonToKeep(listed: Listed, policy: KeepPolicy & Naming): string | undefined {
  const { keep, backup } = listed.resource;
  if (keep) return keep;
  if (isTagged(listed.resource, KEEP_TAG)) return `tagged ${KEEP_TAG}`;
  const rule = policy.keep?.find((candidate) => matches(candidate, listed));
  if (rule) return `matches ${policy.optionName("keep")} ${rule}`;
  return backup && !policy.deleteBackups
    ? `a backup (${backup}); ${policy.optionName("deleteBackups")} deletes it`
    : undefined;
}

/** Refuses a kind or ID that matches nothing, since a typo would cost what it was meant to save. Returns warnings. */
export function checkKeepRules(
  policy: KeepPolicy & Naming,
  kinds: readonly string[],
  found: readonly Listed[],
): string[] {
  const idle = (policy.keep ?? []).filter((rule) => !kinds.includes(rule) && !found.some((one) => matches(rule, one)));
  const typo = idle.find((rule) => !rule.startsWith("tag:"));
  if (typo !== undefined) {
    throw new Failure(
      "Refused",
      `${policy.optionName("keep")} ${typo} is neither a kind nor the ID of a resource that was found. Nothing was changed. The kinds are: ${kinds.join(", ")}.`,
    );
  }
  return idle.map((rule) => `${policy.optionName("keep")} ${rule} matches nothing.`);
}
