import { ifListed } from "../../listing.js";
import { type OpenStackKind, refs } from "../context.js";
import { BALANCERS, balancers, liveBalancers } from "../inventory/balancers.js";
import { byId } from "../inventory/fields.js";
import { ports } from "../inventory/ports.js";
import { interfacesFor } from "../inventory/routing.js";

/** Its listeners, pools and members go with it, and so does its port unless it was given one. */
export const loadBalancer: OpenStackKind = {
  name: "octavia:load-balancer",
  mayUse: ["neutron:port", "neutron:subnet", "neutron:network", "neutron:router-interface", "neutron:floating-ip"],
  async list(context) {
    const [all, allPorts, interfacesOf] = await Promise.all([
      balancers(context),
      ifListed(ports(context)),
      ifListed(interfacesFor(context)),
    ]);
    const portOf = byId(allPorts);
    return all.map(({ entry, ours, provisioning_status, vip_port_id, vip_subnet_id, vip_network_id }) => {
      const port = refs("neutron:port", vip_port_id);
      const taken = ours && (!allPorts || portOf.get(vip_port_id)?.balancer);
      return {
        ...entry,
        state: provisioning_status === "PENDING_DELETE" ? "deleting" : undefined,
        takes: taken ? port : [],
        uses: [
          ...(taken ? [] : port),
          ...refs("neutron:subnet", vip_subnet_id),
          ...refs("neutron:network", vip_network_id),
          ...(interfacesOf?.([{ subnet_id: vip_subnet_id }]) ?? []),
        ],
      };
    });
  },
  remove: ({ client }, { id }) => client.delete(BALANCERS, id, { cascade: "true" }),
  poll: async (context) =>
    (await liveBalancers(context)).map(({ id, provisioning_status: status }) =>
      status === "PENDING_DELETE" ? { id, status } : { id, failed: `Octavia gave up deleting it (it is ${status})` },
    ),
};
