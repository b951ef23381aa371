import type { Resource } from "../../../engine/model.js";
import { whereIn } from "../client/pages.js";
import { type Context, ref } from "../context.js";
import { groupBy, idsOfOurs } from "./fields.js";
import { networks, ROUTERS } from "./networks.js";
import { find, inProject } from "./neutron.js";
import { PORTS, ports } from "./ports.js";

export const routeOf = (
  router: string,
  { destination, nexthop }: { destination: string; nexthop: string },
): Pick<Resource, "id" | "name"> => ({
  id: `${router}:${destination}:${nexthop}`,
  name: `${destination} via ${nexthop}`,
});

/** Routes to the cluster's ports in the user's network. The cloud provider writes such, but so may the user. */
export async function strayRoutes(context: Context): Promise<Resource<never>[]> {
  const owned = idsOfOurs(await networks(context));
  const guests = (await ports(context)).filter((port) => port.ours && !owned.has(port.network_id));
  if (guests.length === 0 || context.owner.scope === "survey") return [];
  const portsAt = groupBy(guests, (port) => port.fixed_ips.map((ip) => ip.ip_address));
  const all = await find(context, ROUTERS, [inProject(context)]);
  const routers = all.filter(({ routes }) => routes.some(({ nexthop }) => portsAt(nexthop).length > 0));
  // Another network may have the same addresses.
  const links = await find(
    context,
    PORTS,
    whereIn(
      "device_id",
      routers.map(({ id }) => id),
    ),
  );
  const joined = new Set(links.map((port) => port.device_id + port.network_id));
  return routers.flatMap(({ id, routes }) =>
    routes.map((route) => {
      const reached = portsAt(route.nexthop).filter((port) => joined.has(id + port.network_id));
      const command = `openstack router remove route --route destination=${route.destination},gateway=${route.nexthop} ${id}`;
      const reason = `its next hop is a port of the cluster; to remove it: ${command}`;
      const to = reached.map((port) => ref("neutron:port", port.id));
      return { ...routeOf(id, route), claims: [], related: { reason, to } };
    }),
  );
}
