import { perDiscovery } from "../../../engine/discovery.js";
import { unless } from "../../../engine/errors.js";
import type { Context } from "../context.js";
import type { Virsh } from "../virsh.js";
import { attributesAt, type Element, parseXml, select, textAt } from "../xml.js";

export interface Network {
  /** Its name. */
  readonly id: string;
  readonly uuid: string;
  readonly bridge?: string;
  /** Whether it only leads to a bridge that something else has made. */
  readonly borrowsBridge: boolean;
  readonly dnsHosts: readonly { readonly ip: string; readonly names: readonly string[] }[];
  /** `range` counts the network's `<ip>` elements. */
  readonly dhcpHosts: readonly { readonly ip: string; readonly name?: string; readonly mac?: string; range: number }[];
}

/** The network as it runs, or with `inactive` as it will start next time. */
export async function describeNetwork(virsh: Virsh, uuid: string, flags: { inactive?: true } = {}): Promise<Network> {
  const xml = parseXml(await virsh.read("net-dumpxml", { network: uuid, ...flags }));
  const namesOf = (host: Element): string[] => select(host, "hostname").map(({ text }) => text);
  return {
    id: textAt(xml, "network/name"),
    uuid,
    bridge: attributesAt(xml, "network/bridge").name,
    borrowsBridge: attributesAt(xml, "network/forward").mode === "bridge",
    dnsHosts: select(xml, "network/dns/host").map((host) => ({ ip: host.attributes.ip ?? "", names: namesOf(host) })),
    dhcpHosts: select(xml, "network/ip").flatMap((address, range) =>
      select(address, "dhcp/host").flatMap(({ attributes: { ip, name, mac } }) =>
        ip ? { ip, name, mac: mac?.toLowerCase(), range } : [],
      ),
    ),
  };
}

export const listNetworks = perDiscovery(async ({ virsh }: Context): Promise<Network[]> => {
  const uuids = await virsh.uuids("net-list", "all");
  const networks = await Promise.all(uuids.map((uuid) => unless("gone", describeNetwork(virsh, uuid))));
  return networks.filter((network) => network !== undefined);
});
