/** The frame of a run against a target: its input checked, its saved plan applied, and its record kept. */

import { messageOf, type Naming, outcomeOf } from "../../engine/errors.js";
import { emptyReport, type Report } from "../../engine/report.js";
import { type FindRetained, Retention } from "../../engine/retain.js";
import type { RunControls } from "../../engine/run.js";
import { parseOwnerTag } from "../../platforms/shared/identifiers.js";
import type { Target } from "../../platforms/shared/targets.js";
import { checkTarget, withOwnerTags, withoutSecrets } from "../../target/check.js";
import { recordFile } from "../audit/file.js";
import { RunRecord, type Sink } from "../audit/record.js";
import { ALL_HOOKS, checkOptions } from "../check-options.js";
import { type Estimator, estimatorFor } from "../cost/index.js";
import { deniedAccounts } from "../denied-accounts.js";
import { type DestroyOptions, type OptionTable } from "../options.js";
import { retainedIn, underPlan } from "../plan/agreement.js";
import { type SavedPlan, savedPlanOf } from "../plan/format.js";

/** What the command line and the operator add to an operation. */
export interface Extras extends Partial<Naming>, Pick<RunControls, "beforeStart" | "rehearsal" | "sweep" | "tenant"> {
  /** What the record calls it. */
  readonly command?: string;
  /** The plan that binds the run. */
  readonly plan?: SavedPlan;
  /** Gets the plan of a dry run that has succeeded. */
  readonly onPlan?: (plan: SavedPlan) => void;
  readonly findRetained?: FindRetained;
  /** Takes the record, in place of a file. */
  readonly sink?: Sink;
}

interface Input<Options> extends Extras {
  readonly command: string;
  readonly given: Target;
  readonly asked: Options;
  readonly table: OptionTable<Options>;
}

/** Gives `work` the checked target, with its owner tags, and all that its run takes. Bad input is a report. */
export async function controlled<Options extends DestroyOptions>(
  input: Input<Options>,
  work: (target: Target, options: Options & Naming & RunControls) => Promise<Report>,
): Promise<Report> {
  const { command, plan, beforeStart, rehearsal, sweep, tenant, onPlan } = input;
  let bare: Target;
  let target: Target;
  let options: Options & Naming;
  let sink: Sink | undefined;
  let estimate: Estimator | undefined;
  try {
    options = checkOptions(input.asked, input.table, ALL_HOOKS, input.optionName);
    bare = checkTarget(input.given);
    if (plan) options = underPlan(plan, bare, options);
    target = withOwnerTags(bare, options.ownerTags?.map(parseOwnerTag) ?? []);
    const denied = deniedAccounts(options.denyAccounts);
    if (denied.length > 0) options = { ...options, denyAccounts: denied };
    estimate = await estimatorFor(bare, options);
    sink = input.sink ?? recordFile(options);
  } catch (error) {
    return emptyReport(outcomeOf(error) === "Cancelled" ? "Cancelled" : "InvalidInput", messageOf(error));
  }

  const find = plan ? retainedIn(plan) : input.findRetained;
  const retention = find && new Retention(find);
  const basis = { target: bare, options, retained: retention?.reasons };
  const record =
    sink &&
    new RunRecord(sink, {
      command,
      target: withoutSecrets(bare),
      options,
      approval: plan ? "plan" : options.approve ? "answer" : "none",
      planID: (found, place) => (plan ?? savedPlanOf(basis, place, found)).id,
    });
  let place = "";
  let report = await work(target, {
    ...options,
    journal: record,
    approved: () => plan,
    beforeStart,
    rehearsal,
    sweep,
    tenant,
    retention,
    onEvent(event) {
      if (event.type === "connected") place = event.place;
      options.onEvent?.(event);
    },
  });
  if (plan) report = { ...report, planID: plan.id };
  if (onPlan && options.dryRun && ["Planned", "NothingFound"].includes(report.outcome)) {
    const saved = savedPlanOf(basis, place, { ...report, account: report.target.account });
    onPlan(saved);
    report = { ...report, planID: saved.id };
  }
  report = record?.end(report) ?? report;
  const [cost] = (await estimate?.([{ usage: report.usage, site: target, access: options.access }])) ?? [];
  return cost ? { ...report, cost } : report;
}
