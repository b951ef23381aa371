import { DHCP_HOST, type LibvirtKind } from "../context.js";
import { byAddress, findEntries, type HostEntry, removeHostEntry, tiedTo } from "../host-entries.js";
import { findBootstrapAddress, isBootstrapHost } from "../listings/bootstrap-address.js";

/** The machine API reserves an address in whichever network a MachineSet names, and never frees it. */
export const dhcpHosts: LibvirtKind<HostEntry> = {
  name: DHCP_HOST,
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

/** The bootstrap machine's address. */
export const bootstrapDhcpHosts: LibvirtKind<HostEntry> = {
  ...dhcpHosts,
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
