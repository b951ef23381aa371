/** The networks, subnets, routers and groups that the cluster has marked, which lead to its ports. */
import * as z from "zod";
import { perDiscovery } from "../../../engine/discovery.js";
import { distinct, type Listing, whereIn } from "../client/pages.js";
import { type Context, ref } from "../context.js";
import { partOf } from "../ownership/items.js";
import { id, idsOfOurs, many, text } from "./fields.js";
import { COMMON_FIELDS, type Common, collection, find, inProject, related, tagged } from "./neutron.js";

export const NETWORKS = collection("networks", z.object({}));
export const SUBNETS = collection("subnets", z.object({ network_id: id, cidr: text }));
const route = z.object({ destination: z.string(), nexthop: z.string() });
export const ROUTERS = { ...collection("routers", z.object({ routes: many(route) })), optional: true };

/** Asked for by field, since the rules are most of the cost. */
export const SECURITY_GROUPS = { ...collection("security-groups", z.object({})), query: { fields: COMMON_FIELDS } };

/** What Cluster API calls the network and the router that it makes for the installer, before the infraID. */
const GENERATED = "k8s-clusterapi-cluster-openshift-cluster-api-guests-";

/** It tags them in a second request, which a failed install may never have sent. */
function findOwn<Raw extends Common>(context: Context, listing: Listing<Raw>, loans?: readonly string[]) {
  const { scope, ids } = context.ownership;
  const named = scope === "cluster" ? ids.map((id) => ({ ...inProject(context), name: GENERATED + id })) : [];
  return find(context, listing, [...tagged(context, loans), ...named], ({ name }) => ({
    generatedFor: name.startsWith(GENERATED) ? name.slice(GENERATED.length) : undefined,
  }));
}

export const networks = perDiscovery((context: Context) => {
  const loans = context.ownership.ids.map((id) => `${id}-primaryClusterNetwork`);
  return findOwn(context, NETWORKS, loans);
});

export const subnets = perDiscovery(async (context: Context) => {
  const [marked, all] = await Promise.all([find(context, SUBNETS, tagged(context)), networks(context)]);
  const owned = idsOfOurs(all);
  const inside = await find(context, SUBNETS, related(context, whereIn("network_id", owned)));
  return distinct([...marked, ...inside]).map((subnet) => {
    const { network_id: network } = subnet;
    return owned.has(network) ? partOf(subnet, ref("neutron:network", network), `subnet of ${network}`) : subnet;
  });
});

export const markedRouters = perDiscovery((context: Context) => findOwn(context, ROUTERS));

const OF_CONTROLLER =
  /^Security (?:Group for .*Service LoadBalancer in|group created for Ingress \S+ from) cluster (\S+)$/;

/** All of the project's, since the cloud provider marks its groups only in their descriptions. */
export const projectGroups = perDiscovery((context: Context) =>
  find(context, SECURITY_GROUPS, [inProject(context)], ({ description }) => {
    const cluster = OF_CONTROLLER.exec(description)?.[1];
    return { labels: [{ cluster, evidence: `description "${description}"` }], bootstrap: { suffix: /^bootstrap$/ } };
  }),
);

/** Whether the cloud provider made this group for a Service, of whatever cluster. */
export function isServiceGroup({ name }: { readonly name: string }): boolean {
  return /^lb-sg-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}(-|$)/.test(name);
}
