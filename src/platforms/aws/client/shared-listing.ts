import { Failure } from "../../../engine/errors.js";
import type { Account } from "./account.js";
import { interned } from "./interned.js";

interface Turn<T> {
  readonly leader: Account;
  readonly result: Promise<T>;
  readonly asked: Set<string>;
  begun: boolean;
}

/**
 * Lets runs with the same caller identity share an account-wide listing. A run joins only a listing that has not begun,
 * so its answer is never older than its question; those that ask during one listing share the next. `of` tells apart
 * listings of one sort, such as the records of two zones. A listing by ID gets all that its callers have `asked` for.
 */
export function sharedListing<T>(
  reach: "global" | "regional",
  list: (account: Account, of: string, asked: ReadonlySet<string>) => Promise<T>,
): (account: Account, of?: string, ids?: readonly string[]) => Promise<T> {
  const latest = new Map<string, Turn<T>>();

  function turnFor(account: Account, of: string): Turn<T> {
    const key = `${account.viewpoint} ${reach === "regional" ? account.region : ""} ${of}`;
    const previous = latest.get(key);
    if (previous && !previous.begun) return previous;
    const result = Promise.allSettled([previous?.result]).then(async () => {
      turn.begun = true;
      try {
        return await list(account, of, turn.asked);
      } finally {
        if (latest.get(key) === turn) latest.delete(key);
      }
    });
    const turn: Turn<T> = { leader: account, result, asked: new Set(), begun: false };
    latest.set(key, turn);
    return turn;
  }

  return async (account, of = "", ids = []) => {
    for (;;) {
      const { leader, result, asked } = turnFor(account, of);
      for (const id of ids) asked.add(id);
      try {
        return await account.runtime.within(result);
      } catch (error) {
        // The end of the run that happened to send the requests is not the end of this one.
        if (leader === account || !(error instanceof Failure) || account.runtime.signal.aborted) throw error;
      }
    }
  };
}

/** A `sharedListing` of plain items, which runs share in memory too, whenever they asked. */
export function sharedItems<T extends object>(
  reach: "global" | "regional",
  list: (account: Account, of: string) => Promise<readonly T[]>,
): (account: Account, of?: string) => Promise<T[]> {
  return sharedListing(reach, async (account, of) => interned(await list(account, of)));
}
