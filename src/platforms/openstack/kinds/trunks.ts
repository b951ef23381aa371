import * as z from "zod";
import { type OpenStackKind, ref, refs } from "../context.js";
import { byId, id, many } from "../listings/fields.js";
import { collection, find, inProject } from "../listings/neutron.js";
import { OF_BOOTSTRAP, ports } from "../listings/ports.js";
import { partOf } from "../ownership/items.js";

const TRUNKS = {
  ...collection("trunks", z.object({ port_id: id, sub_ports: many(z.object({ port_id: id })) })),
  optional: true,
};

/** A trunk goes after the server on its parent port, and before all of its ports. */
export const trunkKind: OpenStackKind = {
  name: "neutron:trunk",
  category: "network",
  mayUse: ["neutron:port"],
  async list(context) {
    const portOf = byId(await ports(context));
    return (await find(context, TRUNKS, [inProject(context)], () => OF_BOOTSTRAP)).map((trunk) => {
      const { port_id, sub_ports } = trunk;
      const parent = portOf.get(port_id);
      const { entry } = parent?.ours ? partOf(trunk, ref("neutron:port", port_id), `trunk of ${port_id}`) : trunk;
      return {
        ...entry,
        uses: refs("neutron:port", port_id, ...sub_ports.map((one) => one.port_id)),
        usedBy: refs("nova:server", parent?.server?.id),
      };
    });
  },
  remove: ({ client }, { id }) => client.delete(TRUNKS, id),
};
