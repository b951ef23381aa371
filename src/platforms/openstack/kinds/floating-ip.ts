import { type OpenStackKind, refs } from "../context.js";
import { FLOATING_IPS, floatingIps } from "../inventory/addresses.js";

/** Its association is a kind of its own, so that keeping an address does not keep the network behind it. */
export const floatingIp: OpenStackKind = {
  name: "neutron:floating-ip",
  mayUse: ["neutron:port", "neutron:network", "neutron:router-interface", "octavia:load-balancer"],
  list: async (context) =>
    (await floatingIps(context)).map(
      ({ entry, ours, port, deletedInPlace, floating_network_id, port_forwardings }) => ({
        ...entry,
        uses: [
          ...refs("neutron:network", floating_network_id),
          ...(deletedInPlace ? refs("octavia:load-balancer", port?.balancer?.id) : []),
        ],
        // A forwarding goes with its port. Until then Neutron either refuses to delete the address, or drops it.
        usedBy: ours ? refs("neutron:port", ...port_forwardings.map((one) => one.internal_port_id)) : [],
      }),
    ),
  remove: ({ client }, { id }) => client.delete(FLOATING_IPS, id),
};
