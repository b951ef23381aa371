/** A request's options, as `destroy` takes them and as its user calls them. */

import { GROUP } from "../../api/definition.js";
import { SPEC_OPTIONS } from "../../api/deprovision-spec.js";
import { parseDuration } from "../../engine/duration.js";
import type { DestroyOptions } from "../../operations/options.js";
import type { SparingRules } from "../../operations/sweep/sparing.js";
import { parseKeyOrTag } from "../../platforms/shared/identifiers.js";
import type { RequestSpec } from "./target.js";

export function runOptionsOf(spec: RequestSpec): DestroyOptions {
  const values: Readonly<Record<string, unknown>> = { ...spec };
  return Object.fromEntries(
    Object.entries(SPEC_OPTIONS).flatMap(([field, { option, type }]) => {
      const value = values[field];
      return option ? [[option, type === "duration" && typeof value === "string" ? parseDuration(value) : value]] : [];
    }),
  );
}

export function optionNameIn({ ofHive }: RequestSpec, name: string): string {
  const field = Object.keys(SPEC_OPTIONS).find((one) => SPEC_OPTIONS[one]?.option === name) ?? name;
  return ofHive ? `the ClusterDeployment's annotation ${GROUP}/${field}` : `spec.${field}`;
}

export function sparingRulesOf(sparing: NonNullable<RequestSpec["sweep"]>): SparingRules {
  const { olderThan, includeUndated, excludeTags, deleteData, needsMark } = sparing;
  return {
    olderThanMs: parseDuration(olderThan),
    includeUndated,
    excludeTags: excludeTags?.map(parseKeyOrTag),
    deleteData,
    ...(needsMark && { needsMark }),
  };
}
