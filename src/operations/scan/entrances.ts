/** The accounts and regions that a site and the options name. */
import { Failure, type Naming } from "../../engine/errors.js";
import { definitionOf } from "../../platforms/registry.js";
import type { Site } from "../../platforms/shared/targets.js";
import { checkSite } from "../../target/check.js";
import type { PlaceOptions } from "../options.js";
import { type Entrance, regionOf } from "./search.js";

/** Throws `Failure("InvalidInput")`, also for an option that the platform cannot honour. */
export function entrancesOf(given: Site, options: PlaceOptions & Naming): Entrance[] {
  const { regions = [], roles = [], profiles = [], allRegions, expectAccounts, optionName } = options;
  const site = checkSite(given);
  const definition = definitionOf(site);
  const needs = {
    regions: definition.regions,
    roles: definition.access.assumeRole,
    profiles: definition.access.profiles,
  };
  for (const [name, values] of Object.entries({ regions, roles, profiles })) {
    if (values.length > 0 && !needs[name as keyof typeof needs])
      throw new Failure(
        "InvalidInput",
        `${optionName(name)} is not for ${site.platform}, where a scan sees one place.`,
      );
  }
  const others = regions.flatMap(
    (region) => regionOf(checkSite({ ...site, region }, () => optionName("regions"))) ?? [],
  );
  const common = { site, regions: others, allRegions, expectAccounts };
  return [
    { ...common, label: "The default credentials", optional: profiles.length > 0 },
    ...roles.map((roleARN) => ({ ...common, label: roleARN, access: { ambient: true, assumeRole: { roleARN } } })),
    ...profiles.map((profile) => ({ ...common, label: `profile ${profile}`, access: { ambient: true, profile } })),
  ];
}
