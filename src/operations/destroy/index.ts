import type { Report } from "../../engine/report.js";
import type { Target } from "../../platforms/shared/targets.js";
import type { DestroyOptions } from "../options.js";
import { destroyWith } from "./cluster.js";

/**
 * Removes everything that the cluster owns. It never rejects: the report's `outcome` says how it ended. A target that
 * is malformed, or could match more than one cluster, gives `InvalidInput` before any call.
 */
export function destroy(target: Target, options: DestroyOptions = {}): Promise<Report> {
  return destroyWith({}, target, options);
}
