import type { Naming } from "../../engine/errors.js";
import type { Report } from "../../engine/report.js";
import { type RunControls, run } from "../../engine/run.js";
import { connect } from "../../platforms/registry.js";
import type { Target } from "../../platforms/shared/targets.js";
import { describeTarget } from "../../target/check.js";
import { controlled } from "../destroy/controlled.js";
import { BOOTSTRAP_OPTIONS, type BootstrapOptions } from "../options.js";
import { BootstrapNode } from "./node.js";
import { awaitBootstrap } from "./readiness.js";

/**
 * Removes the bootstrap machine, what only it uses, and its Node, once the cluster no longer needs it. `timeoutMs`
 * starts when `waitMs` has been waited. It never rejects: the report's `outcome` says how it ended.
 */
export function destroyBootstrap(target: Target, options: BootstrapOptions = {}): Promise<Report> {
  return controlled(
    { command: "destroy bootstrap", given: target, asked: options, table: BOOTSTRAP_OPTIONS },
    removeBootstrap,
  );
}

async function removeBootstrap(target: Target, options: BootstrapOptions & Naming & RunControls): Promise<Report> {
  const readiness = awaitBootstrap(target, options);
  // A refusal becomes a report inside the run.
  await readiness.catch(() => {});
  let node: BootstrapNode | undefined;
  const report = await run(
    describeTarget(target),
    async (runtime) => {
      const { client, warning } = await readiness;
      if (warning) runtime.warn(warning);
      const platform = await connect(target, { runtime, scope: "bootstrap", access: options.access });
      node = client && new BootstrapNode(client.during(runtime), target);
      return node?.addTo(platform) ?? platform;
    },
    {
      ...options,
      async beforeStart(plan) {
        if (!options.dryRun) await node?.mark(plan);
        return undefined;
      },
    },
  );
  await readiness.then(
    ({ client }) => client?.close(),
    () => {},
  );
  return report;
}
