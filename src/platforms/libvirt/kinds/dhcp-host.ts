import { DHCP_HOST, type LibvirtKind } from "../context.js";
import {
  findBootstrapAddress,
  type HostEntry,
  isBootstrapHost,
  removeHostEntry,
} from "../listings/bootstrap-address.js";

/** The bootstrap machine's address. */
export const dhcpHosts: LibvirtKind<HostEntry> = {
  name: DHCP_HOST,
  async list(context) {
    const { machine, reservations } = await findBootstrapAddress(context);
    const bootstrap = `${context.cluster}-bootstrap`;
    return reservations.map(({ ip, name, range, network }) => ({
      id: `${network.id}/${ip}`,
      name,
      claims: [{ by: "us", evidence: `reserved for ${bootstrap}` }],
      // One that has only the machine's MAC address could not be recognised once the machine is gone.
      ...(isBootstrapHost(context, name) ? { usedBy: machine } : { uses: machine, neededBy: machine }),
      data: { network: network.uuid, ip, range },
    }));
  },
  remove: ({ virsh }, { data }) => removeHostEntry(virsh, "ip-dhcp-host", data),
};
