/** The pieces from which a definition builds the checks of its fields. They are handed to it, so that it loads no zod. */
import * as z from "zod";

const text = z.string().trim();

export const CHECKS = {
  text,
  flag: z.boolean(),
  oneOf: z.enum,
  list: z.array,
  object: z.object,
  /** A list, or one text with commas. */
  texts: <T>(item: z.ZodType<T>): z.ZodType<T[]> =>
    z.preprocess(
      (value) => (typeof value === "string" ? value.split(",").filter((one) => one.trim()) : value),
      z.array(item).min(1, "is missing"),
    ),
  /** As in Go, empty and null mean absent. */
  optional: <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> =>
    z.preprocess(
      (value) => ((typeof value === "string" ? value.trim() : value) === "" ? undefined : (value ?? undefined)),
      schema.optional(),
    ),
  identifiers: z.array(z.record(text, text)).min(1, "is empty, so nothing says what the cluster owns"),
  domain: text
    .toLowerCase()
    .overwrite((value) => value.replace(/\.$/, ""))
    .regex(/^[\w-]+(\.[\w-]+)*$/, "is not a domain name"),
  url: text
    .overwrite((url) => (url.includes("://") ? url : `https://${url}`))
    .refine((url) => /^https?:/i.test(url) && URL.canParse(url), "is not an http or https URL"),
};
