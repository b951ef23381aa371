import type { Usage } from "../../engine/usage.js";

/** As the clouds count a month. */
export const HOURS_A_MONTH = 730;

/** Of one unit for one hour, or why that is not known. */
export type Price = { readonly currency: string; readonly hourly: number } | { readonly unknown: string };

/** What a cloud publishes for one place. */
export type PriceList = (usage: Usage) => Promise<Price>;
