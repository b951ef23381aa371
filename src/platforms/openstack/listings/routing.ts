/** The routers that touch the cluster's networks, and their interfaces. */

import { perDiscovery } from "../../../engine/discovery.js";
import { groupBy } from "../../../engine/lists.js";
import type { Ref } from "../../../engine/model.js";
import { whereIn } from "../client/pages.js";
import { type Context, ref } from "../context.js";
import { byId } from "./fields.js";
import { markedRouters, ROUTERS, SUBNETS, subnets } from "./networks.js";
import { find, related } from "./neutron.js";
import { interfacePorts } from "./ports.js";

export const routers = perDiscovery(async (context: Context) => {
  const marked = byId(await markedRouters(context));
  const others = (await interfacePorts(context)).map((port) => port.device_id).filter((id) => !marked.has(id));
  return [...marked.values(), ...(await find(context, ROUTERS, related(context, whereIn("id", others))))];
});

/** One for each router and subnet, as one port may serve several subnets, of which not all are the cluster's. */
export const interfaces = perDiscovery(async (context: Context) => {
  const [all, known, routerOf] = await Promise.all([
    interfacePorts(context),
    subnets(context).then(byId),
    routers(context).then(byId),
  ]);
  const unknown = all.flatMap((port) => port.fixed_ips.map((ip) => ip.subnet_id)).filter((id) => !known.has(id));
  const further = await find(context, SUBNETS, related(context, whereIn("id", unknown)));
  const subnetOf = byId([...known.values(), ...further]);
  return all.flatMap((port) =>
    port.fixed_ips.map(({ subnet_id }) => ({
      id: `${port.device_id}:${subnet_id}`,
      port,
      subnet_id,
      router: routerOf.get(port.device_id),
      subnet: subnetOf.get(subnet_id),
    })),
  );
});

/** Gives the interfaces through which these addresses are reached. */
export async function interfacesFor(context: Context): Promise<(ips: readonly { subnet_id: string }[]) => Ref[]> {
  const onSubnet = groupBy(await interfaces(context), (one) => one.subnet_id);
  return (ips) =>
    [...new Set(ips.map((ip) => ip.subnet_id))].flatMap(onSubnet).map((one) => ref("neutron:router-interface", one.id));
}
