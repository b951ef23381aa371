/** Whole listings. A service that the cloud lacks has empty ones. */

import * as z from "zod";
import { CloudError } from "../../../engine/errors.js";
import { inParallel } from "../../../engine/parallel.js";
import { chunks } from "../../shared/listing.js";
import type { Client, Collection, Query } from "./client.js";
import { hasStatus, listOf, read } from "./http.js";

/** How often a listing begins again because the item that marks its page has been deleted. */
const RESTARTS = 4;
/** Keeps a URL under the 8 KiB that servers accept. */
const VALUES_PER_QUERY = 80;
/** The most that the services put on a page, unless they are configured otherwise. */
const FULL_PAGE = 1000;
const MOST_PAGES = 20_000;
const MOST_ITEMS = 250_000;
const MOST_CHARACTERS = 256 * 2 ** 20;

export interface Listing<Item> extends Collection {
  /** The field of the reply that holds the items. */
  readonly key: string;
  readonly item: z.ZodType<Item>;
  /** It has a second path, `detail`, which gives more than names. */
  readonly detail?: boolean;
  /** The segments that follow `path`, for a collection inside a resource. */
  readonly at?: readonly string[];
  /** It pages by `offset`, and gives no usable link. */
  readonly byOffset?: boolean;
  /** It is an extension, so 404 means that the cloud has none. */
  readonly optional?: boolean;
  /** Sent with every request for it. */
  readonly query?: Query;
}

interface Identified {
  readonly id: string;
}

const links = listOf(z.object({ rel: z.string(), href: z.string() })).nullish();

async function readPage<Item>(client: Client, listing: Listing<Item>, query: Query) {
  const { key, item, detail, at = [] } = listing;
  const reply = await client.send("GET", listing, { at: detail ? ["detail"] : at, query });
  const page = read(z.object({ [key]: listOf(item), [`${key}_links`]: links, next: z.string().nullish() }), reply);
  const fields: Record<string, unknown> = page;
  const next = (fields[`${key}_links`] as z.output<typeof links>)?.find(({ rel }) => rel === "next")?.href ?? page.next;
  // Only the query of a link is used: behind a proxy its host is often wrong, and the token must not go there.
  const link = typeof next === "string" ? new URLSearchParams(next.split("?")[1]) : undefined;
  const position = [...(link ?? [])].filter(([name]) => ["marker", "limit", "offset"].includes(name));
  return { items: fields[key] as Item[], next: link && Object.fromEntries(position), size: reply.text.length };
}

/** Ends a listing that would never end by itself. */
export class PageGuard {
  private readonly positions = new Set<string>();

  constructor(private readonly what: string) {}

  /** Call it before each page. */
  visit(position: string): void {
    if (this.positions.has(position)) throw this.repeats();
    if (this.positions.add(position).size > MOST_PAGES) throw this.exceeds(`${MOST_PAGES} pages`);
  }

  /** For a listing that is held in memory. */
  hold(items: number, characters = 0): void {
    if (items > MOST_ITEMS) throw this.exceeds(`${MOST_ITEMS} items`);
    if (characters > MOST_CHARACTERS) throw this.exceeds(`${MOST_CHARACTERS / 2 ** 20} MiB`);
  }

  repeats(): CloudError {
    return new CloudError("fatal", `${this.what} repeats a page, so it has no end`);
  }

  private exceeds(limit: string): CloudError {
    return new CloudError("fatal", `${this.what} has more than ${limit}, which is the limit`);
  }
}

/** Adds to `found`, which so shows how far it came if it fails. */
async function readPages<Item extends Identified>(
  client: Client,
  listing: Listing<Item>,
  query: Query,
  found: Map<string, Item>,
): Promise<void> {
  const guard = new PageGuard(`the list of ${listing.key} at ${client.catalog.urlOf(listing.service).origin}`);
  let characters = 0;
  for (let position: Query | undefined = {}; position; ) {
    guard.visit(JSON.stringify(position));
    const { items, next, size } = await readPage(client, listing, { ...query, ...position });
    const before = found.size;
    for (const item of items) found.set(item.id, item);
    characters += size;
    guard.hold(found.size, characters);
    const grew = found.size > before;
    if (items.length > 0 && !grew && (next || items.length >= FULL_PAGE)) throw guard.repeats();
    if (listing.byOffset) position = grew ? { offset: String(found.size) } : undefined;
    else position = next;
  }
}

export async function listAll<Item extends Identified>(
  client: Client,
  listing: Listing<Item>,
  filter: Query = {},
): Promise<Item[]> {
  if (!client.catalog.has(listing.service)) return [];
  for (let restarts = 0; ; restarts++) {
    const found = new Map<string, Item>();
    try {
      await readPages(client, listing, { ...listing.query, ...filter }, found);
      return [...found.values()];
    } catch (error) {
      if (found.size === 0 && listing.optional && hasStatus(error, 404)) return [];
      if (found.size === 0 || !hasStatus(error, 400, 404) || restarts === RESTARTS) throw error;
    }
  }
}

/** What matches any of these filters, each item once. */
export async function listAny<Item extends Identified>(
  client: Client,
  listing: Listing<Item>,
  filters: readonly Query[],
): Promise<Item[]> {
  const lists = await inParallel(filters, (filter) => listAll(client, listing, filter));
  return distinct(lists.flat());
}

export function distinct<Item extends Identified>(items: readonly Item[]): Item[] {
  return [...new Map(items.map((item) => [item.id, item])).values()];
}

/** The filters for "`field` is one of `values`". No values give no filter, since an empty one matches everything. */
export function whereIn(field: string, values: Iterable<string>): Query[] {
  return chunks([...new Set(values)], VALUES_PER_QUERY).map((some) => ({ [field]: some }));
}
