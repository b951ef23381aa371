/** Whom a pool serves. A member is only an address, which counts once a port is found to have it. */

import * as z from "zod";
import { perDiscovery } from "../../../engine/discovery.js";
import { unless } from "../../../engine/errors.js";
import type { Ref } from "../../../engine/model.js";
import { inParallel } from "../../../engine/parallel.js";
import { ifListed, orNone } from "../../shared/listing.js";
import { listAll, whereIn } from "../client/pages.js";
import { type Context, ref } from "../context.js";
import type { Balancer } from "./balancers.js";
import { byId, date, id, text } from "./fields.js";
import { find } from "./neutron.js";
import { unlessRefused } from "./optional.js";
import { PORTS, ports } from "./ports.js";
import { servers } from "./servers.js";

const MEMBERS = {
  service: "octavia",
  path: "lbaas/pools",
  label: "lbaas/members",
  key: "members",
  item: z.object({ id, address: text, subnet_id: text, created_at: date }),
} as const;

export interface Pool {
  readonly id: string;
  readonly balancer: Balancer;
}

type AnyPort = z.output<typeof PORTS.item>;

function byAddress<P extends AnyPort>(all: readonly P[]): Map<string, P> {
  return new Map(all.flatMap((port) => port.fixed_ips.map((ip) => [`${ip.subnet_id} ${ip.ip_address}`, port])));
}

const knownPorts = perDiscovery(async (context: Context) => byAddress(await orNone(ports(context))));

async function membersOf({ client }: Context, pools: readonly Pool[]) {
  const lists = await inParallel(pools, async (pool) => {
    const members = await unless("gone", listAll(client, { ...MEMBERS, at: [pool.id, "members"] }));
    // One with no subnet is in the balancer's.
    const placeOf = (one: z.output<typeof MEMBERS.item>) =>
      `${one.subnet_id || pool.balancer.vip_subnet_id} ${one.address}`;
    return (members ?? []).map((member) => ({ ...member, pool, place: placeOf(member) }));
  });
  return lists.flat();
}

/** The live servers behind these pools that are not the cluster's. */
export async function foreignMembers(context: Context, pools: readonly Pool[]): Promise<{ pool: Pool; user: Ref }[]> {
  const loss = "A foreign server behind a load balancer of the cluster would go unseen";
  const [members, known] = await Promise.all([
    unlessRefused(context, loss, membersOf(context, pools)),
    knownPorts(context),
  ]);
  const unknown = members.filter(({ place }) => !known.has(place)).map(({ address }) => `ip_address=${address}`);
  const far = byAddress(await find(context, PORTS, whereIn("fixed_ips", unknown)));
  const serverOf = byId(await ifListed(servers(context)));
  return members.flatMap(({ pool, place, created_at }) => {
    const port = known.get(place) ?? far.get(place);
    if (!port?.device_id || port.ours || !/^(compute|baremetal):/.test(port.device_owner)) return [];
    // A port younger than its member has been given the address of a machine that is gone.
    const successor = Number(port.created_at) > Number(created_at);
    const server = serverOf.get(port.device_id);
    return successor || server?.ours || server?.leaving ? [] : [{ pool, user: ref("nova:server", port.device_id) }];
  });
}

/** The cluster's ports behind these pools. */
export async function ownMembers(context: Context, pools: readonly Pool[]): Promise<{ pool: Pool; target: Ref }[]> {
  const [members, known] = await Promise.all([membersOf(context, pools), knownPorts(context)]);
  return members.flatMap(({ pool, place }) => {
    const port = known.get(place);
    if (port?.ours) return [{ pool, target: ref("neutron:port", port.id) }];
    return port?.server?.ours ? [{ pool, target: ref("nova:server", port.device_id) }] : [];
  });
}
