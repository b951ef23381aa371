/** What usage costs. No price is built in, and a look-up that fails only leaves something unpriced. */
import { clauseOf, Failure, type Naming } from "../../engine/errors.js";
import { remember } from "../../engine/lists.js";
import { Runtime } from "../../engine/runtime.js";
import { type Cost, type Usage, usageKey } from "../../engine/usage.js";
import type { Patience } from "../../input/file.js";
import { definitionOf, priceList } from "../../platforms/registry.js";
import type { Access } from "../../platforms/shared/connection.js";
import { HOURS_A_MONTH, type Price, type PriceList } from "../../platforms/shared/prices.js";
import type { Site } from "../../platforms/shared/targets.js";
import type { CostOptions } from "../options.js";
import { type PriceFile, readPriceFile } from "./price-file.js";

/** For all the look-ups of one estimate. */
const PATIENCE_MS = 30_000;

export interface Bill {
  readonly usage: readonly Usage[];
  readonly site: Site;
  readonly access?: Access;
}

/** The cost of each. It never rejects. */
export type Estimator = (bills: readonly Bill[]) => Promise<Cost[]>;

const regionOf = (site: Site): string | undefined => ("region" in site ? site.region : undefined);

/** Undefined unless the options ask for a cost. Throws `Failure("InvalidInput")` if none can be given. */
export async function estimatorFor(
  site: Pick<Site, "platform">,
  options: CostOptions & Patience & Naming,
): Promise<Estimator | undefined> {
  const { cost, prices, optionName, signal } = options;
  if (prices !== undefined) return fromFile(await readPriceFile(prices, options));
  if (!cost) return undefined;
  if (definitionOf(site).priceList) return (bills) => fromCloud(bills, signal);
  throw new Failure(
    "InvalidInput",
    `${optionName("cost")} needs ${optionName("prices")} on ${site.platform}, which publishes no prices.`,
  );
}

const fromFile =
  (priceOf: PriceFile): Estimator =>
  async (bills) =>
    bills.map(({ usage, site }) =>
      costOf(
        usage,
        usage.map((one) => priceOf(one, regionOf(site))),
      ),
    );

async function fromCloud(bills: readonly Bill[], signal: AbortSignal | undefined): Promise<Cost[]> {
  const runtime = new Runtime({ signal, dryRun: true, timeoutMs: PATIENCE_MS });
  // Prices are the same in every account, but one account may be denied them.
  const lists = new Map<Access | undefined, Map<string, Promise<PriceList>>>();
  const prices = new Map<Promise<PriceList>, Map<string, Promise<Price>>>();
  function priceOf(usage: Usage, { site, access }: Bill): Promise<Price> {
    const list = remember(
      remember(lists, access, () => new Map()),
      regionOf(site) ?? "",
      () => priceList(site, { runtime, access }),
    );
    return remember(
      remember(prices, list, () => new Map()),
      usageKey(usage),
      () =>
        runtime
          .within(list.then((lookUp: PriceList) => lookUp(usage)))
          .catch((error: unknown) => ({ unknown: `its price could not be looked up: ${clauseOf(error)}` })),
    );
  }
  const costs = bills.map(async (bill) =>
    costOf(bill.usage, await Promise.all(bill.usage.map((one) => priceOf(one, bill)))),
  );
  return Promise.all(costs).finally(() => runtime.close());
}

function costOf(usage: readonly Usage[], prices: readonly Price[]): Cost {
  const unpriced: Cost["unpriced"][number][] = [];
  let [hourly, currency] = [0, null as string | null];
  for (const [index, one] of usage.entries()) {
    const price = prices[index] ?? { unknown: "" };
    if ("unknown" in price) unpriced.push({ ...one, reason: price.unknown });
    else [hourly, currency] = [hourly + price.hourly * one.quantity, price.currency];
  }
  if (usage.length > 0 && currency === null) return { currency, hourly: null, monthly: null, unpriced };
  return {
    currency,
    hourly: Number(hourly.toFixed(6)),
    monthly: Number((hourly * HOURS_A_MONTH).toFixed(2)),
    unpriced,
  };
}
