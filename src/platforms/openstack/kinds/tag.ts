import type { Collection } from "../client/client.js";
import type { OpenStackKind } from "../context.js";
import { idsOfOurs } from "../inventory/fields.js";
import { NETWORKS, networks } from "../inventory/networks.js";
import { PORTS, ports } from "../inventory/ports.js";
import type { Item } from "../owner.js";

const loansOf = (collection: Collection, items: readonly Item[], keep?: string) =>
  items
    .filter(({ ours }) => !ours)
    .flatMap(({ entry: { id, name }, loans }) =>
      loans.map(({ tag, claim }) => ({
        id: `${id}:${tag}`,
        name,
        claims: [claim],
        keep,
        data: { collection, at: [id, "tags", tag] },
      })),
    );

/** The cluster's tag on a network or port that the user brought. It is how those are found, so it goes last. */
export const tag: OpenStackKind<{ collection: Collection; at: string[] }> = {
  name: "neutron:tag",
  role: "last",
  async list(context) {
    const [allNetworks, allPorts] = await Promise.all([networks(context), ports(context)]);
    const owned = idsOfOurs(allNetworks);
    const inside = allPorts.filter((port) => owned.has(port.network_id));
    const outside = allPorts.filter((port) => !owned.has(port.network_id));
    return [
      ...loansOf(NETWORKS, allNetworks),
      ...loansOf(PORTS, outside),
      ...loansOf(PORTS, inside, "without it, the user's port would pass for a part of the cluster's network"),
    ];
  },
  remove: async ({ client }, { data }) => data && client.send("DELETE", data.collection, { at: data.at }),
};
