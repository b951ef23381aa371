import * as z from "zod";
import { perDiscovery } from "../../../engine/discovery.js";
import { type Context, ref } from "../context.js";
import { isOursByParent, partOf } from "../ownership/items.js";
import { serviceLabel } from "./balancers.js";
import { byId, many, text } from "./fields.js";
import { collection, find, inProject } from "./neutron.js";
import { ports } from "./ports.js";

export const FLOATING_IPS = {
  ...collection(
    "floatingips",
    z.object({
      floating_ip_address: text,
      floating_network_id: text,
      port_id: text,
      port_forwardings: many(z.object({ internal_port_id: text })),
    }),
  ),
  optional: true,
};

/** All of the project's, since the cloud provider marks its addresses only in their descriptions. */
export const floatingIps = perDiscovery(async (context: Context) => {
  const portOf = byId(await ports(context));
  const all = await find(context, FLOATING_IPS, [inProject(context)], ({ floating_ip_address, description }) => ({
    name: floating_ip_address,
    labels: [serviceLabel(description) ?? []].flat(),
    bootstrap: { suffix: /^bootstrap-fip$/, text: description },
  }));
  return all.map((listed) => {
    const port = portOf.get(listed.port_id);
    const balancer = port?.balancer?.ours && serviceLabel(listed.description) ? port.balancer.id : undefined;
    const evidence = `a Kubernetes Service's, on load balancer ${balancer}`;
    const address = balancer ? partOf(listed, ref("octavia:load-balancer", balancer), evidence) : listed;
    // An address that is known only by where it points is deleted while it still points there.
    return { ...address, port, deletedInPlace: isOursByParent(address) };
  });
});
