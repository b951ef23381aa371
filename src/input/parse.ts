import type * as z from "zod";
import { Failure } from "../engine/errors.js";

const TYPE_NAMES: Readonly<Record<string, string>> = { array: "a list", object: "an object", record: "an object" };

/** How a message names a field: as the file or the flag that it came from does. */
export type FieldNamer = (field: string) => string;

/** Messages name the field and the cause but never the value, which may be a secret in the wrong place. */
export function parse<T>(schema: z.ZodType<T>, input: unknown, nameOf: FieldNamer, whole: string): T {
  const result = schema.safeParse(input, {
    error: (issue) => {
      if (issue.code === "unrecognized_keys") return `has the unknown field ${issue.keys[0]}`;
      if (issue.code !== "invalid_type") return undefined;
      const expected = TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`;
      return issue.input === undefined || issue.input === null ? "is missing" : `must be ${expected}`;
    },
  });
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const [field, ...rest] = issue?.path ?? [];
  const within = rest.map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step)}`)).join("");
  throw new Failure(
    "InvalidInput",
    `${field === undefined ? whole : nameOf(String(field))}${within} ${issue?.message}.`,
  );
}

/** For JSON that others can edit, and that may so be anything. */
export const parseIfValid = <T>(schema: z.ZodType<T>, json = ""): T | undefined => schema.safeParse(jsonOf(json)).data;

/** Undefined if it is not JSON. */
export function jsonOf(text: string | Buffer): unknown {
  try {
    return JSON.parse(text.toString());
  } catch {
    return undefined;
  }
}
