import { type OpenStackKind, refs } from "../context.js";
import { idsOfOurs } from "../inventory/fields.js";
import { networks, SUBNETS, subnets } from "../inventory/networks.js";

export const subnet: OpenStackKind = {
  name: "neutron:subnet",
  mayUse: ["neutron:network"],
  async list(context) {
    const owned = idsOfOurs(await networks(context));
    return (await subnets(context)).map(({ entry, network_id }) => {
      const network = refs("neutron:network", network_id);
      return { ...entry, uses: network, neededBy: owned.has(network_id) ? network : [] };
    });
  },
  remove: ({ client }, { id }) => client.delete(SUBNETS, id),
};
