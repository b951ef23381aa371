import { unless } from "../../../engine/errors.js";
import { DOMAIN, type LibvirtKind, NETWORK, refsTo } from "../context.js";
import { claimsOfBareName } from "../evidence.js";
import { listDomains } from "../listings/domains.js";
import { listNetworks } from "../listings/networks.js";

/** libvirt stops a network under the guests that are on it. A guest may name the network, or only its bridge. */
export const networks: LibvirtKind<string> = {
  name: NETWORK,
  async list(context) {
    const [all, domains] = await Promise.all([listNetworks(context), listDomains(context)]);
    return Promise.all(
      all.map(async ({ id, uuid, bridge, borrowsBridge }) => {
        const isOwnBridge = (name?: string): boolean => !borrowsBridge && name !== undefined && name === bridge;
        const guests = domains.filter((domain) => domain.networks.includes(id) || domain.bridges.some(isOwnBridge));
        const borrowers = all.filter((other) => other.borrowsBridge && isOwnBridge(other.bridge));
        const usedBy = [...refsTo(DOMAIN, guests), ...refsTo(NETWORK, borrowers)];
        return { id, name: id, claims: await claimsOfBareName(context, id), usedBy, data: uuid };
      }),
    );
  },
  async remove({ virsh }, { data }) {
    await unless("gone", virsh.write("net-destroy", { network: data }));
    await virsh.write("net-undefine", { network: data });
  },
};
