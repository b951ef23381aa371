import type { Claim } from "../../../engine/model.js";
import { type Context, type OpenStackKind, ref, refs } from "../context.js";
import { ROUTERS } from "../listings/networks.js";
import { interfaces, routers } from "../listings/routing.js";

/** Its gateway goes with it. */
export const routerKind: OpenStackKind = {
  name: "neutron:router",
  category: "network",
  list: async (context) => (await routers(context)).map(({ entry }) => entry),
  remove: ({ client }, { id }) => client.delete(ROUTERS, id),
};

type Interface = Awaited<ReturnType<typeof interfaces>>[number];

/** It is the cluster's if either end is, unless another cluster has marked the other end. */
function claimsOf({ port, router, subnet }: Interface, { ownership }: Context): Claim[] {
  const parent = subnet?.ours ? ref("neutron:subnet", subnet.id) : router?.ours && ref("neutron:router", router.id);
  const own = [...port.entry.claims];
  if (!parent || !port.local) return own;
  const far = ownership.scope === "survey" ? [] : [router, subnet].filter((end) => !end?.ours);
  const rivals = far.flatMap((end) => end?.entry.claims ?? []);
  return [...own, ...rivals, { by: "parent", parent, evidence: `interface of ${parent.id}` }];
}

/** Neutron deletes neither a router nor a subnet while this joins them. */
export const routerInterfaceKind: OpenStackKind<{ router: string; subnet_id: string }> = {
  name: "neutron:router-interface",
  category: "network",
  mayUse: ["neutron:router", "neutron:subnet"],
  list: async (context) =>
    (await interfaces(context)).map((one) => {
      const { id, port, subnet, subnet_id } = one;
      return {
        id,
        name: `${one.router?.name || port.device_id} to ${subnet?.name || subnet_id}`,
        tags: port.entry.tags,
        hasTag: port.entry.hasTag,
        claims: claimsOf(one, context),
        uses: [ref("neutron:router", port.device_id), ref("neutron:subnet", subnet_id)],
        neededBy: refs("neutron:subnet", subnet?.ours ? subnet_id : undefined),
        data: { router: port.device_id, subnet_id },
      };
    }),
  async remove({ client }, { data }) {
    if (!data) return;
    const { router, subnet_id } = data;
    await client.send("PUT", ROUTERS, { at: [router, "remove_router_interface"], body: { subnet_id } });
  },
};
