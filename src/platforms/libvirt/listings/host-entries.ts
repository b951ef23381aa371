/** The DNS and DHCP host entries of networks. */

import { perDiscovery } from "../../../engine/discovery.js";
import { groupBy } from "../../../engine/lists.js";
import type { Ref } from "../../../engine/model.js";
import { clusterOfMachine } from "../../shared/machine-names.js";
import { within } from "../../shared/subnets.js";
import { type Context, DOMAIN, refsTo } from "../context.js";
import { isOwnName } from "../ownership/index.js";
import { machinesOf } from "../ownership/machines.js";
import { holdersByMac } from "./domains.js";
import { listNetworks, type Network, versionsOf } from "./networks.js";

export interface HostEntry {
  readonly network: string;
  readonly ip: string;
  readonly range?: number;
  /** Of a reservation, whose address may have passed to another machine since it was listed. */
  readonly name?: string;
  /** Where it is. In the other version of the network, the address may be somebody else's. */
  readonly versions: readonly Network["version"][];
}

/** An entry in one version of a network. */
export type Placed<Entry> = Entry & { readonly ip: string; readonly range?: number; readonly network: Network };

export const idOf = ({ network, ip }: Placed<object>): string => `${network.id}/${ip}`;

/** Joins the entries for one address of one network, in both its versions. */
export function byAddress<Entry>(
  entries: readonly Placed<Entry>[],
): { id: string; same: readonly Placed<Entry>[]; data: HostEntry }[] {
  const withId = groupBy(entries, idOf);
  return [...new Map(entries.map((entry) => [idOf(entry), entry]))].map(([id, { network, ip, range }]) => {
    const same = withId(id);
    const versions = [...new Set(same.map((entry) => entry.network.version))];
    return { id, same, data: { network: network.uuid, ip, range, versions } };
  });
}

export function dnsEntriesOf(
  versions: readonly Network[],
): { id: string; names: string[]; several: boolean; data: HostEntry }[] {
  const entries = versions.flatMap((network) => network.dnsHosts.map((host) => ({ ...host, network })));
  return byAddress(entries).map(({ id, same, data }) => {
    const names = [...new Set(same.flatMap((entry) => entry.names))];
    return { id, names, several: same.length > data.versions.length, data };
  });
}

type Reservation = Placed<Network["dhcpHosts"][number]> & {
  /** Whether the machine API or the installer made it for a machine of the cluster. */
  readonly ours: boolean;
  /** The cluster's machines that have its MAC address. */
  readonly machines: readonly Ref[];
};

/** What a destroy needs to find the cluster's entries in the networks that outlive it. Its own go with its network. */
export const findEntries = perDiscovery(async (context: Context) => {
  const { cluster, virsh } = context;
  const [networks, machines] =
    cluster === undefined ? [[], []] : await Promise.all([listNetworks(context), machinesOf(context)]);
  const own = networks.find(({ id }) => isOwnName(context, id));
  const foreign = networks.filter((network) => network !== own);
  const others = (await Promise.all(foreign.map((network) => versionsOf(virsh, network)))).flat();
  const ownMachines = new Set(machines.filter((one) => one.cluster === cluster).map(({ domain }) => domain.id));
  const holdersOf = holdersByMac(machines.map(({ domain }) => domain));

  function isMachine(hostname = ""): boolean {
    const [name = ""] = hostname.split(".", 1);
    return ownMachines.has(name) || clusterOfMachine(name) === cluster;
  }
  const reservationsOf = (network: Network): Reservation[] =>
    network.dhcpHosts.map((host) => {
      const holders = holdersOf(host.mac);
      const ours = holders.every(({ id }) => ownMachines.has(id));
      return { ...host, network, ours: ours && isMachine(host.name), machines: ours ? refsTo(DOMAIN, holders) : [] };
    });
  const [inOwn, inOthers] = [within(own?.addresses ?? []), within(foreign.flatMap(({ addresses }) => addresses))];
  return {
    own,
    others,
    isMachine,
    /** Clusters often have the same subnet, one at a time. */
    isOwnAddress: (ip: string): boolean => inOwn(ip) && !inOthers(ip),
    ownReservations: own ? reservationsOf(own) : [],
    reservations: others.flatMap(reservationsOf),
  };
});
