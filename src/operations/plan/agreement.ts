/** Whether what a run is given besides a saved plan would change what goes. */
import { keyOfListed } from "../../engine/discovery.js";
import { Failure, type Naming } from "../../engine/errors.js";
import { keyOf } from "../../engine/model.js";
import type { FindRetained } from "../../engine/retain.js";
import { definitionOf } from "../../platforms/registry.js";
import type { Field } from "../../platforms/shared/definition.js";
import type { Target } from "../../platforms/shared/targets.js";
import { withoutSecrets } from "../../target/check.js";
import { digestOf } from "../../target/digest.js";
import type { DestroyOptions } from "../options.js";
import { type PlanBasis, type PlanOptions, planOptionsOf, type SavedPlan } from "./format.js";

/** The fields in which they differ, each with what `given` has. */
function differencesOf(planned: Target, given: Target): [name: string, value: unknown, field?: Field][] {
  const ours = new Map<string, unknown>(Object.entries(planned));
  const theirs = new Map<string, unknown>(Object.entries(withoutSecrets(given)));
  return [...new Set([...ours.keys(), ...theirs.keys()])]
    .filter((name) => digestOf([ours.get(name)]) !== digestOf([theirs.get(name)]))
    .map((name) => [name, theirs.get(name), definitionOf(planned).fields[name]]);
}

/** The first field that would change what goes. How the site is reached would not: the run checks where that leads. */
function differenceOf(planned: Target, given: Target): string | undefined {
  return differencesOf(planned, given).find(([, , field]) => !(field?.site && field.route))?.[0];
}

/** Refuses the metadata of another cluster. Flags may have added to the plan's target, or changed its routes. */
export function checkFileOf(plan: SavedPlan, file: Target, source: string): void {
  const [name] =
    differencesOf(plan.target, file).find(([, value, field]) => value !== undefined && !field?.route) ?? [];
  if (name) throw new Failure("InvalidInput", `The ${name} in ${source} is not the plan's. Nothing was changed.`);
}

export function isPlanOf(plan: SavedPlan, { target, options }: PlanBasis): boolean {
  return !differenceOf(plan.target, target) && digestOf(plan.options) === digestOf(planOptionsOf(options));
}

/** The options with the plan's. One that is given too must be the plan's own, except that `exact` may be added. */
export function underPlan<Options extends DestroyOptions & Naming>(
  plan: SavedPlan,
  target: Target,
  options: Options,
): Options {
  const refusal = (cause: string): Failure =>
    new Failure("InvalidInput", `${cause}, so it would change what goes. Leave it out, or plan again.`);
  const field = differenceOf(plan.target, target);
  if (field) throw refusal(`The ${field} that is given is not the plan's`);
  for (const [name, value] of Object.entries(planOptionsOf(options))) {
    const planned = plan.options[name as keyof PlanOptions];
    if (name !== "exact" && digestOf([value]) !== digestOf([planned]))
      throw refusal(`${options.optionName(name)} is not as in the plan`);
  }
  return { ...options, ...plan.options };
}

/** The cluster's API may be gone by now, so the plan says what it retained. */
export function retainedIn({ retained, kept }: SavedPlan): FindRetained | undefined {
  if (retained.length === 0) return undefined;
  const keys = new Set(retained.map(keyOf));
  const reasons = new Map(kept.filter((entry) => keys.has(keyOf(entry))).map((entry) => [keyOf(entry), entry.reason]));
  return async (_, unseen) => {
    const hidden = retained.find(({ kind }) => unseen.includes(kind));
    if (!hidden) return (listed) => reasons.get(keyOfListed(listed));
    throw new Failure(
      "Refused",
      `${keyOf(hidden)} is retained, but cannot be tagged to stay, since its kind was not listed. Nothing was changed.`,
    );
  };
}
