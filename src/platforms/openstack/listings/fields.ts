/** The fields that all the services' replies are made of. Null and absent both read as empty. */
import * as z from "zod";
import { listOf } from "../client/http.js";
import type { Item } from "../ownership/items.js";

/** The APIs allow 255 characters. The cut bounds the work of the patterns that read a field. */
const TEXT_LIMIT = 1024;

export const id = z.string().min(1);
export const text = z
  .string()
  .nullish()
  .transform((value) => value?.slice(0, TEXT_LIMIT) ?? "");
export const metadata = z
  .record(z.string(), text)
  .nullish()
  .transform((value) => value ?? {});

export function many<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return listOf(item)
    .nullish()
    .transform((items) => items ?? []);
}

export const texts = many(z.string());

/** Cinder, Manila and Octavia write UTC with no zone. */
export const date = text.transform((value) => (value ? new Date(value.replace(/(:\d\d:[\d.]+)$/, "$1Z")) : undefined));

export function byId<T extends { readonly id: string }>(items: readonly T[] = []): ReadonlyMap<string, T> {
  return new Map(items.map((item) => [item.id, item]));
}

export function idsOfOurs(items: readonly Item[] = []): ReadonlySet<string> {
  return new Set(items.filter((item) => item.ours).map((item) => item.entry.id));
}
