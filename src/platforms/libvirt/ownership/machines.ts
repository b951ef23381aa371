/** A MachineSet may have any name, and so may its machines. They are known by how the machine API makes them. */

import { perDiscovery } from "../../../engine/discovery.js";
import { groupBy } from "../../../engine/lists.js";
import { listEach } from "../../shared/listing.js";
import { clusterOfMachine, hasGeneratedEnd } from "../../shared/machine-names.js";
import type { Context } from "../context.js";
import { type Domain, listDomains } from "../listings/domains.js";
import { listImages } from "../listings/images.js";
import { listNetworks } from "../listings/networks.js";
import { listVolumes, type Volume } from "../listings/storage.js";
import { DEFAULT, fitsAnother, isHomeOf, mayBeOfSet } from "./index.js";
import { clusterOfVolume, machineOfVolume } from "./names.js";

export interface CustomMachine {
  readonly cluster: string;
  /** It has the machine's name. The domain may be gone, or not yet made. */
  readonly disk: Volume;
  readonly evidence: string;
}

/**
 * By name. The machine API puts a disk of the machine's name on the base image, and the domain on the network. A person
 * can do that too, so it must also have a generated end to its name, or a data volume. Without a domain the network is
 * no evidence, so that takes two of: those two, the cluster's name first, and an address in its network.
 */
export const findCustomMachines = perDiscovery(async (context: Context): Promise<Map<string, CustomMachine>> => {
  const [domains, volumes, { chainOf }] = await listEach(context, listDomains, listVolumes, listImages);
  const withId = groupBy(volumes, ({ id }) => id);
  const bases = new Map(
    volumes.flatMap(({ name, path, pool }) => {
      const cluster = name.endsWith("-base") ? clusterOfVolume(name) : undefined;
      const wanted = cluster !== undefined && cluster !== DEFAULT && cluster === (context.cluster ?? cluster);
      const isCopy = withId(`${cluster}/${name}`).some((original) => original.path !== path);
      return wanted && isHomeOf(cluster, pool) && !isCopy ? [[path, { cluster, pool }] as const] : [];
    }),
  );
  const disks = volumes.filter(({ name, backing = "" }) => {
    const base = bases.get(backing);
    return base && (clusterOfVolume(name) === undefined || mayBeOfSet(base.cluster, name));
  });
  const found = new Map<string, CustomMachine>();
  if (disks.length === 0) return found;

  const domainsCalled = groupBy(domains, ({ id }) => id);
  const disksCalled = groupBy(disks, ({ name }) => name);
  const dataOf = groupBy(volumes, ({ name, pool }) => [
    machineOfVolume(name) === name ? undefined : `${pool.id}/${machineOfVolume(name)}`,
  ]);
  const networks = await listNetworks(context);
  const reserved = new Set(networks.flatMap(({ id, dhcpHosts }) => dhcpHosts.map(({ name }) => `${id}/${name}`)));
  for (const disk of disks) {
    const { id, name, path, pool, backing = "" } = disk;
    const { cluster = "", pool: home } = bases.get(backing) ?? {};
    const [domain] = domainsCalled(name);
    const placed = domain
      ? domain.networks.includes(cluster) && domain.disks.some((source) => chainOf(source).includes(path))
      : pool === home || (pool.id === DEFAULT && disksCalled(name).length === 1); // anything else may be a copy
    const signs = [hasGeneratedEnd(name), dataOf(id).length > 0];
    const hints = [name.startsWith(`${cluster}-`), reserved.has(`${cluster}/${name}`)];
    const made = signs.includes(true) && (domain || [...signs, ...hints].filter(Boolean).length > 1);
    if (!placed || !made || (await fitsAnother(context, cluster, name))) continue;
    const where = domain ? `on network ${cluster} and ` : "";
    found.set(name, { cluster, disk, evidence: `machine of a MachineSet, ${where}backed by ${cluster}-base` });
  }
  return found;
});

/** Each domain with the cluster that it is a machine of. Storage is read only if that can matter. */
export async function machinesOf(context: Context): Promise<{ domain: Domain; cluster?: string; evidence?: string }[]> {
  const domains = await listDomains(context);
  const mayBeCustom = ({ id, networks }: Domain): boolean =>
    networks
      .filter((network) => network === (context.cluster ?? network))
      .some((network) => clusterOfMachine(id) === undefined || mayBeOfSet(network, id));
  const custom = domains.some(mayBeCustom) ? await findCustomMachines(context) : undefined;
  return domains.map((domain) => {
    const { cluster = clusterOfMachine(domain.id), evidence } = custom?.get(domain.id) ?? {};
    return { domain, cluster, evidence };
  });
}
