import * as z from "zod";
import { orNone } from "../../listing.js";
import { read } from "../client/http.js";
import type { OpenStackKind } from "../context.js";
import { BALANCERS, balancers, OCTAVIA_PATIENCE_MS } from "../inventory/balancers.js";

/** The tags of the cluster's Services on a balancer that it has borrowed. They would block its owner's teardown. */
export const balancerTag: OpenStackKind<{ balancer: string; tags: readonly string[] }> = {
  name: "octavia:tag",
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
