import type { Collection } from "../client/client.js";
import type { OpenStackKind } from "../context.js";
import { NETWORKS, networks } from "../inventory/networks.js";
import { PORTS, ports } from "../inventory/ports.js";
import type { Item } from "../owner.js";

const loansOf = (collection: Collection, items: readonly Item[]) =>
  items
    .filter(({ ours }) => !ours)
    .flatMap(({ entry: { id, name }, loans }) =>
      loans.map(({ tag, claim }) => ({
        id: `${id}:${tag}`,
        name,
        claims: [claim],
        data: { collection, at: [id, "tags", tag] },
      })),
    );

/** The cluster's tag on a network or port that the user brought. It is how those are found, so it goes last. */
export const tag: OpenStackKind<{ collection: Collection; at: string[] }> = {
  name: "neutron:tag",
  role: "last",
  list: async (context) => [...loansOf(NETWORKS, await networks(context)), ...loansOf(PORTS, await ports(context))],
  remove: async ({ client }, { data }) => data && client.send("DELETE", data.collection, { at: data.at }),
};
