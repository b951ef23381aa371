/** A resource as a reply has it. */
import * as z from "zod";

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

/** The values at a path such as `properties.subnets.id`, which may pass lists. */
export function at(from: unknown, path: string): unknown[] {
  let values = [from];
  for (const name of path.split("."))
    values = values.flatMap((value) => (Object(value) as Record<string, unknown>)[name] ?? []);
  return values;
}

export const textsAt = (from: unknown, ...paths: string[]): string[] =>
  paths.flatMap((path) => at(from, path)).filter((value) => typeof value === "string");

export const textAt = (from: unknown, ...paths: string[]): string | undefined => textsAt(from, ...paths)[0];

/** The paths that these fields refer to. */
export const linksAt = (from: unknown, ...fields: string[]): string[] =>
  textsAt(from, ...fields.map((field) => `${field}.id`)).map((id) => id.toLowerCase());
