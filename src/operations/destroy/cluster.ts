/** Apart from index.ts, whose types are published and may need no package. */
import type { Report } from "../../engine/report.js";
import { run } from "../../engine/run.js";
import { connect, definitionOf } from "../../platforms/registry.js";
import { takesTags } from "../../platforms/shared/definition.js";
import type { Target } from "../../platforms/shared/targets.js";
import { describeTarget } from "../../target/check.js";
import { DESTROY_OPTIONS, type DestroyOptions } from "../options.js";
import { controlled, type Extras } from "./controlled.js";
import { withNearMisses } from "./near-miss.js";

export interface DestroyExtras extends Extras {
  /** The cluster has been seen under this target before, so no near miss is looked for. */
  readonly certain?: boolean;
  /** The address at which the cluster itself answers, so that finding nothing of it is no success. */
  readonly answersAt?: string;
}

/** `destroy`, for the command line and the operator. */
export function destroyWith(
  { certain, answersAt, ...extras }: DestroyExtras,
  given: Target,
  asked: DestroyOptions,
): Promise<Report> {
  const input = { command: "destroy cluster", ...extras, given, asked, table: DESTROY_OPTIONS };
  return controlled(input, async (target, options) => {
    const report = await run(
      describeTarget(target),
      (runtime) => connect(target, { runtime, scope: "cluster", access: options.access }),
      { ...options, marksKept: true, locks: takesTags(definitionOf(target)) },
    );
    if (report.outcome !== "NothingFound" || certain || extras.plan) return report;
    if (!answersAt) return withNearMisses(report, target, options);
    const message = `${report.message} Yet ${answersAt} answers, so the credentials are probably another account's.`;
    return { ...report, outcome: "Refused", message };
  });
}
