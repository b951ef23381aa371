/** Copies the cluster's mark to what is known only through a server or port, before that goes. */
import { orNone } from "../../listing.js";
import { perDiscovery } from "../../../engine/discovery.js";
import { unless } from "../../../engine/errors.js";
import type { Collection } from "../client/client.js";
import type { Context } from "../context.js";
import { isHeir, tagsOf } from "../owner.js";
import { SECURITY_GROUPS } from "./networks.js";
import { type Port, PORTS, ports, securityGroups } from "./ports.js";
import { VOLUMES, volumes } from "./storage.js";

const marked = perDiscovery<Context, Set<string>>(async () => new Set());

async function once(context: Context, id: string, write: () => Promise<unknown>): Promise<void> {
  const done = await marked(context);
  if (!done.has(id)) await unless("gone", write());
  done.add(id);
}

function tag(context: Context, collection: Collection, id: string): Promise<void> {
  return once(context, id, async () => {
    for (const one of tagsOf(context.owner.mark))
      await context.client.send("PUT", collection, { at: [id, "tags", one] });
  });
}

export async function markHeirsOfPort(context: Context, port: Port): Promise<void> {
  const heirs = (await securityGroups(context)).filter((one) => isHeir(one) && port.security_groups.includes(one.id));
  for (const { id } of heirs) await tag(context, SECURITY_GROUPS, id);
}

export async function markHeirsOfServer(context: Context, server: string): Promise<void> {
  const isItsHeir = ({ entry }: Pick<Port, "entry">): boolean =>
    entry.claims.some((claim) => claim.by === "parent" && claim.parent.id === server);
  for (const port of await orNone(ports(context))) {
    if (port.ours && port.device_id === server) await markHeirsOfPort(context, port);
    if (isItsHeir(port)) await tag(context, PORTS, port.id);
  }
  // Nova says nothing if it fails to delete one, as it does while the volume has a snapshot.
  for (const { id } of (await orNone(volumes(context))).filter(isItsHeir)) {
    const body = { metadata: context.owner.mark };
    await once(context, id, () => context.client.send("POST", VOLUMES, { at: [id, "metadata"], body }));
  }
}
