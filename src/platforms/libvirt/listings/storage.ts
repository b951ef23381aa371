import { posix } from "node:path";
import { perDiscovery } from "../../../engine/discovery.js";
import { unless } from "../../../engine/errors.js";
import type { Context } from "../context.js";
import type { Virsh } from "../virsh.js";
import { clusterOfVolume } from "../volume-names.js";
import { attributesAt, parseXml, textAt } from "../xml.js";

export interface Pool {
  /** Its name. */
  readonly id: string;
  readonly uuid: string;
  readonly type: string;
  readonly path: string;
  readonly active: boolean;
}

export interface Volume {
  /** `POOL/NAME` */
  readonly id: string;
  readonly name: string;
  readonly pool: Pool;
  readonly path: string;
  /** The path of its backing image. */
  readonly backing?: string;
  readonly createdAt?: Date;
}

const FILE_POOLS = ["dir", "fs", "netfs", "vstorage"];

const plain = (path: string): string => path && posix.resolve("/", path);

export const listPools = perDiscovery(async ({ virsh }: Context): Promise<Pool[]> => {
  const [all, active] = await Promise.all([virsh.uuids("pool-list", "all"), virsh.uuids("pool-list", "active")]);
  const describe = async (uuid: string): Promise<Pool> => {
    const xml = parseXml(await virsh.read("pool-dumpxml", { pool: uuid }));
    const { type = "" } = attributesAt(xml, "pool");
    const path = plain(textAt(xml, "pool/target/path"));
    return { id: textAt(xml, "pool/name"), uuid, type, path, active: active.includes(uuid) };
  };
  const pools = await Promise.all(all.map((uuid) => unless("gone", describe(uuid))));
  return pools.filter((pool) => pool !== undefined);
});

/**
 * `vol-list` has no XML form. It prints rows of name and path with control characters escaped. A file's name may have
 * spaces but no slash, so it is read from the end of its path.
 */
export async function volumeNames(virsh: Virsh, { uuid, type }: Pool): Promise<string[]> {
  const rows = await virsh.lines("vol-list", { pool: uuid });
  return rows
    .map((row) => (FILE_POOLS.includes(type) ? posix.basename(row) : row.trim().replace(/ {2,}.*/, "")))
    .map((name) => name.replace(/\\x([01][\da-f]|7f)/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16))));
}

async function describeVolume(virsh: Virsh, volume: Volume): Promise<Volume> {
  const xml = await unless("gone", virsh.read("vol-dumpxml", { pool: volume.pool.uuid, vol: volume.name }));
  if (xml === undefined) return volume; // a file that was removed behind libvirt's back stays listed
  const document = parseXml(xml);
  const field = (path: string): string => textAt(document, `volume/${path}`);
  const born = Number(field("target/timestamps/btime")) || Number(field("target/timestamps/mtime"));
  return {
    ...volume,
    path: plain(field("target/path")) || volume.path,
    backing: plain(field("backingStore/path")) || undefined,
    createdAt: born ? new Date(born * 1000) : undefined,
  };
}

/** The volumes of every active pool, since any of them may be backed by an image of the cluster. */
export const listVolumes = perDiscovery(async (context: Context): Promise<Volume[]> => {
  const { virsh, cluster } = context;
  const inPool = async (pool: Pool): Promise<Volume[]> => {
    const names = (await unless("gone", volumeNames(virsh, pool))) ?? [];
    return names.map((name) => ({ id: `${pool.id}/${name}`, name, pool, path: posix.join(pool.path, name) }));
  };
  const pools = await listPools(context);
  const volumes = (await Promise.all(pools.filter((pool) => pool.active).map(inPool))).flat();
  // Backing images cost a call a volume, and matter only while the cluster has storage left.
  const clusters = [...pools.map(({ id }) => id), ...volumes.map(({ name }) => clusterOfVolume(name))];
  if (cluster !== undefined && !clusters.includes(cluster)) return volumes;
  return Promise.all(volumes.map((volume) => describeVolume(virsh, volume)));
});
