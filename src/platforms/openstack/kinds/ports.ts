import { ifListed } from "../../shared/listing.js";
import { type OpenStackKind, refs } from "../context.js";
import { idsOfOurs } from "../listings/fields.js";
import { PORTS, type Port, ports, securityGroups } from "../listings/ports.js";
import { interfacesFor } from "../listings/routing.js";
import { servers } from "../listings/servers.js";
import { markPartsOfPort } from "./mark-parts.js";

/** Neutron would delete a port from under its server, so only the graph protects one. */
export const portKind: OpenStackKind<Port> = {
  name: "neutron:port",
  category: "network",
  mayUse: ["neutron:network", "neutron:subnet", "neutron:security-group", "neutron:router-interface", "neutron:router"],
  async list(context) {
    const [all, interfacesOf, groups, knownServers] = await Promise.all([
      ports(context),
      interfacesFor(context),
      securityGroups(context),
      ifListed(servers(context)),
    ]);
    const ownGroups = idsOfOurs(groups);
    const holderOf = new Map(all.flatMap((one) => one.fixed_ips.map((ip) => [one.network_id + ip.ip_address, one.id])));
    return all.map((port) => {
      const { ours, borrowed, attached, fixed_ips, security_groups, network_id } = port;
      // A virtual address is a port of its own, which the ports that answer for it only name.
      const virtual = port.allowed_address_pairs.map((pair) => holderOf.get(network_id + pair.ip_address));
      const mayHaveServer = port.server ?? (!knownServers && port.device_owner.startsWith("compute:"));
      return {
        ...port.entry,
        uses: [
          ...refs("neutron:network", network_id),
          ...refs("neutron:subnet", ...fixed_ips.map((ip) => ip.subnet_id)),
          // A borrowed port's membership uses the cluster's groups in its place.
          ...refs("neutron:security-group", ...security_groups.filter((id) => !borrowed || !ownGroups.has(id))),
          ...(ours || (attached && !borrowed) ? interfacesOf(fixed_ips) : []),
        ],
        needs: borrowed ? [] : refs("neutron:port", ...virtual),
        usedBy: mayHaveServer ? refs("nova:server", port.device_id) : [],
        data: port,
      };
    });
  },
  async remove(context, { id, data }) {
    if (data) await markPartsOfPort(context, data);
    await context.client.delete(PORTS, id);
  },
};
