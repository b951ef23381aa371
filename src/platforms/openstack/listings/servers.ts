import * as z from "zod";
import { perDiscovery } from "../../../engine/discovery.js";
import { ifAnswered } from "../../../engine/errors.js";
import { remember } from "../../../engine/lists.js";
import { listAll } from "../client/pages.js";
import type { Context } from "../context.js";
import { pairsOf } from "../ownership/items.js";
import { date, id, many, text, texts } from "./fields.js";

export const SERVERS = {
  service: "nova",
  path: "servers",
  key: "servers",
  detail: true,
  item: z.object({
    id,
    name: text,
    tenant_id: z.string(),
    status: z.string(),
    created: date,
    // Not optional: a server in a cell that is down comes without it, and could be anybody's.
    metadata: z.record(z.string(), text),
    tags: texts,
    addresses: z
      .record(z.string(), many(z.object({ addr: text })))
      .nullish()
      .transform((networks) => Object.values(networks ?? {}).flatMap((all) => all.map(({ addr }) => addr))),
    locked: z.boolean().optional(),
    /** Empty text if it boots from a volume. */
    image: z.union([z.object({ id }).transform((image) => image.id), text]),
    flavor: z.object({ id: text }).optional().catch(undefined),
    fault: z.object({ message: text }).optional(),
    "OS-EXT-STS:task_state": text,
    "os-extended-volumes:volumes_attached": many(z.object({ id, delete_on_termination: z.boolean().optional() })),
  }),
} as const;

/** All of the project's, since Nova ignores a filter on metadata. */
export async function liveServers({ client }: Context): Promise<z.output<typeof SERVERS.item>[]> {
  return (await listAll(client, SERVERS)).filter(({ status }) => status !== "DELETED");
}

export const servers = perDiscovery(async (context: Context) =>
  (await liveServers(context)).map((server) => ({
    ...server,
    leaving: server["OS-EXT-STS:task_state"] === "deleting",
    volumes: server["os-extended-volumes:volumes_attached"],
    ...context.ownership.describe({
      ...server,
      project: server.tenant_id,
      createdAt: server.created,
      tags: pairsOf(server.tags),
      bootstrap: { suffix: /^bootstrap$/ },
    }),
  })),
);

const FLAVORS = { service: "nova", path: "flavors", key: "flavors", item: z.object({ id, name: text }) } as const;
const flavorsOfRun = new WeakMap<Context["client"], Promise<Map<string, string>>>();

/** The names of the flavors by their IDs, read once in a run. They only describe usage, so a failure gives none. */
export function flavorNames({ client }: Context): Promise<Map<string, string>> {
  return remember(
    flavorsOfRun,
    client,
    async () => new Map((await ifAnswered(listAll(client, FLAVORS)))?.map((one) => [one.id, one.name])),
  );
}

export type Server = Awaited<ReturnType<typeof servers>>[number];
