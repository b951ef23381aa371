import type { Listed } from "./discovery.js";
import { Failure } from "./errors.js";
import { isTagged } from "./model.js";

export const KEEP_TAG = "teardown.dev/keep";

/** What the user wants left. */
export interface KeepPolicy {
  /** Each is a kind, an ID or `tag:K[=V]`. What matches is left, with what it uses. */
  readonly keep?: readonly string[];
  /** Deletes what a backup tool has made or restored. */
  readonly deleteBackups?: boolean;
}

function matches(rule: string, { kind, resource }: Listed): boolean {
  if (!rule.startsWith("tag:")) return rule === kind.name || rule === resource.id;
  const [key = "", ...value] = rule.slice("tag:".length).split("=");
  return isTagged(resource, key, value.length === 0 ? undefined : value.join("="));
}

/** Why this resource is to be left, if it is. */
export function reasonToKeep(listed: Listed, policy: KeepPolicy): string | undefined {
  const { keep, backup } = listed.resource;
  if (keep) return keep;
  if (isTagged(listed.resource, KEEP_TAG)) return `tagged ${KEEP_TAG}`;
  const rule = policy.keep?.find((candidate) => matches(candidate, listed));
  if (rule) return `matches --keep ${rule}`;
  return backup && !policy.deleteBackups ? `a backup (${backup}); --delete-backups deletes it` : undefined;
}

/** Refuses a kind or ID that matches nothing, since a typo would cost what it was meant to save. Returns warnings. */
export function checkKeepRules(policy: KeepPolicy, kinds: readonly string[], found: readonly Listed[]): string[] {
  const idle = (policy.keep ?? []).filter((rule) => !kinds.includes(rule) && !found.some((one) => matches(rule, one)));
  const typo = idle.find((rule) => !rule.startsWith("tag:"));
  if (typo !== undefined) {
    throw new Failure(
      "Refused",
      `--keep ${typo} is neither a kind nor the ID of a resource that was found. Nothing was changed. The kinds are: ${kinds.join(", ")}.`,
    );
  }
  return idle.map((rule) => `--keep ${rule} matches nothing.`);
}
