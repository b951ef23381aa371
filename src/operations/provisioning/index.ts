import type { Report } from "../../engine/report.js";
import { run } from "../../engine/run.js";
import type { RuntimeOptions } from "../../engine/runtime.js";
import { connect } from "../../platforms/kubernetes/index.js";
import type { Context } from "../../platforms/kubernetes/selection.js";

/** Removes the selected objects of one namespace. It never rejects: the report's `outcome` says how it ended. */
export function cleanUp(context: Context, options: RuntimeOptions): Promise<Report> {
  const target = { platform: "kubernetes", namespace: context.selection.targetNamespace };
  return run(target, async (runtime) => connect({ ...context, client: context.client.during(runtime) }), options);
}
