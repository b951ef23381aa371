/** A sweep's result as text for a person. */
import { DECISIONS, type SweepReport, type SweptCluster } from "../../operations/sweep/report.js";
import { dataLines } from "./plan.js";
import { planLines, uncheckedLines } from "./result.js";
import { section } from "./text.js";
import { costLines, monthlyText } from "./usage.js";

const TITLES = { planned: "To sweep", destroyed: "Destroyed", marked: "Marked", spared: "Spared", failed: "Failed" };

function clusterLines(
  { infraID, account, region, decision, reason, cost, report }: SweptCluster,
  full: boolean,
): string[] {
  const facts = [account, region, cost && `${monthlyText(cost)} a month`].filter(Boolean).join(", ");
  const data = report?.planned.filter(({ category }) => category === "data") ?? [];
  const details =
    decision !== "planned" || !report ? [] : full ? planLines(report, true).filter(Boolean) : dataLines(data);
  const warnings = decision === "spared" ? [] : (report?.warnings ?? []).map((warning) => `Warning: ${warning}`);
  return [`${infraID}${facts && ` (${facts})`}: ${reason}.`, ...[...details, ...warnings].map((line) => `    ${line}`)];
}

/** What follows the outcome's line. Of a plan it shows the data, and with `full` every resource. */
export function sweepDetails({ clusters, unchecked, warnings }: SweepReport, full: boolean): string[] {
  const swept = clusters.filter(({ decision }) => decision === "planned" || decision === "destroyed");
  return [
    ...DECISIONS.flatMap((wanted) =>
      section(
        TITLES[wanted],
        clusters.filter(({ decision }) => decision === wanted).flatMap((one) => clusterLines(one, full)),
      ),
    ),
    ...costLines(
      "Cost of what is swept",
      swept.map(({ cost }) => cost),
    ),
    ...uncheckedLines(unchecked),
    ...section("Warnings", warnings),
  ];
}
