import * as z from "zod";
import { messageOf } from "../engine/errors.js";
import { emptyReport, type Report } from "../engine/report.js";
import { run } from "../engine/run.js";
import { checkOptions, checkTarget } from "../metadata/check.js";
import type { Target } from "../metadata/target.js";
import { BootstrapNode } from "./bootstrap-node.js";
import { awaitBootstrap } from "./bootstrap-readiness.js";
import { DESTROY_OPTIONS } from "./destroy-options.js";
import { type DestroyOptions, describeTarget } from "./destroy.js";
import { connect } from "./platforms.js";

export interface BootstrapOptions extends DestroyOptions {
  /** The file that reaches the cluster. Without it readiness is not checked, and the Node is left. */
  readonly kubeconfig?: string;
  /** Waits this long for bootstrapping to complete. A cluster that cannot be asked then counts as not ready. */
  readonly waitMs?: number;
  /** Skips the check. */
  readonly force?: boolean;
}

const OPTIONS = {
  ...DESTROY_OPTIONS,
  kubeconfig: z.string(),
  waitMs: z.number(),
  force: z.boolean(),
} satisfies Record<keyof BootstrapOptions, unknown>;

/**
 * Removes the bootstrap machine, what only it uses, and its Node, once the cluster no longer needs it. `timeoutMs`
 * starts when `waitMs` has been waited. It never rejects: the report's `outcome` says how it ended.
 */
export async function destroyBootstrap(target: Target, options: BootstrapOptions = {}): Promise<Report> {
  let checked: Target;
  try {
    checked = checkTarget(target);
    checkOptions(OPTIONS, options);
  } catch (error) {
    return emptyReport("InvalidInput", messageOf(error));
  }
  const readiness = awaitBootstrap(checked, options);
  // A refusal becomes a report inside the run.
  await readiness.catch(() => {});
  let node: BootstrapNode | undefined;
  const report = await run(
    describeTarget(checked),
    async (runtime) => {
      const { client, warning } = await readiness;
      if (warning) runtime.warn(warning);
      const platform = await connect(checked, { runtime, scope: "bootstrap", access: options.access });
      node = client && new BootstrapNode(client.during(runtime), checked);
      return node?.addTo(platform) ?? platform;
    },
    {
      ...options,
      async approve(plan) {
        const refusal = await options.approve?.(plan);
        if (!refusal && !options.dryRun) await node?.mark(plan);
        return refusal;
      },
    },
  );
  await readiness.then(
    ({ client }) => client?.close(),
    () => {},
  );
  return report;
}
