/** Where the flags of `scan` and `sweep` say to look. */
import { Failure } from "../engine/errors.js";
import { definitionOf } from "../platforms/registry.js";
import type { Site } from "../platforms/shared/targets.js";
import { checkSite } from "../target/check.js";
import { flagNamer, type PlatformFlags, siteOf } from "./platform-flags.js";

/** The search begins in the first region. With `regionFromEnvironment`, the platform's variables may name that. */
export function searchSite(flags: PlatformFlags, { regionFromEnvironment }: { regionFromEnvironment: boolean }): Site {
  const [region] = (flags.region as readonly string[] | undefined) ?? [];
  const stated = siteOf({ ...flags, region });
  const { regions } = definitionOf(stated);
  if (flags.allRegions && !regions) {
    throw new Failure("InvalidInput", `--all-regions is not for ${stated.platform}, where a scan sees one place.`);
  }
  // With every region searched, a variable says only in which partition.
  const variables = regionFromEnvironment || flags.allRegions ? (regions?.env ?? []) : [];
  const fallbacks = [...variables.map((name) => process.env[name]), flags.allRegions && regions?.first];
  return checkSite({ region: fallbacks.find(Boolean), ...stated }, flagNamer(stated.platform));
}
