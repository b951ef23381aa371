/** Whose each volume is. Early clusters keep theirs in `default`, later ones in a pool of their own. */

import { groupBy } from "../../../engine/lists.js";
import type { Resource } from "../../../engine/model.js";
import { listEach } from "../../shared/listing.js";
import { clusterOfMachine } from "../../shared/machine-names.js";
import { type Context, NETWORK, POOL, refsTo, VOLUME } from "../context.js";
import { listImages } from "../listings/images.js";
import { listVolumes, type Volume } from "../listings/storage.js";
import { claimsOfName, DEFAULT, fitsAnother, hasOwnFolder, isOwnPool } from "./index.js";
import { findCustomMachines, machinesOf } from "./machines.js";
import { clusterOfVolume, machineOfVolume } from "./names.js";

type Evidence = Pick<Resource, "claims" | "uses" | "needs" | "bootDisk">;

const stem = (file: string): string => file.replace(/\.[^.]*$/, "");

/** Only the original shows that a volume in `default` is a copy, so it stays too. */
const copyOf = (original: readonly Volume[]): Evidence => ({ claims: [], needs: refsTo(VOLUME, original) });

export async function volumeEvidence(context: Context): Promise<(volume: Volume) => Promise<Evidence>> {
  const [volumes, machines, custom, { chainOf }] = await listEach(
    context,
    listVolumes,
    machinesOf,
    findCustomMachines,
    listImages,
  );
  const withId = groupBy(volumes, ({ id }) => id);
  const atPath = groupBy(volumes, ({ path }) => path);
  const attaching = groupBy(machines, ({ domain, cluster }) => (cluster ? domain.sources.flatMap(chainOf) : []));

  async function ofGeneratedName(cluster: string, { name, path, pool }: Volume): Promise<Evidence> {
    const claims = await claimsOfName(context, cluster, name);
    // A MachineSet may name any pool.
    const attached = attaching(path).some(({ domain }) => domain.id === machineOfVolume(name));
    if (attached || pool.id === cluster) return { claims };
    if (pool.id !== DEFAULT) return { claims: [] };
    const original = withId(`${cluster}/${name}`).filter((other) => other.path !== path);
    return original.length > 0 ? copyOf(original) : { claims };
  }

  async function ofCustomMachine(volume: Volume): Promise<Evidence | undefined> {
    const machine = custom.get(machineOfVolume(volume.name));
    if (!machine) return undefined;
    const { cluster, disk, evidence } = machine;
    if (volume.pool !== disk.pool) return volume.pool.id === DEFAULT ? copyOf([disk]) : undefined;
    const claims = await claimsOfName(context, cluster, volume.name, evidence);
    // Once the domain is gone, its data is known by the disk, and the disk by its name or by its reserved address.
    if (volume !== disk) return { claims, uses: refsTo(VOLUME, [disk]) };
    const selfEvident = disk.pool.id === cluster || disk.name.startsWith(`${cluster}-`);
    return { claims, uses: selfEvident ? [] : [{ kind: NETWORK, id: cluster }] };
  }

  /** libvirt puts an external snapshot on top of a disk, beside it, as `DISK.SNAPSHOT`. */
  function ofSnapshot({ name, pool, backing }: Volume): Evidence | undefined {
    if (clusterOfMachine(stem(name)) === undefined && !custom.has(stem(name))) return undefined;
    const id = atPath(backing).find((disk) => disk.pool === pool && stem(disk.name) === stem(name))?.id;
    if (id === undefined) return undefined;
    return { claims: [{ by: "parent", parent: { kind: VOLUME, id }, evidence: `snapshot of ${id}` }] };
  }

  async function ofPool({ name, pool }: Volume): Promise<Evidence> {
    const another = isOwnPool(context, pool) && (await fitsAnother(context, pool.id, name));
    if (another || !hasOwnFolder(pool)) return { claims: [] };
    return { claims: [{ by: "parent", parent: { kind: POOL, id: pool.id }, evidence: `in pool ${pool.id}` }] };
  }

  return async (volume) => {
    const cluster = clusterOfVolume(volume.name);
    const ofMachine = await ofCustomMachine(volume);
    if (ofMachine) return { ...ofMachine, bootDisk: true };
    if (cluster === undefined) return ofSnapshot(volume) ?? ofPool(volume);
    const bootDisk = clusterOfMachine(machineOfVolume(volume.name)) !== undefined;
    return { ...(await ofGeneratedName(cluster, volume)), bootDisk };
  };
}
