/** Why a sweep leaves a cluster alone. The search and each run, just before its first write, ask the same questions. */
import type { Listed } from "../../engine/discovery.js";
import { formatDuration } from "../../engine/duration.js";
import type { Naming } from "../../engine/errors.js";
import type { Node } from "../../engine/graph.js";
import { isMarkedToStay } from "../../engine/keep.js";
import { isLock, PROTECT_TAG } from "../../engine/locks.js";
import { categoryOf, isTagged, tagInAnyCase, tagPairsOf } from "../../engine/model.js";
import { describe } from "../../engine/report.js";
import { createdAt } from "../scan/clusters.js";

/** Its value is the time from which a sweep may destroy the cluster. */
export const SWEEP_AFTER_TAG = "teardown.dev/sweep-after";
const DATE_TAGS = ["teardown.dev/expires", "expirationDate", SWEEP_AFTER_TAG].map((key) => key.toLowerCase());
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d:?\d\d)?)?$/i;

export interface SparingRules {
  readonly olderThanMs: number;
  readonly includeUndated?: boolean;
  readonly excludeTags?: readonly { readonly key: string; readonly value?: string }[];
  readonly deleteData?: boolean;
  /** The cluster must have been tagged by an earlier sweep. */
  readonly needsMark?: boolean;
  /** An earlier attempt has deleted some of it: perhaps its dates, its mark, and all but its data. */
  readonly resumed?: boolean;
}

/** A time with no zone is UTC, and a day lasts to its end. NaN for any other form, since 03/04 is two days. */
function timeOf(text: string): number {
  const [, day, time = "23:59:59", zone = "Z"] = DATE.exec(text.trim()) ?? [];
  return Date.parse(`${day}T${time}${/^[a-z]/i.test(zone) ? "Z" : zone}`);
}

const nameOf = ({ kind, resource: { id, name } }: Listed): string => describe({ kind: kind.name, id, name });

export const isMarked = (found: readonly Listed[]): boolean =>
  found.some(({ resource }) => tagInAnyCase(resource, SWEEP_AFTER_TAG));

function objectionIn(listed: Listed, { excludeTags = [] }: SparingRules): string | undefined {
  const { resource } = listed;
  if (isLock(resource)) return `${nameOf(listed)} has ${PROTECT_TAG}`;
  const excluded = excludeTags.find(
    ({ key, value }) => isTagged(resource, key, value) || tagInAnyCase(resource, key, value),
  );
  if (excluded)
    return `${nameOf(listed)} has the excluded tag ${[excluded.key, excluded.value ?? []].flat().join("=")}`;
  for (const [key, value] of tagPairsOf(resource)) {
    const time = DATE_TAGS.includes(key.toLowerCase()) ? timeOf(value) : 0;
    if (Number.isNaN(time))
      return `${nameOf(listed)} has ${key}=${value}, which is not a date such as 2030-01-31 or 2030-01-31T18:00Z`;
    if (time > Date.now()) return `${nameOf(listed)} has ${key}=${value}, which is yet to come`;
  }
  return undefined;
}

/** The first tag that spares the cluster. */
export const objectionAmong = (found: readonly Listed[], rules: SparingRules): string | undefined =>
  found.map((listed) => objectionIn(listed, rules)).find(Boolean);

const isData = ({ entry }: Node): boolean => entry.category === "data";
/** A group, a tag or a policy remains for as long as the data does. */
const isDataOrItsFrame = (node: Node): boolean =>
  isData(node) || node.kind.role === "last" || (node.entry.category === "other" && node.users.some(isData));

/** A name can be used again, so what an earlier cluster may have left counts only where nothing else has a date. */
function youthOf(all: readonly Listed[], rules: SparingRules, { optionName }: Naming): string | undefined {
  const going = all.filter(({ resource }) => !isMarkedToStay(resource) && !resource.backup);
  const notData = going.filter(({ kind, resource }) => categoryOf(kind, resource) !== "data");
  const machines = notData.filter(({ kind, resource }) => categoryOf(kind, resource) === "machines");
  const date = createdAt(machines) ?? createdAt(notData) ?? (rules.resumed ? undefined : createdAt(going));
  if (!date)
    return rules.includeUndated || rules.resumed
      ? undefined
      : `nothing of it has a date; ${optionName("includeUndated")} counts that as old`;
  const age = Date.now() - date.getTime();
  if (age >= rules.olderThanMs) return undefined;
  const reused = Date.now() - (createdAt(all) ?? date).getTime() >= rules.olderThanMs;
  return `it is only ${formatDuration(age)} old${reused ? ", though older remains have its name" : ""}`;
}

/** `own` is what the run would be about, and `all` the cluster in every region that was searched. */
export function reasonToSpare(
  own: readonly Node[],
  all: readonly Listed[],
  rules: SparingRules,
  naming: Naming,
): string | undefined {
  const objection = objectionAmong(all, rules);
  if (objection || own.length === 0) return objection;
  const going = own.filter(({ kept }) => !kept);
  if (going.length === 0 && !rules.resumed) return "all that is left of it is kept";
  const youth = youthOf(all, rules, naming);
  if (youth || rules.resumed) return youth;
  if (!rules.deleteData && going.some(isData) && going.every(isDataOrItsFrame))
    return `only data is left of it; ${naming.optionName("deleteData")} deletes that`;
  return rules.needsMark && !isMarked(all) ? `it no longer has ${SWEEP_AFTER_TAG}` : undefined;
}
