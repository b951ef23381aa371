/** Manual approval: a request waits at its plan until `approvedPlan` names that. */
import { type Report, summarize } from "../../engine/report.js";
import { optionNameIn } from "./options.js";
import type { StoredPlan } from "./stored/plans.js";
import type { RequestSpec } from "./target.js";

/** To name a plan is to want no other carried out. */
export const isManual = ({ approval, approvedPlan }: RequestSpec): boolean =>
  approval === "Manual" || approvedPlan !== undefined;

export const isApproved = ({ approvedPlan }: RequestSpec, id: string | undefined): boolean =>
  id !== undefined && approvedPlan?.trim() === id;

/** The report of a request that waits. `cause` says why the plan before this one was given up. */
export function awaitingApproval(
  spec: RequestSpec,
  { plan, ref }: StoredPlan,
  warnings: readonly string[],
  cause?: string,
): Report {
  const lists = { ...plan, deleted: [], warnings };
  const field = optionNameIn(spec, "approvedPlan");
  const message = [
    cause ??
      (spec.approvedPlan !== undefined && `The approval is for ${spec.approvedPlan}, which is not the present plan.`),
    `Review the ConfigMap ${ref.name}, then set ${field} to ${plan.id}.`,
    summarize(lists, true),
  ];
  return {
    ...lists,
    outcome: "Planned",
    message: message.filter(Boolean).join(" "),
    target: { account: plan.account },
  };
}
