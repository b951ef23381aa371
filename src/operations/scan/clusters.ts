/** Sorts what a survey found by cluster, and chooses among the clusters. It calls no cloud. */

import picomatch from "picomatch";
import { keyOfListed, type Listed } from "../../engine/discovery.js";
import { groupBy } from "../../engine/lists.js";
import { type Claim, isTagged, keyOf, tagPairsOf } from "../../engine/model.js";
import { decideOwnership } from "../../engine/ownership.js";
import type { ScanOptions } from "../options.js";

/** The claim as that cluster's own teardown would see it. */
function seenBy(cluster: string, claim: Claim): Claim {
  if (!("cluster" in claim) || claim.cluster !== cluster) return claim;
  return { by: claim.by === "other" ? "us" : "shared", evidence: claim.evidence };
}

/** These, as that cluster's own teardown would see them. */
export function asOwn(cluster: string, found: readonly Listed[]): Listed[] {
  return found.map(({ kind, resource }) => ({
    kind,
    resource: { ...resource, claims: resource.claims.map((claim) => seenBy(cluster, claim)) },
  }));
}

/** The keys of its parents, if it has no mark of its own. */
function parentsOf({ resource: { claims } }: Listed): string[] {
  return claims.every((claim) => claim.by === "parent") ? claims.map(({ parent }) => keyOf(parent)) : [];
}

/** What each cluster owns, with the unmarked parts of it. */
export function groupByCluster(found: readonly Listed[]): Map<string, Listed[]> {
  const live = found.filter(({ resource }) => resource.state !== "gone");
  const partsOf = groupBy(live, parentsOf);
  const marked = new Map<string, Set<Listed>>();
  for (const listed of live) {
    for (const claim of listed.resource.claims) {
      if (claim.by === "other") marked.set(claim.cluster, (marked.get(claim.cluster) ?? new Set()).add(listed));
    }
  }
  const groups = new Map<string, Listed[]>();
  for (const [cluster, own] of marked) {
    const viewed = asOwn(cluster, [...own]);
    const reach = new Set(own);
    for (const parent of reach) for (const part of partsOf(keyOfListed(parent))) reach.add(part);
    const verdicts = decideOwnership([...viewed, ...[...reach].slice(own.size)]);
    const owned = [...reach].filter((listed) => {
      const verdict = verdicts.get(keyOfListed(listed))?.verdict;
      return verdict === "ours" || verdict === "contested";
    });
    if (owned.length > 0) groups.set(cluster, owned);
  }
  return groups;
}

/** The date of the oldest dated resource. */
export function createdAt(found: readonly Listed[]): Date | undefined {
  const times = found.map(({ resource }) => resource.createdAt?.getTime() ?? Number.NaN).filter(Number.isFinite);
  return times.length === 0 ? undefined : new Date(times.reduce((a, b) => Math.min(a, b)));
}

export function countByKind(found: readonly Listed[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const name of found.map(({ kind }) => kind.name).sort()) counts[name] = (counts[name] ?? 0) + 1;
  return counts;
}

/** For each key, the values that any of these has. */
export function valuesOfTags(found: readonly Listed[], keys: readonly string[]): Record<string, string[]> {
  const valuesOf = (key: string): string[] =>
    found.flatMap(({ resource }) => tagPairsOf(resource).flatMap(([name, value]) => (name === key ? value : [])));
  return Object.fromEntries(keys.map((key) => [key, [...new Set(valuesOf(key))].sort()]));
}

/** Of several globs any one is enough, so a negated one would widen the choice. */
export const matches = (infraID: string, globs: readonly string[]): boolean =>
  picomatch.isMatch(infraID, [...globs], { dot: true, nonegate: true });

/** `undated`: it would be chosen, if it were known to be old. */
export function judge(infraID: string, found: readonly Listed[], filter: ScanOptions): "chosen" | "undated" | "passed" {
  const { match = [], excludeTags = [], olderThanMs, includeUndated } = filter;
  if (match.length > 0 && !matches(infraID, match)) return "passed";
  const excluded = found.some(({ resource }) => excludeTags.some(({ key, value }) => isTagged(resource, key, value)));
  if (excluded) return "passed";
  if (olderThanMs === undefined) return "chosen";
  const date = createdAt(found);
  if (!date) return includeUndated ? "chosen" : "undated";
  return Date.now() - date.getTime() >= olderThanMs ? "chosen" : "passed";
}
