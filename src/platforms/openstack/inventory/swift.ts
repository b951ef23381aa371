import * as z from "zod";
import { CloudError, unless } from "../../../engine/errors.js";
import type { Client, Query } from "../client/client.js";
import { read } from "../client/http.js";
import type { Context } from "../context.js";
import type { Item } from "../owner.js";

export const CONTAINERS = { service: "swift", path: "", label: "containers" } as const;
export const OBJECTS = { ...CONTAINERS, label: "objects" } as const;
const METADATA_PREFIX = "x-container-meta-";
const AT_ONCE = 10;

const listing = z.array(z.object({ name: z.string() }));

/** A key travels as the name of a header. */
const fold = (key: string): string => key.toLowerCase().replaceAll("_", "-");

/** The account, or one container. */
type Place = [] | [container: string];

export async function namesIn(client: Client, at: Place, filter: Query): Promise<string[]> {
  const query = { format: "json", ...filter };
  const reply = await client.send("GET", at.length > 0 ? OBJECTS : CONTAINERS, { at, query });
  return reply.text === "" ? [] : read(listing, reply).map(({ name }) => name);
}

/** Deleting the names of one page does not disturb the next. */
export async function* pagesOfNames(client: Client, ...at: Place): AsyncGenerator<string[]> {
  for (let marker = ""; ; ) {
    const names = await namesIn(client, at, { marker });
    const last = names.at(-1);
    if (last === undefined) return;
    if (last === marker) throw new CloudError("fatal", "swift repeats a page, so the list has no end");
    yield names;
    marker = last;
  }
}

/** One request for each, a few at a time. */
export async function forEachName(names: readonly string[], visit: (name: string) => Promise<unknown>): Promise<void> {
  const queue = names.values();
  const worker = async (): Promise<void> => {
    for (const name of queue) await visit(name);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, worker));
}

/** Every container of the project, since only a request for each shows its metadata. */
export async function containers({ client, owner }: Context): Promise<Item[]> {
  const found: Item[] = [];
  if (!client.catalog.has("swift")) return found;
  for await (const names of pagesOfNames(client)) {
    await forEachName(names, async (name) => {
      // Not HEAD: Swift may end that answer with a stray chunk, which breaks the connection.
      const call = { at: [name], query: { format: "json", limit: "1" } };
      const reply = await unless("gone", client.send("GET", CONTAINERS, call));
      if (!reply) return;
      const pairs = Object.entries(reply.headers)
        .filter(([header]) => header.startsWith(METADATA_PREFIX))
        .map(([header, value]) => [owner.spell(header.slice(METADATA_PREFIX.length)), String(value)]);
      const seconds = Number(reply.headers["x-timestamp"]);
      const createdAt = seconds ? new Date(seconds * 1000) : undefined;
      found.push(owner.describe({ id: name, name, createdAt, metadata: Object.fromEntries(pairs), fold }));
    });
  }
  return found;
}

/** A name that a proxy would read as a step in the path goes in one segment with its container. */
export function pathOfObject(container: string, name: string): string[] {
  return name === "." || name === ".." ? [`${container}/${name}`] : [container, name];
}
