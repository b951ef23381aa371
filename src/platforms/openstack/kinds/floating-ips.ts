import * as z from "zod";
import type { Claim } from "../../../engine/model.js";
import { oneOf } from "../../shared/amounts.js";
import { read } from "../client/http.js";
import { type OpenStackKind, ref, refs } from "../context.js";
import { FLOATING_IPS, floatingIps } from "../listings/floating-ips.js";
import { tagByUrl } from "../listings/neutron.js";
import { interfacesFor } from "../listings/routing.js";
import { isContested } from "../ownership/items.js";

/** Its association is a kind of its own, so that keeping an address does not keep the network behind it. */
export const floatingIpKind: OpenStackKind = {
  name: "neutron:floating-ip",
  category: "network",
  mayUse: ["neutron:port", "neutron:network", "neutron:router-interface", "octavia:load-balancer"],
  list: async (context) =>
    (await floatingIps(context)).map(
      ({ entry, ours, port, deletedInPlace, floating_network_id, port_forwardings }) => ({
        ...entry,
        usage: oneOf(),
        uses: [
          ...refs("neutron:network", floating_network_id),
          ...(deletedInPlace ? refs("octavia:load-balancer", port?.balancer?.id) : []),
        ],
        // A forwarding goes with its port. Until then Neutron either refuses to delete the address, or drops it.
        usedBy: ours ? refs("neutron:port", ...port_forwardings.map((one) => one.internal_port_id)) : [],
      }),
    ),
  remove: ({ client }, { id }) => client.delete(FLOATING_IPS, id),
  addTag: tagByUrl(FLOATING_IPS),
};

type Address = Awaited<ReturnType<typeof floatingIps>>[number];

function claimsOf(address: Address): readonly Claim[] {
  const { id, port } = address;
  if (isContested(address)) return address.entry.claims.filter(({ by }) => by !== "us");
  if (port?.ours)
    return [{ by: "parent", parent: ref("neutron:port", port.id), evidence: `points at port ${port.id}` }];
  if (!port?.borrowed) return [];
  if (port.loans.length > 0) return port.loans.map(({ claim }) => claim);
  return [{ by: "parent", parent: ref("neutron:floating-ip", id), evidence: `of floating IP ${id}` }];
}

/** That a floating IP points at a port. The user's own address loses only this. */
export const floatingIpAssociationKind: OpenStackKind<{ address: string; port: string }> = {
  name: "neutron:floating-ip-association",
  category: "network",
  mayUse: ["neutron:floating-ip", "neutron:port", "neutron:router-interface"],
  async list(context) {
    const [all, interfacesOf] = await Promise.all([floatingIps(context), interfacesFor(context)]);
    return all
      .filter(({ port_id, port, ours, deletedInPlace }) => port_id && (port || ours) && !deletedInPlace)
      .map((address) => {
        const { id, port_id, port } = address;
        const claims = claimsOf(address);
        const released = port?.borrowed && claims.length > 0;
        return {
          id: `${id}:${port_id}`,
          name: address.floating_ip_address,
          claims,
          uses: [ref("neutron:floating-ip", id), ref("neutron:port", port_id), ...interfacesOf(port?.fixed_ips ?? [])],
          neededBy: released ? refs("nova:server", port.server?.id) : refs("neutron:port", port_id),
          data: { address: id, port: port_id },
        };
      });
  },
  async remove({ client }, { data }) {
    if (!data) return;
    const at = [data.address];
    const now = await client.send("GET", FLOATING_IPS, { at });
    const { floatingip } = read(z.object({ floatingip: FLOATING_IPS.item }), now);
    // Its owner may have moved it since it was listed.
    if (floatingip.port_id !== data.port) return;
    await client.send("PUT", FLOATING_IPS, { at, body: { floatingip: { port_id: null } } });
  },
};
