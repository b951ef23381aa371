import { isIP } from "node:net";
import { perDiscovery } from "../../../engine/discovery.js";
import { unless } from "../../../engine/errors.js";
import { attributesAt, type Element, select, textAt } from "../../shared/xml.js";
import type { Virsh } from "../client/virsh.js";
import type { Context } from "../context.js";

export interface Network {
  /** Its name. */
  readonly id: string;
  readonly uuid: string;
  /** Whether this is the network as it runs, or as it will start next time. */
  readonly version: "live" | "config";
  /** The bridge that it makes. */
  readonly bridge?: string;
  /** The host's devices that it leads to, which something else has made. */
  readonly uplinks: readonly string[];
  /** The host's own address in each of its subnets. */
  readonly addresses: readonly { readonly ip: string; readonly prefix: number }[];
  readonly domain?: string;
  /** The name servers that it asks: about one domain, or about everything. */
  readonly forwarders: readonly { readonly ip: string; readonly domain?: string }[];
  /** How many interfaces are plugged into it. */
  readonly connections: number;
  readonly dnsHosts: readonly { readonly ip: string; readonly names: readonly string[] }[];
  /** `range` counts the network's `<ip>` elements. */
  readonly dhcpHosts: readonly { readonly ip: string; readonly name?: string; readonly mac?: string; range: number }[];
}

function addressOf({ attributes: { address: ip = "", prefix, netmask } }: Element): Network["addresses"] {
  const bits = netmask?.split(".").reduce((sum, byte) => sum + Number(byte).toString(2).replaceAll("0", "").length, 0);
  return isIP(ip) ? [{ ip, prefix: Number(prefix ?? bits ?? (isIP(ip) === 4 ? 24 : 64)) }] : [];
}

function forwardersOf(xml: Element): Network["forwarders"] {
  const options = select(xml, "dnsmasq:options/dnsmasq:option").map(({ attributes: { value = "" } }) => {
    const [, domain, addr] = /^server=(?:\/([^/]+)\/)?([^/]+)$/.exec(value) ?? [];
    return { domain, addr };
  });
  return [...select(xml, "dns/forwarder").map(({ attributes }) => attributes), ...options].flatMap(
    ({ addr, domain }) => (addr ? { ip: addr, domain } : []),
  );
}

async function describe(virsh: Virsh, uuid: string, version: Network["version"]): Promise<Network> {
  const options = { network: uuid, ...(version === "config" && { inactive: true as const }) };
  const xml = await virsh.xml("net-dumpxml", options, "network");
  const { mode, dev } = attributesAt(xml, "forward");
  const bridge = attributesAt(xml, "bridge").name;
  const devices = select(xml, "forward/interface").map(({ attributes }) => attributes.dev);
  return {
    id: textAt(xml, "name"),
    uuid,
    version,
    bridge: mode === "bridge" ? undefined : bridge,
    uplinks: [mode === "bridge" ? bridge : undefined, dev, ...devices].filter((name) => name !== undefined),
    addresses: select(xml, "ip").flatMap(addressOf),
    domain: attributesAt(xml, "domain").name,
    forwarders: forwardersOf(xml),
    connections: Number(xml.attributes.connections ?? 0),
    dnsHosts: select(xml, "dns/host").flatMap((host) => {
      const { ip = "" } = host.attributes;
      return isIP(ip) ? { ip, names: select(host, "hostname").map(({ text }) => text) } : [];
    }),
    dhcpHosts: select(xml, "ip").flatMap((address, range) =>
      select(address, "dhcp/host").flatMap(({ attributes: { ip = "", name, mac } }) =>
        isIP(ip) ? { ip, name, mac: mac?.toLowerCase(), range } : [],
      ),
    ),
  };
}

export const listNetworks = perDiscovery(async ({ virsh }: Context): Promise<Network[]> => {
  const uuids = await virsh.uuids("net-list", { all: true });
  const networks = await Promise.all(uuids.map((uuid) => unless("gone", describe(virsh, uuid, "live"))));
  return networks.filter((network) => network !== undefined);
});

/** A listed network as it runs and as it is saved, which may differ: the machine API changes only the first. */
export async function versionsOf(virsh: Virsh, network: Network): Promise<Network[]> {
  const saved = await unless("gone", describe(virsh, network.uuid, "config"));
  return saved ? [network, saved] : [network];
}

/** The names of the guests that are plugged in, whichever of libvirt's drivers runs them. */
export async function portOwners(virsh: Virsh, { uuid: network }: Network): Promise<string[]> {
  const ports = (await unless("gone", virsh.uuids("net-port-list", { network }))) ?? [];
  const read = (port: string): Promise<Element | undefined> =>
    unless("gone", virsh.xml("net-port-dumpxml", { network, port }, "networkport", "owner"));
  return (await Promise.all(ports.map(read))).flatMap((port) => (port ? textAt(port, "owner/name") : []));
}
