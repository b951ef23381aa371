import { groupBy } from "../../../engine/lists.js";
import { oneOf } from "../../shared/amounts.js";
import { ifListed, orNone } from "../../shared/listing.js";
import { type Context, type OpenStackKind, refs } from "../context.js";
import { BALANCERS, type Balancer, balancers, OCTAVIA_PATIENCE_MS, pollOctavia } from "../listings/balancers.js";
import { byId, idsOfOurs } from "../listings/fields.js";
import { pools } from "../listings/listeners.js";
import { foreignMembers, ownMembers, type Pool } from "../listings/members.js";
import { unlessFailed } from "../listings/optional.js";
import { ports } from "../listings/ports.js";
import { interfacesFor } from "../listings/routing.js";
import { isUnmarked } from "../ownership/items.js";

const poolsOf = (all: readonly Balancer[]): Pool[] =>
  all.flatMap((balancer) => (balancer.deleting ? [] : balancer.pools.map((id) => ({ id, balancer }))));

/** Which of the cluster's machines are behind the unmarked balancers in their networks. */
async function inFrontOfCluster(context: Context, all: readonly Balancer[]) {
  const own = (await orNone(ports(context))).filter((port) => port.ours || port.server?.ours);
  const near = new Set(own.map((port) => port.network_id));
  const doomed = idsOfOurs(await orNone(pools(context)));
  const suspects = poolsOf(all.filter((one) => isUnmarked(one) && near.has(one.vip_network_id)));
  const staying = suspects.filter(({ id }) => !doomed.has(id));
  const loss = "Load balancers in front of the cluster may be left unnamed";
  return unlessFailed(context, loss, ownMembers(context, staying));
}

/** Its listeners, pools and members go with it, and so does its port unless it was given one. */
export const loadBalancerKind: OpenStackKind = {
  name: "octavia:load-balancer",
  category: "network",
  mayUse: ["neutron:port", "neutron:subnet", "neutron:network", "neutron:router-interface", "neutron:floating-ip"],
  patienceMs: OCTAVIA_PATIENCE_MS,
  async list(context) {
    const [all, allPorts, interfacesOf] = await Promise.all([
      balancers(context),
      ifListed(ports(context)),
      ifListed(interfacesFor(context)),
    ]);
    const asked = context.ownership.scope === "survey" ? [] : all;
    const [served, fronted] = await Promise.all([
      foreignMembers(context, poolsOf(asked.filter(({ ours }) => ours))),
      inFrontOfCluster(context, asked),
    ]);
    const usersOf = groupBy(served, ({ pool }) => pool.balancer.id);
    const targetsOf = groupBy(fronted, ({ pool }) => pool.balancer.id);
    const portOf = byId(allPorts);
    return all.map(({ id, entry, ours, vip_port_id, vip_subnet_id, vip_network_id }) => {
      const port = refs("neutron:port", vip_port_id);
      const taken = ours && (!allPorts || portOf.get(vip_port_id)?.balancer);
      const to = targetsOf(id).map(({ target }) => target);
      const reason = `it has the cluster's machines as members; remove those, or if it served nothing else, its floating IP and itself: openstack loadbalancer delete --cascade ${id}`;
      return {
        ...entry,
        usage: oneOf(),
        related: to.length > 0 ? { reason, to } : entry.related,
        takes: taken ? port : [],
        neededBy: usersOf(id).map(({ user }) => user),
        uses: [
          ...(taken ? [] : port),
          ...refs("neutron:subnet", vip_subnet_id),
          ...refs("neutron:network", vip_network_id),
          ...(interfacesOf?.([{ subnet_id: vip_subnet_id }]) ?? []),
        ],
      };
    });
  },
  remove: ({ client }, { id }) => client.delete(BALANCERS, id, { cascade: "true" }),
  poll: pollOctavia(BALANCERS),
};
