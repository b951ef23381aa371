import * as z from "zod";
import { orNone } from "../../shared/listing.js";
import type { Collection } from "../client/client.js";
import { read } from "../client/http.js";
import type { OpenStackKind } from "../context.js";
import { BALANCERS, balancers, OCTAVIA_PATIENCE_MS } from "../listings/balancers.js";
import { idsOfOurs } from "../listings/fields.js";
import { NETWORKS, networks } from "../listings/networks.js";
import { PORTS, ports } from "../listings/ports.js";
import type { Item } from "../ownership/items.js";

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
export const tagKind: OpenStackKind<{ collection: Collection; at: string[] }> = {
  name: "neutron:tag",
  category: "other",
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

/** The tags of the cluster's Services on a balancer that it has borrowed. They would block its owner's teardown. */
export const balancerTagKind: OpenStackKind<{ balancer: string; tags: readonly string[] }> = {
  name: "octavia:tag",
  category: "other",
  role: "last",
  patienceMs: OCTAVIA_PATIENCE_MS,
  list: async (context) =>
    (await orNone(balancers(context)))
      .filter(({ ours, deleting, borrowedAs }) => !ours && !deleting && borrowedAs.length > 0)
      .map(({ id, name, borrowedAs: tags }) => ({
        id: `${id}:tags`,
        name,
        claims: tags.map((tag) => ({ by: "us", evidence: `tag ${tag}` })),
        data: { balancer: id, tags },
      })),
  async remove({ client }, { data }) {
    if (!data) return;
    // Octavia can only replace all the tags, so they are read just before.
    const at = [data.balancer];
    const now = read(z.object({ loadbalancer: BALANCERS.item }), await client.send("GET", BALANCERS, { at }));
    const tags = now.loadbalancer.tags.filter((tag) => !data.tags.includes(tag));
    await client.send("PUT", BALANCERS, { at, body: { loadbalancer: { tags } } });
  },
};
