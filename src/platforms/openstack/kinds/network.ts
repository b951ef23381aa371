import type { OpenStackKind } from "../context.js";
import { NETWORKS, networks } from "../inventory/networks.js";

/** Its DHCP and metadata ports go with it. */
export const network: OpenStackKind = {
  name: "neutron:network",
  list: async (context) => (await networks(context)).map(({ entry }) => entry),
  remove: ({ client }, { id }) => client.delete(NETWORKS, id),
};
