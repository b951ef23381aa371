/** The one gate that every operation's options pass, from flags, a resource, an annotation or a program. */
import * as z from "zod";
import { clauseOf, Failure, type Naming } from "../engine/errors.js";
import { parse } from "../input/parse.js";
import type { Access } from "../platforms/shared/connection.js";
import { flagOfOption, type Hook, type Option, type OptionTable } from "./options.js";

const hasMethods = (what: string, ...methods: string[]): z.ZodType =>
  z
    .custom<Record<string, unknown>>(
      (value) => methods.every((name) => typeof Object(value)[name] === "function"),
      `must be ${what}`,
    )
    .nullable();

const callback = z.custom((value) => typeof value === "function", "must be a function");
const files = z.record(z.string(), z.string());

const HOOKS: Record<Hook, z.ZodType> = {
  signal: hasMethods(
    "an AbortSignal, such as the signal of an AbortController",
    "addEventListener",
    "removeEventListener",
  ),
  clock: hasMethods("an object with the functions now, after and random", "now", "after", "random"),
  access: z
    .strictObject({
      secret: files,
      certificates: files,
      onSwiftDenied: callback,
      assumeRole: z.strictObject({ roleARN: z.string(), externalID: z.string().optional() }),
      profile: z.string(),
      ambient: z.boolean(),
    } satisfies Record<keyof Access, z.ZodType>)
    .partial()
    .nullable(),
  onEvent: callback,
  approve: callback,
  beforeWrite: callback,
  beforeRediscovery: callback,
};

export const ALL_HOOKS = Object.keys(HOOKS) as Hook[];

function schemaOf({ type, normalise = String }: Option): z.ZodType {
  const text = z.string().transform((value, context) => {
    try {
      return normalise(value);
    } catch (error) {
      context.addIssue(`is invalid. ${clauseOf(error)}`);
      return z.NEVER;
    }
  });
  return {
    boolean: z.boolean(),
    text,
    duration: z.number(),
    count: z.int("must be a whole number").min(1, "must be 1 or more"),
    list: z.array(text).transform((items) => [...new Set(items)]),
    tags: z.array(z.object({ key: z.string().trim().min(1, "is empty"), value: z.string().trim().optional() })),
    paths: z.union([text, z.array(text).min(1)], "must be a path or a list of paths"),
  }[type];
}

/**
 * The options in their plain form. It throws `Failure("InvalidInput")`, also for an unknown name: a caller without
 * types could misspell `dryRun` or `keep`, and lose what it meant to save. Advice names flags, unless `optionName` is given.
 */
export function checkOptions<Options extends object>(
  options: Options,
  table: OptionTable<Options>,
  hooks: readonly (Hook & keyof Options)[],
  optionName?: Naming["optionName"],
): Options & Naming {
  const schemas = [
    ...Object.entries<Option>(table).map(([name, option]) => [name, schemaOf(option)] as const),
    ...hooks.map((name) => [name, HOOKS[name]] as const),
  ];
  const nameOf = optionName ?? ((name: string): string => `options.${name}`);
  const checked = parse(z.object(Object.fromEntries(schemas)).partial(), options, nameOf, "options");
  const unknown = Object.keys(options).find((key) => !schemas.some(([name]) => name === key));
  if (unknown !== undefined) throw new Failure("InvalidInput", `options.${unknown} is not an option.`);
  const given = Object.entries(checked).map(([name, value]) => [
    name,
    // A callback may be a method of the options.
    typeof value === "function" ? value.bind(options) : (value ?? undefined),
  ]);
  return { ...Object.fromEntries(given), optionName: optionName ?? flagOfOption };
}
