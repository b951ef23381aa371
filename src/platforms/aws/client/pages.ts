/** Follows a listing from page to page, and ends one that would never end. */

import { createHash } from "node:crypto";
import { CloudError } from "../../../engine/errors.js";
import { remember } from "../../../engine/lists.js";

const MOST_PAGES = 10_000;
/** Of JSON, in all the listings that one run has under way. */
const MOST_CHARACTERS = 128 * 2 ** 20;

/** The request's fields that ask for the next page, if there is one. */
export type Next<Page> = (page: Page) => Readonly<Record<string, unknown>> | undefined;

/** A reply's field that says where the next page starts, and the request's field that takes it. */
const TOKENS = [
  ["NextToken", "NextToken"],
  ["NextMarker", "Marker"],
  ["PaginationToken", "PaginationToken"],
  ["ContinuationToken", "ContinuationToken"],
] as const;

export const byToken: Next<unknown> = (reply) => {
  const page = reply as Record<string, unknown>;
  const token = TOKENS.find(([field]) => page[field]);
  if (token) return { [token[1]]: page[token[0]] };
  return page.IsTruncated ? { Marker: page.Marker } : undefined;
};

const endless = (action: string, cause: string): CloudError =>
  new CloudError("fatal", `${action} cannot be read to its end: ${cause}`, "EndlessListing");

export async function* pagesOf<Page>(
  action: string,
  read: (from?: object) => Promise<Page>,
  nextOf: Next<Page>,
): AsyncGenerator<Page, void> {
  const seen = new Set<string>();
  for (let from: ReturnType<Next<Page>> = {}; from; ) {
    const page: Page = await read(from);
    from = nextOf(page);
    if (from) {
      if (!Object.values(from).some(Boolean)) throw endless(action, "a page is truncated, but has no page token");
      // A token may be of any length.
      const token = createHash("sha256").update(JSON.stringify(from)).digest("base64");
      if (seen.has(token)) throw endless(action, "the endpoint repeats a page token");
      seen.add(token);
    }
    yield page;
  }
}

const underWay = new WeakMap<object, { characters: number }>();

/** The items of all pages, within bounds. `run` is any object that all listings of one run share. */
export async function collect<Page, Item>(
  action: string,
  pages: AsyncIterable<Page>,
  itemsOf: (page: Page) => readonly Item[] | undefined,
  run: object,
): Promise<Item[]> {
  const held = remember(underWay, run, () => ({ characters: 0 }));
  const lists: (readonly Item[])[] = [];
  let own = 0;
  try {
    for await (const page of pages) {
      const items = itemsOf(page) ?? [];
      // Most listings have one page, which the limit on a reply bounds.
      const size = lists.length > 0 ? JSON.stringify(items).length : 0;
      own += size;
      held.characters += size;
      if (lists.push(items) > MOST_PAGES) throw endless(action, `it has more than ${MOST_PAGES} pages`);
      if (size > 0 && held.characters > MOST_CHARACTERS) {
        throw endless(action, `the listings under way exceed ${MOST_CHARACTERS / 2 ** 20} MiB`);
      }
    }
  } finally {
    held.characters -= own;
  }
  return lists.flat();
}
