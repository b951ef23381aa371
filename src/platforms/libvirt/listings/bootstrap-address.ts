import { perDiscovery } from "../../../engine/discovery.js";
import { unless } from "../../../engine/errors.js";
import type { Ref } from "../../../engine/model.js";
import { type Context, DOMAIN, refsTo } from "../context.js";
import { isOwnName } from "../evidence.js";
import type { Virsh } from "../virsh.js";
import { listDomains } from "./domains.js";
import { describeNetwork, listNetworks, type Network } from "./networks.js";

interface BootstrapAddress {
  /** The cluster's network as it runs and as it is saved, which may differ. */
  readonly versions: readonly Network[];
  /** The bootstrap domain, unless it is gone. */
  readonly machine: readonly Ref[];
  readonly reservations: readonly (Network["dhcpHosts"][number] & { readonly network: Network })[];
}

/** Whether this host name, alone or with a domain, is the bootstrap machine's. */
export function isBootstrapHost({ cluster }: Context, name = ""): boolean {
  return `${name}.`.startsWith(`${cluster}-bootstrap.`);
}

/** The masters have the same DNS names as the bootstrap machine, so only its reserved address tells them apart. */
export const findBootstrapAddress = perDiscovery(async (context: Context): Promise<BootstrapAddress> => {
  const [domains, networks] = await Promise.all([listDomains(context), listNetworks(context)]);
  const bootstrap = `${context.cluster}-bootstrap`;
  const machine = refsTo(DOMAIN, domains).filter(({ id }) => id === bootstrap);
  const running = networks.find(({ id }) => isOwnName(context, id));
  if (!running) return { versions: [], machine, reservations: [] };
  const versions = [running, await describeNetwork(context.virsh, running.uuid, { inactive: true })];
  const reservations = versions
    .flatMap((network) => network.dhcpHosts.map((host) => ({ ...host, network })))
    .filter(({ name, mac = "" }) => {
      const holders = domains.filter(({ macs }) => macs.includes(mac));
      return holders.length > 0 ? holders.every(({ id }) => id === bootstrap) : isBootstrapHost(context, name);
    });
  if (machine.length > 0 && reservations.length === 0 && running.dnsHosts.length > 0) {
    context.warn(`Network ${running.id} reserves no address for ${bootstrap}, so its DNS host entries are all left.`);
  }
  return { versions, machine, reservations };
});

export interface HostEntry {
  readonly network: string;
  readonly ip: string;
  readonly range?: number;
}

/** Names the entry by its address alone: libvirt would also match any entry that shares a host name with it. */
export async function removeHostEntry(virsh: Virsh, section: string, { network, ip, range }: HostEntry): Promise<void> {
  const parent = range !== undefined && { "parent-index": String(range) };
  const update = { network, command: "delete", section, xml: `<host ip='${ip}'/>`, ...parent };
  await unless("gone", virsh.write("net-update", { ...update, live: true }));
  await unless("gone", virsh.write("net-update", { ...update, config: true }));
}
