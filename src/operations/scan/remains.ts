/** What a search has seen of one cluster, region by region. */
import type { Listed } from "../../engine/discovery.js";
import { clauseOf, type Naming } from "../../engine/errors.js";
import { pluck } from "../../engine/lists.js";
import type { Target } from "../../platforms/shared/targets.js";
import { checkTarget } from "../../target/check.js";
import type { Gap } from "./report.js";
import type { AccountSearch, Sighting } from "./search.js";

/** A cluster's part in one region. The global resources count with the one that has the most machines. */
export interface Remains extends Sighting {
  readonly infraID: string;
  readonly account: AccountSearch;
  /** The cluster in all regions. */
  readonly all: readonly Listed[];
}

const machinesIn = ({ found }: Sighting): number => found.filter(({ kind }) => kind.role === "machine").length;

/** For each cluster, in the order of their names: its main region first. */
export function remainsIn(account: AccountSearch): Remains[][] {
  return [...account.sightings.keys()].sort().map((infraID) => {
    const seen = account.sightings.get(infraID) ?? [];
    const all = pluck(seen, "found").flat();
    const regional = seen
      .filter(({ region }) => region !== null)
      .sort((a, b) => machinesIn(b) - machinesIn(a) || b.found.length - a.found.length);
    const global = seen.filter(({ region }) => region === null);
    return (regional.length > 0 ? regional : global).map((sighting, rank) => {
      const more = rank === 0 && sighting.region !== null ? pluck(global, "found").flat() : [];
      return { ...sighting, found: [...sighting.found, ...more], infraID, account, all };
    });
  });
}

/** The failed listings of the global services, and of each region where the cluster was seen. */
export const gapsAround = ({ account, infraID }: Remains): Gap[] =>
  account.gaps.filter(
    ({ kind, region }) =>
      kind !== "regions" &&
      (region === undefined || account.sightings.get(infraID)?.some((seen) => seen.region === region)),
  );

/** The failed listings that may hide a tag or a date by which these filters would leave the cluster out. */
export const gapsHiding = (
  { account }: Remains,
  {
    excludeTags = [],
    includeUndated,
  }: { readonly excludeTags?: readonly unknown[]; readonly includeUndated?: boolean },
): Gap[] => (excludeTags.length > 0 || includeUndated ? account.gaps : []);

/** What destroys this part, or why that cannot be said safely. */
export function aimAt(
  { infraID, region, place, found, account }: Remains,
  { skipKinds = [], optionName }: Naming & { readonly skipKinds?: readonly string[] },
): { target: Target; withheld?: undefined } | { target?: undefined; withheld: string } {
  if (region === null && place.regions && (!account.everywhere || account.gaps.length + skipKinds.length > 0)) {
    const cure = account.everywhere
      ? "not every region was searched in full"
      : `${optionName("allRegions")} searches the others`;
    return { withheld: `it was seen only in global services, and may be alive in another region; ${cure}` };
  }
  try {
    return { target: checkTarget(place.targetOf(infraID, found)) };
  } catch (error) {
    return { withheld: `it cannot be named safely: ${clauseOf(error)}` };
  }
}
