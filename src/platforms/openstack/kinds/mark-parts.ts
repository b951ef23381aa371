/** Copies the cluster's mark to what is known only through a server or port, before that goes. */

import { perDiscovery } from "../../../engine/discovery.js";
import { unless } from "../../../engine/errors.js";
import { groupBy } from "../../../engine/lists.js";
import { orNone } from "../../shared/listing.js";
import type { Collection } from "../client/client.js";
import type { Context } from "../context.js";
import { byId } from "../listings/fields.js";
import { SECURITY_GROUPS } from "../listings/networks.js";
import { PORTS, type Port, ports, securityGroups } from "../listings/ports.js";
import { VOLUMES, volumes } from "../listings/storage.js";
import { type Item, isOursByParent, tagsOf } from "../ownership/items.js";

const marked = perDiscovery<Context, Set<string>>(() => new Set());

async function once(context: Context, id: string, write: () => Promise<unknown>): Promise<void> {
  const done = marked(context);
  if (!done.has(id)) await unless("gone", write());
  done.add(id);
}

function tag(context: Context, collection: Collection, id: string): Promise<void> {
  return once(context, id, async () => {
    for (const one of tagsOf(context.ownership.mark))
      await context.client.send("PUT", collection, { at: [id, "tags", one] });
  });
}

const parentsOf = ({ entry }: Item): string[] =>
  entry.claims.flatMap((claim) => (claim.by === "parent" ? [claim.parent.id] : []));

const unmarkedGroups = perDiscovery(async (context: Context) =>
  byId((await securityGroups(context)).filter(isOursByParent)),
);
const volumesOf = perDiscovery(async (context: Context) => groupBy(await orNone(volumes(context)), parentsOf));
const portsOf = perDiscovery(async (context: Context) =>
  groupBy(await orNone(ports(context)), (port) => port.device_id),
);

export async function markPartsOfPort(context: Context, port: Port): Promise<void> {
  const unmarked = await unmarkedGroups(context);
  for (const id of port.security_groups) if (unmarked.has(id)) await tag(context, SECURITY_GROUPS, id);
}

export async function markPartsOfServer(context: Context, server: string): Promise<void> {
  for (const port of (await portsOf(context))(server)) {
    if (port.ours) await markPartsOfPort(context, port);
    if (parentsOf(port).includes(server)) await tag(context, PORTS, port.id);
  }
  // Nova says nothing if it fails to delete one, as it does while the volume has a snapshot.
  for (const { id } of (await volumesOf(context))(server)) {
    const body = { metadata: context.ownership.mark };
    await once(context, id, () => context.client.send("POST", VOLUMES, { at: [id, "metadata"], body }));
  }
}
