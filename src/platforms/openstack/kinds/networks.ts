import { type OpenStackKind, refs } from "../context.js";
import { idsOfOurs } from "../listings/fields.js";
import { NETWORKS, networks, SUBNETS, subnets } from "../listings/networks.js";
import { tagByUrl } from "../listings/neutron.js";

/** Its DHCP and metadata ports go with it. */
export const networkKind: OpenStackKind = {
  name: "neutron:network",
  category: "network",
  list: async (context) => (await networks(context)).map(({ entry }) => entry),
  remove: ({ client }, { id }) => client.delete(NETWORKS, id),
  addTag: tagByUrl(NETWORKS),
};

export const subnetKind: OpenStackKind = {
  name: "neutron:subnet",
  category: "network",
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
