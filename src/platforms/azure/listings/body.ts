/** A resource as a reply has it. */
import * as z from "zod";
import { textsAt } from "../../shared/json.js";

export const TAGS = z
  .record(
    z.string(),
    z
      .string()
      .nullable()
      .transform((value) => value ?? ""),
  )
  .nullish()
  .transform((tags) => tags ?? {});

export const BODY = z.looseObject({ id: z.string().startsWith("/"), tags: TAGS });
export type Body = z.infer<typeof BODY>;

/** The paths that these fields refer to. */
export const linksAt = (from: unknown, ...fields: string[]): string[] =>
  textsAt(from, ...fields.map((field) => `${field}.id`)).map((id) => id.toLowerCase());
