/** A Sweep's spec, as the criteria and places of the sweep operation. */
import { platformOf } from "../../api/deprovision-spec.js";
import type { SweepSpec } from "../../api/sweep.js";
import { parseDuration } from "../../engine/duration.js";
import { checkOptions } from "../../operations/check-options.js";
import { SWEEP_OPTIONS, type SweepOptions } from "../../operations/options.js";
import { entrancesOf } from "../../operations/scan/entrances.js";
import type { Entrance } from "../../operations/scan/search.js";
import { type Criteria, checkCriteria } from "../../operations/sweep/choose.js";
import { checkSite } from "../../target/check.js";
import { sparingRulesOf } from "../deprovision/options.js";

export const optionName = (name: string): string =>
  name === "allRegions" ? "a place's allRegions" : `spec.${name.replace(/Ms$/, "")}`;

/** Throws `Failure("InvalidInput")`. It reads nothing. */
export function checkSpec(spec: SweepSpec): { criteria: Criteria; entrances: Entrance[] } {
  const { match, keep, skipKinds, maxClusters, grace } = spec;
  const given = {
    ...sparingRulesOf(spec),
    match,
    keep,
    skipKinds,
    maxClusters,
    graceMs: grace === undefined ? undefined : parseDuration(grace),
  };
  const criteria = checkOptions<SweepOptions>(given, SWEEP_OPTIONS, [], optionName);
  const entrances = spec.places.flatMap(({ regions, allRegions, expectAccount, ...platform }, index) => {
    const { name, block } = platformOf({ platform });
    const label = `spec.places[${index}]`;
    const site = checkSite({ ...block, platform: name }, (field) => `${label}.${name}.${field}`);
    const options = {
      regions,
      allRegions,
      expectAccounts: [expectAccount ?? []].flat(),
      optionName: (field: string) => `${label}.${field}`,
    };
    return entrancesOf(site, options).map((entrance) => ({ ...entrance, label }));
  });
  checkCriteria(criteria, entrances);
  return { criteria, entrances };
}
