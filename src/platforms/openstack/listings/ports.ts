/** Every port that is the cluster's or could be using something of the cluster's, and whose each is. */

import * as z from "zod";
import { perDiscovery } from "../../../engine/discovery.js";
import { groupBy } from "../../../engine/lists.js";
import { ifListed, orNone } from "../../shared/listing.js";
import type { Query } from "../client/client.js";
import { distinct, whereIn } from "../client/pages.js";
import { type Context, ref } from "../context.js";
import { isContested, isUnmarked, partOf } from "../ownership/items.js";
import { type Balancer, balancers } from "./balancers.js";
import { byId, id, idsOfOurs, many, text, texts } from "./fields.js";
import { isServiceGroup, markedRouters, networks, projectGroups, subnets } from "./networks.js";
import { collection, find, related, tagged } from "./neutron.js";
import { type Server, servers } from "./servers.js";

const INTERFACE = /^network:(router_interface(_distributed)?|ha_router_replicated_interface)$/;
/** Neutron makes and removes these by itself. */
const AUTOMATIC =
  /^(network:(dhcp|distributed|floatingip(_agent_gateway)?|router_centralized_snat|router_ha_interface)|ovn-lb-hm:.*)$/;
/** The bootstrap machine's ports and trunks. */
export const OF_BOOTSTRAP = { bootstrap: { suffix: /^bootstrap(-|$)/ } };

export const PORTS = collection(
  "ports",
  z.object({
    network_id: id,
    device_id: text,
    device_owner: text,
    fixed_ips: many(z.object({ subnet_id: id, ip_address: text })),
    allowed_address_pairs: many(z.object({ ip_address: text })),
    security_groups: texts,
    revision_number: z.number().optional(),
  }),
);

const findPorts = (context: Context, filters: readonly Query[]) => find(context, PORTS, filters, () => OF_BOOTSTRAP);
type ListedPort = Awaited<ReturnType<typeof findPorts>>[number];

/** It lists after the servers and balancers, so that a port never names a device that had gone when it was listed. */
const listedPorts = perDiscovery(async (context: Context) => {
  const [allNetworks, allSubnets, routers, groups, allServers] = await Promise.all([
    networks(context),
    subnets(context),
    markedRouters(context),
    projectGroups(context),
    ifListed(servers(context)),
    ifListed(balancers(context)),
  ]);
  const homes = new Set([
    ...idsOfOurs(allNetworks),
    ...allSubnets.filter(({ ours }) => ours).map((one) => one.network_id),
  ]);
  const suspects = groups.filter((group) => group.ours || (isUnmarked(group) && isServiceGroup(group)));
  const loans = context.ownership.ids.map((id) => `${id}-dual-stack-vips-port`);
  const near = await findPorts(context, [
    ...tagged(context, loans),
    ...related(
      context,
      whereIn("network_id", homes),
      whereIn("device_id", [...idsOfOurs(routers), ...idsOfOurs(allServers)]),
      whereIn("security_groups", byId(suspects).keys()),
    ),
  ]);
  // Whoever is behind one of the cluster's routers uses it too.
  const ownRouters = idsOfOurs(routers);
  const routed = near
    .filter((port) => INTERFACE.test(port.device_owner) && ownRouters.has(port.device_id))
    .map((port) => port.network_id)
    .filter((network) => !homes.has(network));
  const all = distinct([...near, ...(await findPorts(context, related(context, whereIn("network_id", routed))))]);
  const isOwnGateway = (port: ListedPort): boolean =>
    port.device_owner === "network:router_gateway" && ownRouters.has(port.device_id);
  return all.filter((port) => !AUTOMATIC.test(port.device_owner) && !isOwnGateway(port));
});

export async function interfacePorts(context: Context): Promise<ListedPort[]> {
  return (await listedPorts(context)).filter((port) => INTERFACE.test(port.device_owner));
}

/** The devices of Octavia's own project that serve one of these balancers, known by the address that they answer. */
function amphoraeOf(all: readonly ListedPort[], known: readonly Balancer[]): Set<string> {
  const addresses = new Set(known.map(({ vip_network_id, vip_address }) => vip_network_id + vip_address));
  const serves = (port: ListedPort): boolean =>
    port.allowed_address_pairs.some((pair) => addresses.has(port.network_id + pair.ip_address));
  const fronts = all.filter((port) => !port.local && port.device_id && port.name.startsWith("octavia-lb-vrrp-"));
  return new Set(fronts.filter(serves).map((port) => port.device_id));
}

export interface Port extends ListedPort {
  readonly server?: Server;
  /** The balancer that made it, and deletes it. */
  readonly balancer?: Balancer;
  /** Whether a device is behind it. A subport's is its trunk, which speaks for itself. */
  readonly attached: boolean;
  /** Whether it is the user's, and only the cluster uses it. */
  readonly borrowed: boolean;
}

export const ports = perDiscovery(async (context: Context): Promise<Port[]> => {
  const all = await listedPorts(context);
  const owned = idsOfOurs(await networks(context));
  const serverOf = byId(await ifListed(servers(context)));
  const allBalancers = await orNone(balancers(context));
  const fronted = new Map(allBalancers.map((one) => [one.vip_port_id, one]));
  const amphorae = amphoraeOf(
    all,
    allBalancers.filter(({ ours }) => ours),
  );

  function classify(listed: ListedPort): Port {
    const { device_id, device_owner, network_id, name } = listed;
    const server = serverOf.get(device_id);
    const front = fronted.get(listed.id);
    const balancer = front && (device_owner === "Octavia" || name.endsWith(`-${front.id}`)) ? front : undefined;
    const attached = device_owner !== "trunk:subport" && Boolean(device_id || device_owner);
    const port = { ...listed, server, balancer, attached, borrowed: false };
    if (port.ours) return port;
    if (balancer?.ours) return partOf(port, ref("octavia:load-balancer", balancer.id), `port of ${balancer.id}`);
    const free = server ? server.ours || server.leaving : !attached && (front?.ours ?? true);
    if (!free || !port.local || isContested(port)) return port;
    if (port.loans.length > 0) return { ...port, borrowed: true };
    if (server?.ours && port.ofCluster) return partOf(port, ref("nova:server", server.id), `port of ${server.id}`);
    if (!owned.has(network_id)) return { ...port, borrowed: Boolean(server?.ours) };
    return partOf(port, ref("neutron:network", network_id), `in network ${network_id}, and no one else's`);
  }
  return all.filter((port) => !INTERFACE.test(port.device_owner) && !amphorae.has(port.device_id)).map(classify);
});

/**
 * The project's groups. One that was made for a Service is the cluster's if it is on a port of the cluster's machines
 * or balancers, and on no foreign device's. A port that merely lies in the cluster's network proves nothing of it.
 */
export const securityGroups = perDiscovery(async (context: Context) => {
  const [groups, all] = await Promise.all([projectGroups(context), ports(context)]);
  const portsIn = groupBy(all, (port) => port.security_groups);
  return groups.map((group) => {
    if (context.ownership.scope === "bootstrap" || !isServiceGroup(group)) return group;
    const members = portsIn(group.id);
    const port = members.find(
      (one) =>
        one.ours && (context.ownership.scope === "survey" || one.ofCluster || one.server?.ours || one.balancer?.ours),
    );
    if (!port) return group;
    const parent = ref("neutron:port", port.id);
    if (!members.some((one) => one.attached && !one.ours && !one.borrowed)) {
      return partOf(group, parent, `a Kubernetes Service's, on port ${port.id}`);
    }
    const reason = `a Kubernetes Service's, on the cluster's ports and on foreign ones; once nothing needs it: openstack security group delete ${group.id}`;
    return { ...group, entry: { ...group.entry, related: { reason, to: [parent] } } };
  });
});
