import { unless } from "../../../engine/errors.js";
import { groupBy, pluck } from "../../../engine/lists.js";
import type { Ref } from "../../../engine/model.js";
import { clusterOfMachine } from "../../shared/machine-names.js";
import type { Virsh } from "../client/virsh.js";
import { type Context, DHCP_HOST, DNS_HOST, type LibvirtKind, NETWORK, refsTo } from "../context.js";
import { byAddress, dnsEntriesOf, findEntries, type HostEntry, idOf } from "../listings/host-entries.js";
import type { Network } from "../listings/networks.js";

/** Names a DNS entry by its address alone: libvirt would also match any entry that shares a host name with it. */
async function removeHostEntry(virsh: Virsh, section: string, entry: HostEntry): Promise<void> {
  const { network, ip, range, name, versions } = entry;
  const parent = range !== undefined && { "parent-index": String(range) };
  const named = name === undefined ? "" : ` name='${name.replace(/[&<']/g, (mark) => `&#${mark.charCodeAt(0)};`)}'`;
  const update = { network, command: "delete", section, xml: `<host ip='${ip}'${named}/>`, ...parent };
  for (const version of versions) await unless("gone", virsh.write("net-update", { ...update, [version]: true }));
}

/** An entry stays while its machine does. Unless its name is a generated one, only that machine identifies it. */
function tiedTo({ cluster }: Context, machines: readonly Ref[]): { uses: Ref[]; neededBy: readonly Ref[] } {
  return { uses: machines.filter(({ id }) => clusterOfMachine(id) !== cluster), neededBy: machines };
}

/** The machine API reserves an address in whichever network a MachineSet names, and never frees it. */
export const dhcpHostKind: LibvirtKind<HostEntry> = {
  name: DHCP_HOST,
  category: "network",
  async list(context) {
    const { reservations } = await findEntries(context);
    return byAddress(reservations).flatMap(({ id, same, data }) => {
      const ours = same.filter((entry) => entry.ours);
      const machines = same.flatMap((entry) => entry.machines);
      const { name } = ours[0] ?? same[0] ?? {};
      // libvirt deletes the first entry with the address and the name, whosever it is.
      const versions = data.versions.filter((version) =>
        same.every((one) => one.ours || one.network.version !== version),
      );
      if (versions.length > 0) {
        const claims = [{ by: "us", evidence: `reserved for ${name}` } as const];
        return { id, name, claims, ...tiedTo(context, machines), data: { ...data, name, versions } };
      }
      if (ours.length + machines.length === 0) return [];
      const reason = `it reserves an address for a machine of the cluster; "virsh net-update" removes it`;
      return { id, name, claims: [], related: { reason, to: ours.length > 0 ? undefined : machines }, data };
    });
  },
  remove: ({ virsh }, { data }) => removeHostEntry(virsh, "ip-dhcp-host", data),
};

/** The cluster's domain. In 2018 a network had the base domain instead, which clusters share. */
function domainOf(own: Network | undefined): string | undefined {
  return own?.dnsHosts.some(({ names }) => names.includes(`api-int.${own.domain}`)) ? own.domain : undefined;
}

/** An entry in a network that outlives the cluster is the cluster's only if its names and its address both are. */
export const dnsHostKind: LibvirtKind<HostEntry> = {
  name: DNS_HOST,
  category: "dns",
  mayUse: [NETWORK, DHCP_HOST],
  async list(context) {
    const { own, others, isMachine, isOwnAddress, ownReservations, reservations } = await findEntries(context);
    const domain = domainOf(own);
    const network = refsTo(NETWORK, own ? [own] : []);
    const isOwnHost = (name: string): boolean =>
      isMachine(name) || (domain !== undefined && name.endsWith(`.${domain}`));
    const [inOwn, inOthers] = [groupBy(ownReservations, ({ ip }) => ip), groupBy(reservations, idOf)];
    // A network with the same domain is that of a cluster which has replaced this one.
    const strangers = others.filter((other) => domain === undefined || other.domain !== domain);
    return dnsEntriesOf(strangers).flatMap(({ id, names, several, data }) => {
      const inSubnet = isOwnAddress(data.ip);
      const reserved = inSubnet ? inOwn(data.ip) : inOthers(id);
      const leadsToMachine = reserved.length > 0 && reserved.every(({ ours }) => ours);
      const entry = { id, name: names.join(", "), data };
      if (leadsToMachine && names.every(isOwnHost) && !several) {
        const { uses, neededBy } = tiedTo(context, pluck(reserved, "machines").flat());
        const evidence = "a name of the cluster for the address of one of its machines";
        const claims = [{ by: "us", evidence } as const];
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
