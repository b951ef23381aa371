import { messageOf } from "../engine/errors.js";
import { emptyReport, type Report, type ReportTarget } from "../engine/report.js";
import { run, type RunOptions } from "../engine/run.js";
import { checkOptions, checkTarget } from "../metadata/check.js";
import type { Target } from "../metadata/target.js";
import type { Access } from "../platforms/connection.js";
import { DESTROY_OPTIONS } from "./destroy-options.js";
import { connect } from "./platforms.js";

export interface DestroyOptions extends RunOptions {
  readonly access?: Access;
}

/** What a report says of its target. */
export function describeTarget(target: Target): ReportTarget {
  const { platform, infraID, clusterName, clusterID } = target;
  const site =
    target.platform === "aws"
      ? { region: target.region }
      : target.platform === "openstack"
        ? { cloud: target.cloud }
        : { uri: target.uri };
  return { platform, infraID, clusterName, clusterID, ...site };
}

/**
 * Removes everything that the cluster owns. It never rejects: the report's `outcome` says how it ended. A target that
 * is malformed, or could match more than one cluster, gives `InvalidInput` before any call.
 */
export async function destroy(target: Target, options: DestroyOptions = {}): Promise<Report> {
  let checked: Target;
  try {
    checked = checkTarget(target);
    checkOptions(DESTROY_OPTIONS, options);
  } catch (error) {
    return emptyReport("InvalidInput", messageOf(error));
  }
  const { access } = options;
  return run(describeTarget(checked), (runtime) => connect(checked, { runtime, scope: "cluster", access }), options);
}
