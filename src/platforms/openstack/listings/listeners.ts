/**
 * What is inside load balancers. The cloud provider lets a Service add listeners to any balancer of the project, so
 * one of the cluster's may hold a stranger's, and a stranger's may hold the cluster's.
 */
import * as z from "zod";
import { perDiscovery } from "../../../engine/discovery.js";
import { orNone } from "../../shared/listing.js";
import { type Context, ref } from "../context.js";
import { isContested, pairsOf, partOf } from "../ownership/items.js";
import { type Balancer, balancers, idList, live, octavia, serviceMarks } from "./balancers.js";
import { byId, idsOfOurs } from "./fields.js";
import { unlessRefused } from "./optional.js";

export const LISTENERS = octavia("listeners", z.object({ loadbalancers: idList }));
export const POOLS = octavia("pools", z.object({ loadbalancers: idList, listeners: idList }));

/** The cloud provider puts this before the name that it would give the Service's own balancer. */
const PREFIX = /^(?:listener|pool)_\d+_/;

/** The parts of these balancers. With no balancer it makes no request. */
async function partsOf<Raw extends z.output<typeof LISTENERS.item>>(
  context: Context,
  listing: Omit<typeof LISTENERS, "item"> & { readonly item: z.ZodType<Raw> },
  homes: readonly Balancer[],
) {
  const balancerOf = byId(homes.filter(({ local, entry }) => local && !entry.state));
  return (balancerOf.size > 0 ? await live(context, listing) : []).flatMap((raw) => {
    const balancer = balancerOf.get(raw.loadbalancers[0] ?? "");
    if (!balancer) return [];
    const { name, tags } = raw;
    const tagged = serviceMarks(tags);
    const named = serviceMarks([name.replace(PREFIX, "")]).map((mark) => ({ ...mark, evidence: `name ${name}` }));
    const labels = tagged.length > 0 ? tagged : named;
    const item = context.ownership.describe({ ...raw, project: raw.project_id, tags: pairsOf(tags), labels });
    const clusters = labels.map(({ tag, cluster }) => (tag === balancer.nameless ? balancer.maker : cluster));
    return [{ ...raw, ...item, balancer, clusters }];
  });
}

export const listeners = perDiscovery(async (context: Context) => {
  const homes = (await orNone(balancers(context))).filter((one) => one.listeners.length > 0);
  const listing = partsOf(context, LISTENERS, homes);
  // The cluster's tag on a borrowed balancer says that there are some to delete.
  const needed = homes.some(({ ours, borrowedAs }) => !ours && borrowedAs.length > 0);
  const loss = "A stranger's listener on a load balancer of the cluster would go unseen";
  return (await (needed ? listing : unlessRefused(context, loss, listing))).map((listener) => {
    const { balancer, clusters, name, tags, ours } = listener;
    if (!balancer.ours) return { ...listener, stranger: false };
    // On a Service's balancer the cloud provider takes an untagged listener for its own, but would not name it so.
    const usersOwn = balancer.ofService && clusters.length === 0 && (tags.length > 0 || !/^(listener|$)/.test(name));
    const anothers = clusters.some(
      (cluster) => cluster !== balancer.maker && !context.ownership.ids.includes(cluster ?? ""),
    );
    return { ...listener, stranger: isContested(listener) || anothers || (usersOwn && !ours) };
  });
});

/** Those of the balancers that the cluster has borrowed. In its own they go by cascade. */
export const pools = perDiscovery(async (context: Context) => {
  const own = (await orNone(listeners(context))).filter(({ ours }) => ours);
  const [ownListeners, used] = [idsOfOurs(own), new Set(own.map(({ balancer }) => balancer.id))];
  const borrowed = (await orNone(balancers(context))).filter(
    (one) => !one.ours && one.pools.length > 0 && (one.borrowedAs.length > 0 || used.has(one.id)),
  );
  return (await partsOf(context, POOLS, borrowed)).map((pool) => {
    const [listener] = pool.listeners;
    if (!listener || pool.ours || !PREFIX.test(pool.name) || !pool.listeners.every((id) => ownListeners.has(id))) {
      return pool;
    }
    // One that the cloud provider makes again is named after the balancer, whoever's that is.
    const unnamed = { ...pool, entry: { ...pool.entry, claims: [] } };
    return partOf(unnamed, ref("octavia:listener", listener), `a Kubernetes Service's, behind listener ${listener}`);
  });
});
