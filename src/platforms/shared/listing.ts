/** What the kinds of every platform build their listings with. */
import { ifAnswered } from "../../engine/errors.js";
import type { Ref } from "../../engine/model.js";

/** References to resources of one kind. IDs that a reply leaves out are dropped. */
export function refs(kind: string, ...ids: readonly (string | undefined)[]): Ref[] {
  return ids.flatMap((id) => (id ? [{ kind, id }] : []));
}

/**
 * Another kind's listing, or undefined if it failed. That kind reports the failure, and its `mayUse` holds what it
 * could be using.
 */
export const ifListed = ifAnswered;

/** `ifListed`, for a listing that only widens another. */
export async function orNone<T>(listing: Promise<readonly T[]>): Promise<readonly T[]> {
  return (await ifListed(listing)) ?? [];
}

/** For an API that takes only so many values at once. */
export function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, n) => items.slice(n * size, (n + 1) * size));
}

/** The results of several listings, which run at once. */
export function listEach<Context, const T extends readonly unknown[]>(
  context: Context,
  ...listings: { [I in keyof T]: (context: Context) => Promise<T[I]> }
): Promise<T> {
  return Promise.all(listings.map((list) => list(context))) as Promise<never>;
}
