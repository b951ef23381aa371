import type { Listed } from "./discovery.js";
import { Failure, type Naming } from "./errors.js";
import { isTagged, type Resource, tagInAnyCase } from "./model.js";

export const KEEP_TAG = "teardown.dev/keep";

/** On data that a run has kept on request. A sweep leaves it, and any other run does not. */
export const KEPT_TAG = "teardown.dev/kept";

export const isMarkedToStay = (resource: Resource): boolean =>
  isTagged(resource, KEEP_TAG) || isTagged(resource, KEPT_TAG);

export interface KeepMarked {
  readonly keepMarked?: boolean;
}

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
  if (!rule.startsWith("tag:"))
    return rule === kind.name || rule === resource.id || resource.aliases?.includes(rule.toLowerCase()) === true;
  return isTagged(resource, ...tagOf(rule));
}

function tagOf(rule: string): [key: string, value?: string] {
  const [key = "", ...value] = rule.slice("tag:".length).split("=");
  return [key, value.length === 0 ? undefined : value.join("=")];
}

/** The first of these that a tag rule misses by letter case alone, with its tag. */
function missedByCase(rule: string, found: readonly Listed[]): { id: string; tag: string } | undefined {
  for (const listed of rule.startsWith("tag:") ? found : []) {
    const tag = tagInAnyCase(listed.resource, ...tagOf(rule));
    if (tag !== undefined && !matches(rule, listed)) return { id: listed.resource.id, tag };
  }
  return undefined;
}

/** Why this resource is to be left, if it is. */
export function reasonToKeep(listed: Listed, policy: KeepPolicy & KeepMarked & Naming): string | undefined {
  const { keep, backup } = listed.resource;
  if (keep) return keep;
  if (isTagged(listed.resource, KEEP_TAG)) return `tagged ${KEEP_TAG}`;
  if (policy.keepMarked && isTagged(listed.resource, KEPT_TAG)) return `an earlier run kept it (${KEPT_TAG})`;
  const rule = policy.keep?.find((candidate) => matches(candidate, listed));
  if (rule) return `matches ${policy.optionName("keep")} ${rule}`;
  return backup && !policy.deleteBackups
    ? `a backup (${backup}); ${policy.optionName("deleteBackups")} deletes it`
    : undefined;
}

/**
 * Refuses a kind or ID that matches nothing, and a tag that would match only in another letter case, since a typo would
 * cost what it was meant to save. Returns warnings.
 */
export function checkKeepRules(
  policy: KeepPolicy & Naming,
  kinds: readonly string[],
  found: readonly Listed[],
  owned: readonly Listed[],
): string[] {
  const idle = (policy.keep ?? []).filter((rule) => !kinds.includes(rule) && !found.some((one) => matches(rule, one)));
  const typo = idle.find((rule) => !rule.startsWith("tag:"));
  if (typo !== undefined) {
    throw new Failure(
      "Refused",
      `${policy.optionName("keep")} ${typo} is neither a kind nor the ID of a resource that was found. Nothing was changed. The kinds are: ${kinds.join(", ")}.`,
    );
  }
  return (policy.keep ?? []).flatMap((rule) => {
    const option = `${policy.optionName("keep")} ${rule}`;
    const missed = missedByCase(rule, idle.includes(rule) ? found : owned);
    if (!missed) return idle.includes(rule) ? `${option} matches nothing.` : [];
    const near = `${missed.id} has ${missed.tag}, and letter case counts`;
    if (owned.some((one) => matches(rule, one))) return `${option} does not keep all that it may seem to: ${near}.`;
    throw new Failure(
      "Refused",
      `${option} keeps nothing, but ${near}. Nothing was changed. Write tag:${missed.tag} to keep it.`,
    );
  });
}
