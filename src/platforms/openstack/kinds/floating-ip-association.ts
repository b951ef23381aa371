import * as z from "zod";
import type { Claim } from "../../../engine/model.js";
import { read } from "../client/http.js";
import { type OpenStackKind, ref, refs } from "../context.js";
import { FLOATING_IPS, floatingIps } from "../inventory/addresses.js";
import { interfacesFor } from "../inventory/routing.js";
import { isContested } from "../owner.js";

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
export const floatingIpAssociation: OpenStackKind<{ address: string; port: string }> = {
  name: "neutron:floating-ip-association",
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
    const { floatingip } = read(
      z.object({ floatingip: FLOATING_IPS.item }),
      await client.send("GET", FLOATING_IPS, { at }),
    );
    // Its owner may have moved it since it was listed.
    if (floatingip.port_id !== data.port) return;
    await client.send("PUT", FLOATING_IPS, { at, body: { floatingip: { port_id: null } } });
  },
};
