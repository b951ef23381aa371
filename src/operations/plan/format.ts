/** A saved plan: JSON with one resource a line, whose ID is the digest of all that it says. */
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import * as z from "zod";
import { clauseOf, Failure } from "../../engine/errors.js";
import type { Plan } from "../../engine/events.js";
import { CATEGORIES, keyOf, type Ref } from "../../engine/model.js";
import { printable } from "../../engine/printable.js";
import type { Entry } from "../../engine/report.js";
import { jsonOf, parse } from "../../input/parse.js";
import type { Target } from "../../platforms/shared/targets.js";
import { checkTarget, withoutSecrets } from "../../target/check.js";
import { digestOf } from "../../target/digest.js";
import type { DestroyOptions } from "../options.js";

const FORMAT = "teardown.dev/plan";
const VERSION = 1;
export const PLAN_LIMIT_BYTES = 256 * 2 ** 20;

const texts = z.array(z.string()).readonly();
/** The options that decide what goes. */
const optionsSchema = z
  .strictObject({
    keep: texts,
    ownerTags: texts,
    skipKinds: texts,
    liftProtection: z.boolean(),
    deleteBackups: z.boolean(),
    exact: z.boolean(),
  })
  .partial();
export type PlanOptions = z.infer<typeof optionsSchema>;

const ref = z.object({ kind: z.string(), id: z.string() });
const entry = ref.extend({
  name: z.string().optional(),
  evidence: z.string(),
  category: z.enum(CATEGORIES).optional(),
  sizeBytes: z.number().optional(),
  pvc: z.string().optional(),
});
const explained = entry.extend({ reason: z.string() });

const planSchema = z.object({
  format: z.literal(FORMAT),
  version: z.literal(VERSION),
  id: z.string(),
  createdAt: z.string(),
  target: z.unknown(),
  account: z.string().optional(),
  place: z.string(),
  options: optionsSchema,
  planned: z.array(entry),
  kept: z.array(explained),
  remaining: z.array(explained.extend({ blockedBy: z.array(entry).readonly() })),
  related: z.array(explained),
  unchecked: z.array(z.object({ kind: z.string(), reason: z.string() })).readonly(),
  usage: z
    .array(
      z.object({ kind: z.string(), type: z.string().optional(), quantity: z.number(), unit: z.enum(["count", "GiB"]) }),
    )
    .readonly(),
  /** Those of `kept` that are tagged before any machine stops. */
  retained: z.array(ref),
});

export type SavedPlan = Omit<z.infer<typeof planSchema>, "target"> & { readonly target: Target };

export interface PlanBasis {
  /** Without the owner tags of the options. */
  readonly target: Target;
  readonly options: DestroyOptions;
  /** By key. */
  readonly retained?: ReadonlyMap<string, string>;
}

/** Those of the options that a plan holds, without any that has no effect. */
export function planOptionsOf(options: DestroyOptions): PlanOptions {
  const given = optionsSchema.keyof().options.map((name) => [name, options[name]] as const);
  return Object.fromEntries(given.filter(([, value]) => (typeof value === "object" ? value.length > 0 : value)));
}

/** The same cloud and options give the same ID, at whatever time. */
export const planIdOf = (plan: object): string =>
  `plan-${digestOf({ ...plan, id: undefined, createdAt: undefined }).slice(0, 20)}`;

function inOrder<T extends Entry>(entries: readonly T[]): T[] {
  const rank = ({ category = "other" }: Entry): number => CATEGORIES.indexOf(category);
  return entries.toSorted((a, b) => rank(a) - rank(b) || (keyOf(a) < keyOf(b) ? -1 : 1));
}

export function savedPlanOf(
  { target, options, retained }: PlanBasis,
  place: string,
  plan: Omit<Plan, "edges">,
): SavedPlan {
  const saved = {
    format: FORMAT,
    version: VERSION,
    id: "",
    createdAt: new Date().toISOString(),
    target: withoutSecrets(target),
    account: plan.account,
    place,
    options: planOptionsOf(options),
    planned: inOrder(plan.planned),
    kept: inOrder(plan.kept),
    remaining: inOrder(plan.remaining),
    related: inOrder(plan.related),
    unchecked: plan.unchecked,
    usage: plan.usage,
    retained: plan.kept.filter((one) => retained?.has(keyOf(one))).map(({ kind, id }): Ref => ({ kind, id })),
  } as const;
  return { ...saved, id: planIdOf(saved) };
}

export const planText: (plan: SavedPlan) => string = linedJson;

/** Whether a file that begins so was a saved plan. */
export const isPlanText = (start: Uint8Array): boolean => legacyHookDecode(start).includes(`"${FORMAT}"`);

/** JSON with each field, and each item of a list, on a line of its own. */
export function linedJson(document: object): string {
  const line = (value: unknown): string => printable(JSON.stringify(value));
  const fields = Object.entries(document).flatMap(([name, value]: [string, unknown]) => {
    if (!Array.isArray(value) || value.length === 0) return value === undefined ? [] : `  "${name}": ${line(value)}`;
    return `  "${name}": [\n${value.map((item) => `    ${line(item)}`).join(",\n")}\n  ]`;
  });
  return `{\n${fields.join(",\n")}\n}\n`;
}

/** Throws `Failure("InvalidInput")`, also if anything in it has changed since it was saved. */
export function parsePlan(bytes: Uint8Array, source: string): SavedPlan {
  try {
    if (bytes.length > PLAN_LIMIT_BYTES) throw new Error(`it is larger than ${PLAN_LIMIT_BYTES / 2 ** 20} MiB`);
    const json = jsonOf(legacyHookDecode(bytes));
    if (json === undefined) throw new Error("it is damaged or cut short, since it is not JSON");
    const { format, version } = Object(json) as Record<string, unknown>;
    if (format !== FORMAT) throw new Error("it is not a saved plan, as --dry-run --out writes one");
    if (version !== VERSION) throw new Error(`its format is not version ${VERSION}, so it needs another teardown`);
    const plan = parse(planSchema, json, (field) => `it is damaged: ${field}`, "it");
    if (plan.id !== planIdOf(Object(json)))
      throw new Error("it is damaged or was edited, since it no longer matches its ID");
    return { ...plan, target: checkTarget(plan.target, (field) => `target.${field}`) };
  } catch (error) {
    throw new Failure("InvalidInput", `${source} cannot be used: ${clauseOf(error)}. Nothing was changed.`);
  }
}
