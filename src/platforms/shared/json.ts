/** Reads the fields of a reply whose shape is not checked. */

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

export function dateAt(from: unknown, ...paths: string[]): Date | undefined {
  const time = Date.parse(textAt(from, ...paths) ?? "");
  return time > 0 ? new Date(time) : undefined;
}
