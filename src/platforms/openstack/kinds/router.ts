import type { OpenStackKind } from "../context.js";
import { ROUTERS } from "../inventory/networks.js";
import { routers } from "../inventory/routing.js";

/** Its gateway goes with it. */
export const router: OpenStackKind = {
  name: "neutron:router",
  list: async (context) => (await routers(context)).map(({ entry }) => entry),
  remove: ({ client }, { id }) => client.delete(ROUTERS, id),
};
