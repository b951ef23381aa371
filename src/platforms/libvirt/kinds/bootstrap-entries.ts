import { perDiscovery } from "../../../engine/discovery.js";
import type { Ref } from "../../../engine/model.js";
import { type Context, DHCP_HOST, DNS_HOST, DOMAIN, type LibvirtKind, refsTo } from "../context.js";
import { holdersByMac, listDomains } from "../listings/domains.js";
import { byAddress, dnsEntriesOf, type HostEntry, idOf } from "../listings/host-entries.js";
import { listNetworks, type Network, versionsOf } from "../listings/networks.js";
import { isOwnName } from "../ownership/index.js";
import { dhcpHostKind, dnsHostKind } from "./host-entries.js";

const SEVERAL = `libvirt cannot remove one of several entries for an address; merge them with "virsh net-edit" and restart the network`;

interface BootstrapAddress {
  /** The cluster's network as it runs and as it is saved, which may differ. */
  readonly versions: readonly Network[];
  /** The bootstrap domain, unless it is gone. */
  readonly machine: readonly Ref[];
  readonly reservations: readonly (Network["dhcpHosts"][number] & { readonly network: Network })[];
}

/** Whether this host name, alone or with a domain, is the bootstrap machine's. */
function isBootstrapHost({ cluster }: Context, name = ""): boolean {
  return `${name}.`.startsWith(`${cluster}-bootstrap.`);
}

/** The masters have the same DNS names as the bootstrap machine, so only its reserved address tells them apart. */
const findBootstrapAddress = perDiscovery(async (context: Context): Promise<BootstrapAddress> => {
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

/** The names that lead to the bootstrap machine. They go before it, so that no client is sent to a dead machine. */
export const bootstrapDnsHostKind: LibvirtKind<HostEntry> = {
  ...dnsHostKind,
  mayUse: [DOMAIN, DHCP_HOST],
  async list(context) {
    const { versions, machine, reservations } = await findBootstrapAddress(context);
    const reserved = new Set(reservations.map(idOf));
    return dnsEntriesOf(versions)
      .filter(({ id }) => reserved.has(id))
      .map(({ id, names, several, data }) => ({
        id,
        name: names.join(", "),
        claims: [{ by: "us", evidence: `points at the address reserved for ${context.cluster}-bootstrap` }],
        uses: [...machine, { kind: DHCP_HOST, id }],
        neededBy: machine,
        obstacle: several ? `${SEVERAL}, or pass ${context.runtime.optionName("skipKinds")} ${DNS_HOST}` : undefined,
        data,
      }));
  },
};

/** The bootstrap machine's address. */
export const bootstrapDhcpHostKind: LibvirtKind<HostEntry> = {
  ...dhcpHostKind,
  async list(context) {
    const { machine, reservations } = await findBootstrapAddress(context);
    return byAddress(reservations).map(({ id, same, data }) => ({
      id,
      name: same[0]?.name,
      claims: [{ by: "us", evidence: `reserved for ${context.cluster}-bootstrap` }],
      // One that has only the machine's MAC address could not be recognised once the machine is gone.
      ...(same.every(({ name }) => isBootstrapHost(context, name))
        ? { usedBy: machine }
        : { uses: machine, neededBy: machine }),
      data,
    }));
  },
};
