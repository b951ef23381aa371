import { messageOf, type Naming } from "../../engine/errors.js";
import { emptyReport, type Report } from "../../engine/report.js";
import { run } from "../../engine/run.js";
import { connect } from "../../platforms/registry.js";
import { parseOwnerTag } from "../../platforms/shared/identifiers.js";
import type { Target } from "../../platforms/shared/targets.js";
import { checkTarget, describeTarget, withOwnerTags } from "../../target/check.js";
import { ALL_HOOKS, checkOptions } from "../check-options.js";
import { DESTROY_OPTIONS, type DestroyOptions, type OptionTable } from "../options.js";

/**
 * Removes everything that the cluster owns. It never rejects: the report's `outcome` says how it ended. A target that
 * is malformed, or could match more than one cluster, gives `InvalidInput` before any call.
 */
export function destroy(target: Target, options: DestroyOptions = {}): Promise<Report> {
  return destroyNaming(undefined, target, options);
}

/** `destroy`, for a caller whose users know the options by other names than their flags. */
export function destroyNaming(
  optionName: Naming["optionName"] | undefined,
  given: Target,
  asked: DestroyOptions,
): Promise<Report> {
  return onChecked({ given, asked, table: DESTROY_OPTIONS, optionName }, (target, options) =>
    run(
      describeTarget(target),
      (runtime) => connect(target, { runtime, scope: "cluster", access: options.access }),
      options,
    ),
  );
}

/** Gives `work` the checked target, with its owner tags, and the checked options. Bad input is a report. */
export async function onChecked<Options extends DestroyOptions>(
  input: Partial<Naming> & { given: Target; asked: Options; table: OptionTable<Options> },
  work: (target: Target, options: Options & Naming) => Promise<Report>,
): Promise<Report> {
  let target: Target;
  let options: Options & Naming;
  try {
    options = checkOptions(input.asked, input.table, ALL_HOOKS, input.optionName);
    target = withOwnerTags(checkTarget(input.given), options.ownerTags?.map(parseOwnerTag) ?? []);
  } catch (error) {
    return emptyReport("InvalidInput", messageOf(error));
  }
  return work(target, options);
}
