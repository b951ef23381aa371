import { perDiscovery } from "../../../engine/discovery.js";
import type { Ref } from "../../../engine/model.js";
import { type Context, DOMAIN, refsTo } from "../context.js";
import { isOwnName } from "../evidence.js";
import { holdersByMac, listDomains } from "./domains.js";
import { listNetworks, type Network, versionsOf } from "./networks.js";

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
  const versions = await versionsOf(context.virsh, running);
  const holdersOf = holdersByMac(domains);
  const reservations = versions
    .flatMap((network) => network.dhcpHosts.map((host) => ({ ...host, network })))
    .filter(({ name, mac }) => {
      const holders = holdersOf(mac);
      return holders.length > 0 ? holders.every(({ id }) => id === bootstrap) : isBootstrapHost(context, name);
    });
  if (machine.length > 0 && reservations.length === 0 && running.dnsHosts.length > 0) {
    context.runtime.warn(
      `Network ${running.id} reserves no address for ${bootstrap}, so its DNS host entries are all left.`,
    );
  }
  return { versions, machine, reservations };
});
