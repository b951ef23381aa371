/** One destroy of a sweep, or its dry run. Either asks again whether to spare the cluster. */
import { clauseOf } from "../../engine/errors.js";
import type { Report } from "../../engine/report.js";
import { destroyWith } from "../destroy/cluster.js";
import type { DestroyOptions } from "../options.js";
import type { SavedPlan } from "../plan/format.js";
import type { Gap } from "../scan/report.js";
import { type Criteria, type Due, rulesOf } from "./choose.js";
import { sweepGuard } from "./guard.js";
import type { SweptCluster } from "./report.js";

export interface Verdict extends Pick<SweptCluster, "decision" | "reason" | "report"> {
  /** The listing whose failure has spared it. */
  readonly gap?: Gap;
  /** It is spared for a reason that holds in every region: a tag, or that listing. */
  readonly objection?: boolean;
}

interface Binding {
  readonly plan?: SavedPlan;
  readonly onPlan?: (plan: SavedPlan) => void;
}

export async function guardedRun(
  { remains: { entrance, place, region }, target, action }: Due,
  criteria: Criteria,
  options: DestroyOptions,
  binding: Binding = {},
): Promise<Verdict> {
  const { keep, skipKinds, liftProtection, denyAccounts, optionName } = criteria;
  const rules = { ...rulesOf(criteria), ...(action === "mark" && { needsMark: false }) };
  let spared: Omit<Verdict, "report"> | undefined;
  const sweep = sweepGuard(rules, criteria, (reason, objection, gap) => {
    spared = {
      decision: "spared",
      reason,
      objection,
      gap: gap && { ...gap, account: place.account, region: region ?? undefined },
    };
  });
  const report = await destroyWith({ ...binding, command: "sweep", optionName, certain: true, sweep }, target, {
    ...options,
    keep,
    skipKinds,
    liftProtection,
    denyAccounts,
    access: entrance.access,
    expectAccount: place.account,
  });
  return { ...(spared ?? verdictOn(report)), report };
}

/** Of a dry run: whether a real one would set out, if only to be blocked. */
export const isAdmitted = ({ decision, report }: Verdict): boolean =>
  decision === "planned" || (decision === "failed" && report?.outcome === "Incomplete");

function verdictOn({ outcome, message }: Report): Omit<Verdict, "report"> {
  if (outcome === "NothingFound") return { decision: "spared", reason: "it has gone since the search" };
  const decision = outcome === "Completed" ? "destroyed" : outcome === "Planned" ? "planned" : "failed";
  return { decision, reason: clauseOf(message) };
}
