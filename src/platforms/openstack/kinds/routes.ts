import * as z from "zod";
import { groupBy, pluck } from "../../../engine/lists.js";
import type { Resource } from "../../../engine/model.js";
import { within } from "../../shared/subnets.js";
import { hasStatus, read } from "../client/http.js";
import { whereIn } from "../client/pages.js";
import { type Context, type OpenStackKind, ref } from "../context.js";
import { idsOfOurs } from "../listings/fields.js";
import { networks, ROUTERS } from "../listings/networks.js";
import { find, inProject } from "../listings/neutron.js";
import { unlessFailed } from "../listings/optional.js";
import { PORTS, ports } from "../listings/ports.js";
import { interfaces } from "../listings/routing.js";

const routeOf = (
  router: string,
  { destination, nexthop }: { destination: string; nexthop: string },
): Pick<Resource, "id" | "name"> => ({
  id: `${router}:${destination}:${nexthop}`,
  name: `${destination} via ${nexthop}`,
});

/** Routes to the cluster's ports in the user's network. The cloud provider writes such, but so may the user. */
async function strayRoutes(context: Context): Promise<Resource<never>[]> {
  const owned = idsOfOurs(await networks(context));
  const guests = (await ports(context)).filter((port) => port.ours && !owned.has(port.network_id));
  if (guests.length === 0 || context.ownership.scope === "survey") return [];
  const portsAt = groupBy(guests, (port) => port.fixed_ips.map((ip) => ip.ip_address));
  const all = await find(context, ROUTERS, [inProject(context)]);
  const routers = all.filter(({ routes }) => routes.some(({ nexthop }) => portsAt(nexthop).length > 0));
  // Another network may have the same addresses.
  const links = await find(context, PORTS, whereIn("device_id", pluck(routers, "id")));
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

/** A static route pins the interface that leads to its next hop, and cannot exist without it. */
export const routeKind: OpenStackKind<{ router: string; destination: string; nexthop: string }> = {
  name: "neutron:route",
  category: "network",
  mayUse: ["neutron:router-interface"],
  async list(context) {
    const all = await interfaces(context);
    const loss = "Routes to the cluster's ports may be left unnamed";
    const stray = await unlessFailed(context, loss, strayRoutes(context));
    const pinning = all.flatMap(({ id, port, router, subnet }) => {
      if (!subnet || !router?.routes.length) return [];
      const parent = ref("neutron:router-interface", id);
      const [ip = "", bits] = subnet.cidr.split("/");
      const isBehind = within([{ ip, prefix: Number(bits) }]);
      return router.routes
        .filter(({ nexthop }) => isBehind(nexthop))
        .map((one) => ({
          ...routeOf(port.device_id, one),
          claims: [{ by: "parent", parent, evidence: `its next hop is behind interface ${id}` } as const],
          uses: [parent],
          data: { router: port.device_id, ...one },
        }));
    });
    // Of two with one ID the later counts.
    return [...stray, ...pinning];
  },
  async remove({ client }, { data }) {
    if (!data) return;
    const { router: id, destination, nexthop } = data;
    try {
      const body = { router: { routes: [{ destination, nexthop }] } };
      await client.send("PUT", ROUTERS, { at: [id, "remove_extraroutes"], body });
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
      // Without the extension `extraroute-atomic` only the whole list can be written.
      const schema = z.object({ router: ROUTERS.item.and(z.object({ revision_number: z.number() })) });
      const { router } = read(schema, await client.send("GET", ROUTERS, { at: [id] }));
      const routes = router.routes.filter((one) => one.destination !== destination || one.nexthop !== nexthop);
      const headers = { "if-match": `revision_number=${router.revision_number}` };
      await client.send("PUT", ROUTERS, { at: [id], headers, body: { router: { routes } } });
    }
  },
};
