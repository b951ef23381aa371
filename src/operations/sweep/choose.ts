/** Sorts the clusters that a search has found into those to destroy, to mark and to spare. It calls no cloud. */
import { Failure, type Naming } from "../../engine/errors.js";
import { buildGraph, isOwned, type Node } from "../../engine/graph.js";
import { markKept } from "../../engine/holds.js";
import { checkKeepRules, type KeepPolicy } from "../../engine/keep.js";
import { pluck } from "../../engine/lists.js";
import { deniedAmong } from "../../engine/locks.js";
import { counted } from "../../engine/report.js";
import { definitionOf } from "../../platforms/registry.js";
import { takesTags } from "../../platforms/shared/definition.js";
import type { Target } from "../../platforms/shared/targets.js";
import { asOwn, matches } from "../scan/clusters.js";
import { aimAt, gapsAround, gapsHiding, type Remains, remainsIn } from "../scan/remains.js";
import type { Entrance, Search } from "../scan/search.js";
import { tooLittle } from "./guard.js";
import { isMarked, reasonToSpare, type SparingRules } from "./sparing.js";

export const DEFAULT_MAX_CLUSTERS = 10;

/** Names with nothing in common. Patterns that match them all have chosen nothing. */
const STRANGERS = ["prod-x7k2p", "zq8-b4c5d", "a-longer-name-9wz2n"];

export interface Criteria extends Omit<SparingRules, "needsMark" | "resumed">, KeepPolicy, Naming {
  readonly match: readonly string[];
  readonly graceMs?: number;
  readonly maxClusters?: number;
  readonly skipKinds?: readonly string[];
  readonly denyAccounts?: readonly string[];
  readonly liftProtection?: boolean;
}

export type Choice = { readonly remains: Remains; readonly own: readonly Node[] } & (
  | { readonly action: "destroy" | "mark"; readonly target: Target }
  | { readonly action: "spare"; readonly reason: string }
);

export type Due = Extract<Choice, { readonly target: Target }>;

/** Throws `Failure("InvalidInput")` for criteria that choose nothing, or that a platform cannot honour. */
export function checkCriteria(
  criteria: Partial<Criteria> & Naming,
  entrances: readonly Entrance[],
): asserts criteria is Criteria {
  const { match = [], olderThanMs, graceMs, excludeTags = [], keep = [], optionName } = criteria;
  const invalid = (message: string): Failure => new Failure("InvalidInput", message);
  if (match.length === 0)
    throw invalid(`${optionName("match")} is missing. Give the start of the names, such as 'ci-*'.`);
  if (olderThanMs === undefined)
    throw invalid(`${optionName("olderThanMs")} is missing. Give an age that no cluster in use reaches.`);
  if (STRANGERS.every((name) => matches(name, match)))
    throw invalid(
      `${optionName("match")} ${match.join(", ")} matches every name. Give the start of the names, such as 'ci-*'.`,
    );
  const tagless = entrances.find(({ site }) => !takesTags(definitionOf(site)))?.site.platform;
  const needTags = {
    graceMs: graceMs !== undefined,
    excludeTags: excludeTags.length > 0,
    keep: keep.some((rule) => rule.startsWith("tag:")),
  };
  const [option] = Object.entries(needTags).find(([, given]) => given) ?? [];
  if (tagless && option) throw invalid(`${optionName(option)} needs tags, and ${tagless} has none.`);
}

export const rulesOf = ({ olderThanMs, includeUndated, excludeTags, deleteData, graceMs }: Criteria): SparingRules => ({
  olderThanMs,
  includeUndated,
  excludeTags,
  deleteData,
  needsMark: graceMs !== undefined,
});

function choiceFor(remains: Remains, criteria: Criteria): Choice {
  const { infraID, found, all, place } = remains;
  const nodes = [...buildGraph(asOwn(infraID, found)).values()];
  markKept(nodes, { ...criteria, keepMarked: true });
  const own = nodes.filter(isOwned);
  const [denied, [gap], aim] = [
    deniedAmong(place, criteria.denyAccounts),
    [...gapsAround(remains), ...gapsHiding(remains, criteria)],
    aimAt(remains, criteria),
  ];
  const reason =
    (denied && `account ${denied} is on the list of denied accounts`) ??
    reasonToSpare(own, all, { ...rulesOf(criteria), needsMark: false }, criteria) ??
    (gap && tooLittle(gap.kind, gap.reason));
  if (reason || !aim.target) return { remains, own, action: "spare", reason: reason ?? aim.withheld ?? "" };
  return {
    remains,
    own,
    action: criteria.graceMs === undefined || isMarked(all) ? "destroy" : "mark",
    target: aim.target,
  };
}

/** Throws `Failure("Refused")` for a rule to keep that looks like a typo. */
export function choose(search: Search, criteria: Criteria): { choices: Choice[]; warnings: string[] } {
  const all = search.accounts.flatMap(remainsIn).flat();
  const choices = all
    .filter(({ infraID }) => matches(infraID, criteria.match))
    .map((remains) => choiceFor(remains, criteria));
  const kinds = [...new Set(search.accounts.flatMap(({ home }) => pluck(home.kinds, "name")))];
  const due = choices.filter(({ action }) => action !== "spare");
  const warnings =
    due.length > 0 ? checkKeepRules(criteria, kinds, pluck(all, "found").flat(), pluck(due, "own").flat()) : [];
  return { choices, warnings };
}

/** What tells a cluster from every other, whatever regions it is in. */
export const clusterOf = ({ remains: { account, infraID } }: Pick<Choice, "remains">): string =>
  `${account.home.place} ${infraID}`;

/** Why there are too many, if there are. A wrong pattern or clock shows first in their number. */
export function excessOf(
  choices: readonly Choice[],
  { maxClusters = DEFAULT_MAX_CLUSTERS, optionName }: Criteria,
): string | undefined {
  const { size } = new Set(choices.filter(({ action }) => action !== "spare").map(clusterOf));
  if (size <= maxClusters) return undefined;
  return `${counted(size, "cluster")} would go, and ${optionName("maxClusters")} is ${maxClusters}. Nothing was changed. Check the list, then narrow it or raise the limit.`;
}

/** How a choice stands before anything is done about it. */
export function intentOf(choice: Choice): { decision: "planned" | "spared"; reason: string } {
  if (choice.action === "spare") return { decision: "spared", reason: choice.reason };
  const reason =
    choice.action === "mark" ? "it would be tagged, and go once its grace has passed" : "it would be destroyed";
  return { decision: "planned", reason };
}
