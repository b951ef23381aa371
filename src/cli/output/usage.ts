/** Usage and its cost, as text. */
import { partition } from "../../engine/lists.js";
import { type Cost, sumUsage, type Usage } from "../../engine/usage.js";
import { section } from "./text.js";

/** "4 ec2:instance m6i.xlarge", "510 GiB ec2:volume gp3" */
export const usageText = ({ kind, type, quantity, unit }: Usage): string =>
  [Number(quantity.toFixed(2)), unit === "count" ? "" : unit, kind, type]
    .filter((part) => part !== "" && part !== undefined)
    .join(" ");

export const usageLines = (usage: readonly Usage[]): string[] => section("Usage", usage.map(usageText));

/** "312.40 USD", with "+" if some of the usage has no price. */
export function monthlyText({ monthly, currency, unpriced }: Cost): string {
  return monthly === null
    ? "unknown"
    : `${monthly.toFixed(2)}${unpriced.length > 0 ? "+" : ""} ${currency ?? ""}`.trim();
}

/** The sum of these costs, and what is not in it. */
export function costLines(title: string, costs: readonly (Cost | undefined)[]): string[] {
  const known = costs.filter((cost) => cost !== undefined);
  const sum = (some: readonly Cost[], field: "hourly" | "monthly"): number =>
    some.reduce((total, cost) => total + (cost[field] ?? 0), 0);
  const totals = partition(
    known.filter(({ currency }) => currency !== null),
    ({ currency }) => currency,
  ).map(
    (same) =>
      `${sum(same, "hourly").toFixed(3)} ${same[0].currency} an hour, ${sum(same, "monthly").toFixed(2)} a month`,
  );
  const unpriced = partition(
    known.flatMap((cost) => cost.unpriced),
    ({ reason }) => reason,
  ).map((same) => `Not counted: ${sumUsage(same).map(usageText).join(", ")}: ${same[0].reason}.`);
  return section(title, [...totals, ...unpriced]);
}
