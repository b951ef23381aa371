import { unless } from "../../engine/errors.js";

/** Takes away each thing that a role or user must lose before it can go. One that is gone already is no failure. */
export async function strip<T>(listing: Promise<readonly T[]>, remove: (item: T) => Promise<unknown>): Promise<void> {
  await Promise.all((await listing).map((item) => unless("gone", remove(item))));
}
