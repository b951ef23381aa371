import { BlockList, isIPv6 } from "node:net";
import * as z from "zod";
import { hasStatus, read } from "../client/http.js";
import { type OpenStackKind, ref } from "../context.js";
import { ROUTERS } from "../inventory/networks.js";
import { interfaces } from "../inventory/routing.js";
import { routeOf, strayRoutes } from "../inventory/stray-routes.js";
import { unlessFailed } from "../inventory/unseen.js";

const familyOf = (address: string) => (isIPv6(address) ? "ipv6" : "ipv4");

function within(cidr: string): (address: string) => boolean {
  const [first = "", bits] = cidr.split("/");
  const range = new BlockList();
  range.addSubnet(first, Number(bits), familyOf(first));
  return (address) => range.check(address, familyOf(address));
}

/** A static route pins the interface that leads to its next hop, and cannot exist without it. */
export const route: OpenStackKind<{ router: string; destination: string; nexthop: string }> = {
  name: "neutron:route",
  mayUse: ["neutron:router-interface"],
  async list(context) {
    const all = await interfaces(context);
    const stray = await unlessFailed(
      context,
      "Routes to the cluster's ports may be left unnamed",
      strayRoutes(context),
    );
    const pinning = all.flatMap(({ id, port, router, subnet }) => {
      if (!subnet || !router?.routes.length) return [];
      const parent = ref("neutron:router-interface", id);
      const isBehind = within(subnet.cidr);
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
