import { type OpenStackKind, refs } from "../context.js";
import { FLOATING_IPS, floatingIps } from "../inventory/addresses.js";

/** Its association is a kind of its own, so that keeping an address does not keep the network behind it. */
export const floatingIp: OpenStackKind = {
  name: "neutron:floating-ip",
  mayUse: ["neutron:port", "neutron:router-interface", "octavia:load-balancer"],
  list: async (context) =>
    (await floatingIps(context)).map(({ entry, port, deletedInPlace }) => ({
      ...entry,
      uses: deletedInPlace ? refs("octavia:load-balancer", port?.balancer?.id) : [],
    })),
  remove: ({ client }, { id }) => client.delete(FLOATING_IPS, id),
};
