/** Whole listings. A service that the cloud lacks has empty ones. */
import * as z from "zod";
import { CloudError } from "../../../engine/errors.js";
import { chunks } from "../../listing.js";
import type { Client, Collection, Query } from "./client.js";
import { hasStatus, read } from "./http.js";

/** How often a listing begins again because the item that marks its page has been deleted. */
const RESTARTS = 4;
/** Keeps a URL under the 8 KiB that servers accept. */
const VALUES_PER_QUERY = 80;

export interface Listing<Item> extends Collection {
  /** The field of the reply that holds the items. */
  readonly key: string;
  readonly item: z.ZodType<Item>;
  /** It has a second path, `detail`, which gives more than names. */
  readonly detail?: boolean;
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

const links = z.array(z.object({ rel: z.string(), href: z.string() })).nullish();

async function readPage<Item>(client: Client, listing: Listing<Item>, query: Query) {
  const { key, item, detail } = listing;
  const reply = await client.send("GET", listing, { at: detail ? ["detail"] : [], query });
  const page = read(z.object({ [key]: z.array(item), [`${key}_links`]: links, next: z.string().nullish() }), reply);
  const fields: Record<string, unknown> = page;
  const next = (fields[`${key}_links`] as z.output<typeof links>)?.find(({ rel }) => rel === "next")?.href ?? page.next;
  // Only the query of a link is used: behind a proxy its host is often wrong, and the token must not go there.
  const link = typeof next === "string" ? new URLSearchParams(next.split("?")[1]) : undefined;
  const position = [...(link ?? [])].filter(([name]) => ["marker", "limit", "offset"].includes(name));
  return { items: fields[key] as Item[], next: link && Object.fromEntries(position) };
}

export async function listAll<Item extends Identified>(
  client: Client,
  listing: Listing<Item>,
  filter: Query = {},
): Promise<Item[]> {
  if (!client.catalog.has(listing.service)) return [];
  const found = new Map<string, Item>();
  let position: Query | undefined = {};
  for (let restarts = 0; position; ) {
    const before = found.size;
    try {
      const { items, next } = await readPage(client, listing, { ...listing.query, ...filter, ...position });
      for (const item of items) found.set(item.id, item);
      if (listing.byOffset) position = found.size > before ? { offset: String(found.size) } : undefined;
      else position = items.length > 0 ? next : undefined;
    } catch (error) {
      if (before === 0 && listing.optional && hasStatus(error, 404)) return [];
      if (before === 0 || !hasStatus(error, 400, 404) || restarts++ === RESTARTS) throw error;
      found.clear();
      position = {};
      continue;
    }
    if (position && found.size === before) {
      throw new CloudError("fatal", `${listing.service} repeats a page of ${listing.key}, so the list has no end`);
    }
  }
  return [...found.values()];
}

/** What matches any of these filters, each item once. */
export async function listAny<Item extends Identified>(
  client: Client,
  listing: Listing<Item>,
  filters: readonly Query[],
): Promise<Item[]> {
  const lists = await Promise.all(filters.map((filter) => listAll(client, listing, filter)));
  return distinct(lists.flat());
}

export function distinct<Item extends Identified>(items: readonly Item[]): Item[] {
  return [...new Map(items.map((item) => [item.id, item])).values()];
}

/** The filters for "`field` is one of `values`". No values give no filter, since an empty one matches everything. */
export function whereIn(field: string, values: readonly string[]): Query[] {
  return chunks([...new Set(values)], VALUES_PER_QUERY).map((some) => ({ [field]: some }));
}
