import { DHCP_HOST, DNS_HOST, DOMAIN, type LibvirtKind } from "../context.js";
import { findBootstrapAddress, type HostEntry, removeHostEntry } from "../listings/bootstrap-address.js";

const SEVERAL = `libvirt cannot remove one of several entries for an address; merge them with "virsh net-edit" and restart the network, or pass --skip-kind ${DNS_HOST}`;

/** The names that lead to the bootstrap machine. They go before it, so that no client is sent to a dead machine. */
export const dnsHosts: LibvirtKind<HostEntry> = {
  name: DNS_HOST,
  mayUse: [DOMAIN, DHCP_HOST],
  async list(context) {
    const { versions, machine, reservations } = await findBootstrapAddress(context);
    return reservations.flatMap(({ ip, network }) => {
      const entries = versions.map((version) => version.dnsHosts.filter((host) => host.ip === ip));
      if (entries.flat().length === 0) return [];
      const id = `${network.id}/${ip}`;
      return {
        id,
        name: [...new Set(entries.flat().flatMap(({ names }) => names))].join(", "),
        claims: [{ by: "us", evidence: `points at the address reserved for ${context.cluster}-bootstrap` }],
        uses: [...machine, { kind: DHCP_HOST, id }],
        neededBy: machine,
        obstacle: entries.some((same) => same.length > 1) ? SEVERAL : undefined,
        data: { network: network.uuid, ip },
      };
    });
  },
  remove: ({ virsh }, { data }) => removeHostEntry(virsh, "dns-host", data),
};
