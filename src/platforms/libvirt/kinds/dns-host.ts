import { DHCP_HOST, DNS_HOST, DOMAIN, type LibvirtKind, NETWORK, refsTo } from "../context.js";
import { byAddress, findEntries, type HostEntry, idOf, removeHostEntry, tiedTo } from "../host-entries.js";
import { indexBy } from "../index-by.js";
import { findBootstrapAddress } from "../listings/bootstrap-address.js";
import type { Network } from "../listings/networks.js";

const SEVERAL = `libvirt cannot remove one of several entries for an address; merge them with "virsh net-edit" and restart the network, or pass --skip-kind ${DNS_HOST}`;

function entriesOf(versions: readonly Network[]): { id: string; names: string[]; several: boolean; data: HostEntry }[] {
  const entries = versions.flatMap((network) => network.dnsHosts.map((host) => ({ ...host, network })));
  return byAddress(entries).map(({ id, same, data }) => {
    const names = [...new Set(same.flatMap((entry) => entry.names))];
    return { id, names, several: same.length > data.versions.length, data };
  });
}

/** The cluster's domain. In 2018 a network had the base domain instead, which clusters share. */
function domainOf(own: Network | undefined): string | undefined {
  return own?.dnsHosts.some(({ names }) => names.includes(`api-int.${own.domain}`)) ? own.domain : undefined;
}

/** An entry in a network that outlives the cluster is the cluster's only if its names and its address both are. */
export const dnsHosts: LibvirtKind<HostEntry> = {
  name: DNS_HOST,
  mayUse: [NETWORK, DHCP_HOST],
  async list(context) {
    const { own, others, isMachine, isOwnAddress, ownReservations, reservations } = await findEntries(context);
    const domain = domainOf(own);
    const network = refsTo(NETWORK, own ? [own] : []);
    const isOwnHost = (name: string): boolean =>
      isMachine(name) || (domain !== undefined && name.endsWith(`.${domain}`));
    const [inOwn, inOthers] = [indexBy(ownReservations, ({ ip }) => [ip]), indexBy(reservations, (one) => [idOf(one)])];
    // A network with the same domain is that of a cluster which has replaced this one.
    const strangers = others.filter((other) => domain === undefined || other.domain !== domain);
    return entriesOf(strangers).flatMap(({ id, names, several, data }) => {
      const inSubnet = isOwnAddress(data.ip);
      const reserved = inSubnet ? inOwn(data.ip) : inOthers(id);
      const leadsToMachine = reserved.length > 0 && reserved.every(({ ours }) => ours);
      const entry = { id, name: names.join(", "), data };
      if (leadsToMachine && names.every(isOwnHost) && !several) {
        const { uses, neededBy } = tiedTo(
          context,
          reserved.flatMap(({ machines }) => machines),
        );
        const claims = [
          { by: "us", evidence: "a name of the cluster for the address of one of its machines" } as const,
        ];
        return { ...entry, claims, uses: [...uses, ...network, { kind: DHCP_HOST, id }], neededBy };
      }
      if (!inSubnet && !leadsToMachine && !names.some(isOwnHost)) return [];
      const reason = `it has a name or an address of the cluster; "virsh net-update" or "virsh net-edit" removes it`;
      const to = names.some(isMachine) ? undefined : [...network, { kind: DHCP_HOST, id }];
      return { ...entry, claims: [], related: { reason, to } };
    });
  },
  remove: ({ virsh }, { data }) => removeHostEntry(virsh, "dns-host", data),
};

/** The names that lead to the bootstrap machine. They go before it, so that no client is sent to a dead machine. */
export const bootstrapDnsHosts: LibvirtKind<HostEntry> = {
  ...dnsHosts,
  mayUse: [DOMAIN, DHCP_HOST],
  async list(context) {
    const { versions, machine, reservations } = await findBootstrapAddress(context);
    const reserved = new Set(reservations.map(idOf));
    return entriesOf(versions)
      .filter(({ id }) => reserved.has(id))
      .map(({ id, names, several, data }) => ({
        id,
        name: names.join(", "),
        claims: [{ by: "us", evidence: `points at the address reserved for ${context.cluster}-bootstrap` }],
        uses: [...machine, { kind: DHCP_HOST, id }],
        neededBy: machine,
        obstacle: several ? SEVERAL : undefined,
        data,
      }));
  },
};
