import { unescape } from "node:querystring";
import * as z from "zod";
import { isClass, unless } from "../../../engine/errors.js";
import { inParallel } from "../../../engine/parallel.js";
import type { Runtime } from "../../../engine/runtime.js";
import type { Client, Query } from "../client/client.js";
import { GatewayDenial, listOf, type Reply, read } from "../client/http.js";
import { PageGuard } from "../client/pages.js";
import type { Context } from "../context.js";
import type { Item } from "../ownership/items.js";

export const CONTAINERS = { service: "swift", path: "", label: "containers" } as const;
export const OBJECTS = { ...CONTAINERS, label: "objects" } as const;
const METADATA_PREFIX = "x-container-meta-";
/** Swift also denies a user for a moment when it cannot check the token. */
const DENIAL_DELAYS_MS = [0, 1000, 4000];
const UNCHECKED =
  "Swift was not checked: this user has no role there, and so can make no container. Any that the cluster made with another role or user are left.";

const listing = listOf(z.object({ name: z.string(), version_id: z.string().optional() }));

/** Older Swifts, and Ceph's gateway, answer 204 in place of an empty list. */
const entriesIn = (reply: Reply) => (reply.status === 204 ? [] : read(listing, reply));

/** A key travels as the name of a header. */
const fold = (key: string): string => key.toLowerCase().replaceAll("_", "-");

/** The account, or one container. */
type Place = [] | [container: string];

export async function entriesOf(client: Client, at: Place, filter: Query): Promise<z.output<typeof listing>> {
  const query = { format: "json", ...filter };
  return entriesIn(await client.send("GET", at.length > 0 ? OBJECTS : CONTAINERS, { at, query }));
}

/**
 * Tells a listing whether Swift itself has denied the user the whole account at every asking, this one included. Any
 * other failure is the listing's.
 */
export function denialCheck(
  client: Client,
  runtime: Runtime,
  tell: (warning?: string) => void,
): () => Promise<boolean> {
  let denied: boolean | undefined;
  return async () => {
    for (const delay of denied ? [0] : DENIAL_DELAYS_MS) {
      if (denied === false) break;
      await runtime.sleep(delay);
      const error: unknown = await entriesOf(client, [], { limit: "1" }).catch((cause: unknown) => cause);
      denied = isClass(error, "denied") && !(error instanceof GatewayDenial);
    }
    tell(denied ? UNCHECKED : undefined);
    return denied === true;
  };
}

export const guardOf = (client: Client, what: string): PageGuard =>
  new PageGuard(`the list of ${what} at ${client.catalog.urlOf("swift").origin}`);

/** Deleting the names of one page does not disturb the next. */
export async function* pagesOfNames(client: Client, ...at: Place): AsyncGenerator<string[]> {
  const guard = guardOf(client, at.length > 0 ? "objects" : "containers");
  let count = 0;
  for (let marker: string | undefined = ""; marker !== undefined; ) {
    guard.visit(marker);
    const names: string[] = (await entriesOf(client, at, { marker })).map(({ name }) => name);
    count += names.length;
    if (at.length === 0) guard.hold(count);
    if (names.length > 0) yield names;
    marker = names.at(-1);
  }
}

export interface Container extends Item {
  /** The container that gets the old versions of its objects. */
  readonly archive?: string;
  /** Whether it has ever kept versions inside itself. */
  readonly versioned: boolean;
  readonly sizeBytes?: number;
}

async function inspect({ client, ownership }: Context, name: string): Promise<Container[]> {
  // Not HEAD: Swift may end that answer with a stray chunk, which breaks the connection.
  const call = { at: [name], query: { format: "json", limit: "1" }, check: entriesIn };
  const headers = (await unless("gone", client.send("GET", CONTAINERS, call)))?.headers;
  if (!headers) return [];
  const pairs = Object.entries(headers)
    .filter(([header]) => header.startsWith(METADATA_PREFIX))
    .map(([header, value]) => [ownership.spell(header.slice(METADATA_PREFIX.length)), String(value)]);
  const seconds = Number(headers["x-timestamp"]);
  const createdAt = seconds ? new Date(seconds * 1000) : undefined;
  const item = ownership.describe({ id: name, name, createdAt, metadata: Object.fromEntries(pairs), fold });
  const used = Number(headers["x-container-bytes-used"]);
  const archive = headers["x-versions-location"] ?? headers["x-history-location"];
  return [
    {
      ...item,
      archive: archive && unescape(String(archive)),
      versioned: "x-versions-enabled" in headers,
      sizeBytes: used >= 0 ? used : undefined,
    },
  ];
}

/** Every container of the project, since only a request for each shows its metadata. */
export async function containers(context: Context): Promise<Container[]> {
  const found: Container[][] = [];
  if (!context.client.catalog.has("swift") || (await context.withoutSwift?.())) return [];
  for await (const names of pagesOfNames(context.client)) {
    found.push((await inParallel(names, (name) => inspect(context, name))).flat());
  }
  return found.flat();
}

/** A name that a proxy would read as a step in the path goes in one segment with its container. */
export function pathOfObject(container: string, name: string): string[] {
  return name === "." || name === ".." ? [`${container}/${name}`] : [container, name];
}
