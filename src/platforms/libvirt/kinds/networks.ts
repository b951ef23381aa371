import { unless } from "../../../engine/errors.js";
import type { Ref, Resource } from "../../../engine/model.js";
import { clusterOfMachine } from "../../shared/machine-names.js";
import { type Context, DOMAIN, type LibvirtKind, NETWORK, refsTo } from "../context.js";
import { listDomains } from "../listings/domains.js";
import { listNetworks, type Network, portOwners } from "../listings/networks.js";
import { claimsOfBareName, isOwnName, lookAlike } from "../ownership/index.js";

/** libvirt stops a network under the guests that are on it. */
export const networkKind: LibvirtKind<string> = {
  name: NETWORK,
  category: "network",
  async list(context) {
    const all = await listNetworks(context);
    const own = all.find(({ id }) => isOwnName(context, id));
    const servers = nameServers(own, all);
    return Promise.all(
      all.map(async (network) => {
        const { id, uuid } = network;
        const claims = await claimsOfBareName(context, id);
        const usedBy = network === own ? await usersOf(context, own, all, servers) : [];
        const related =
          (own && forwarding(network, own, servers)) ??
          (claims.length > 0 ? undefined : await lookAlike(context, id, "virsh net-undefine"));
        return { id, name: id, claims, usedBy, related, data: uuid };
      }),
    );
  },
  async remove({ virsh }, { data }) {
    await unless("gone", virsh.write("net-destroy", { network: data }));
    await virsh.write("net-undefine", { network: data });
  },
};

/** The addresses at which only this network answers. Clusters often have the same subnet, one at a time. */
function nameServers(own: Network | undefined, all: readonly Network[]): Set<string> {
  const servers = new Set(own?.addresses.map(({ ip }) => ip));
  for (const { ip } of all.flatMap((network) => (network === own ? [] : network.addresses))) servers.delete(ip);
  return servers;
}

/** A guest may name the network or only its bridge. A network may lead to that bridge, or leave all its DNS to it. */
async function usersOf(context: Context, own: Network, all: readonly Network[], servers: Set<string>): Promise<Ref[]> {
  const domains = await listDomains(context);
  const { id, bridge = "" } = own;
  const guests = domains.filter((domain) => domain.networks.includes(id) || domain.bridges.includes(bridge));
  const served = all.filter(
    ({ uplinks, forwarders }) =>
      uplinks.includes(bridge) || forwarders.some(({ ip, domain }) => !domain && servers.has(ip)),
  );
  // The guests of another driver, such as LXC, show only as connections.
  const plugged = guests.flatMap(({ plugs }) => plugs).filter((network) => network === id).length;
  const ports = own.connections > plugged ? await portOwners(context.virsh, own) : [];
  const owners = ports.filter((name) => clusterOfMachine(name) !== id);
  return [...refsTo(DOMAIN, guests), ...refsTo(NETWORK, served), ...owners.map((name) => ({ kind: DOMAIN, id: name }))];
}

function forwarding({ forwarders }: Network, own: Network, servers: Set<string>): Resource["related"] {
  const forwarder = forwarders.find(({ ip, domain }) => domain && servers.has(ip));
  if (!forwarder) return undefined;
  const reason = `it forwards DNS for ${forwarder.domain} to the cluster's network; "virsh net-edit" takes that out`;
  return { reason, to: refsTo(NETWORK, [own]) };
}
