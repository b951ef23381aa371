/** The prices that a user supplies, for a private cloud or negotiated rates. */
import * as z from "zod";
import { clauseOf, Failure } from "../../engine/errors.js";
import type { Usage } from "../../engine/usage.js";
import { type Patience, readUpTo } from "../../input/file.js";
import { parse } from "../../input/parse.js";
import { parseYaml } from "../../input/yaml.js";
import { HOURS_A_MONTH, type Price } from "../../platforms/shared/prices.js";

const LIMIT_BYTES = 2 ** 20;
const AMOUNT = "must be a number such as 0.192, with a point and no currency sign";

const name = z.string().trim().min(1, "is empty");
const amount = z
  .string(AMOUNT)
  .trim()
  .regex(/^(\d+\.?\d*|\.\d+)(e-?\d+)?$/i, AMOUNT)
  .transform(Number)
  .optional();
const rowSchema = z
  .strictObject({ kind: name, type: name.optional(), region: name.optional(), hourly: amount, monthly: amount })
  .refine((row) => (row.hourly === undefined) !== (row.monthly === undefined), "needs one of hourly and monthly");
const fileSchema = z.strictObject({ currency: name, prices: z.array(rowSchema) });

type Row = z.infer<typeof rowSchema>;

/** The price of one unit in a region. Of the rows that fit, one with a type goes first, and then one with a region. */
export type PriceFile = (usage: Usage, region: string | undefined) => Price;

/** Throws `Failure("InvalidInput")`. */
export async function readPriceFile(path: string, patience: Patience): Promise<PriceFile> {
  const rows = new Map<string, Row>();
  const keyOf = (...parts: (string | undefined)[]): string => JSON.stringify(parts).toLowerCase();
  try {
    const bytes = await readUpTo(LIMIT_BYTES, path, patience);
    if (bytes.length > LIMIT_BYTES) throw new Error("it is larger than 1 MiB");
    const { currency, prices } = parse(fileSchema, parseYaml(bytes, "it", { text: true }), String, "it");
    for (const [index, row] of prices.entries()) {
      const key = keyOf(row.kind, row.type, row.region);
      if (rows.has(key)) throw new Error(`prices[${index}] repeats the kind, type and region of an earlier row`);
      rows.set(key, row);
    }
    return ({ kind, type }, region) => {
      const keys = [type, undefined].flatMap((of) => [region, undefined].map((where) => keyOf(kind, of, where)));
      const { hourly, monthly } = keys.map((key) => rows.get(key)).find(Boolean) ?? {};
      if (monthly !== undefined) return { currency, hourly: monthly / HOURS_A_MONTH };
      return hourly === undefined ? { unknown: `${path} has no price for it` } : { currency, hourly };
    };
  } catch (error) {
    patience.signal?.throwIfAborted();
    throw new Failure("InvalidInput", `The prices in ${path} cannot be used: ${clauseOf(error)}.`);
  }
}
