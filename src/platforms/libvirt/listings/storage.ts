import { posix } from "node:path";
import { perDiscovery } from "../../../engine/discovery.js";
import { unless } from "../../../engine/errors.js";
import { textAt } from "../../shared/xml.js";
import { noAnswer, type Virsh } from "../client/virsh.js";
import type { Context, Image } from "../context.js";
import { clusterOfVolume } from "../ownership/names.js";

export interface Pool {
  /** Its name. */
  readonly id: string;
  readonly uuid: string;
  readonly type: string;
  readonly path: string;
  readonly active: boolean;
}

export interface Volume extends Image {
  /** `POOL/NAME` */
  readonly id: string;
  readonly name: string;
  readonly pool: Pool;
  readonly path: string;
  readonly createdAt?: Date;
  readonly sizeBytes?: number;
}

const FILE_POOLS = ["dir", "fs", "netfs", "vstorage"];

/** What the names of the pools begin with that a run creates for a moment, to read a folder. */
export const PROBE = "teardown-probe-";

/** The one spelling of an absolute path. Anything else, such as a URL, gives the empty string. */
export const plain = (path: string): string => (path.startsWith("/") ? posix.resolve(path) : "");

export const listPools = perDiscovery(async ({ virsh }: Context): Promise<Pool[]> => {
  const [all, started] = await Promise.all([virsh.uuids("pool-list", { all: true }), virsh.uuids("pool-list")]);
  const active = new Set(started);
  const describe = async (uuid: string): Promise<Pool> => {
    const xml = await virsh.xml("pool-dumpxml", { pool: uuid }, "pool");
    const { type = "" } = xml.attributes;
    const path = plain(textAt(xml, "target/path"));
    return { id: textAt(xml, "name"), uuid, type, path, active: active.has(uuid) };
  };
  const pools = await Promise.all(all.map((uuid) => unless("gone", describe(uuid))));
  return pools.filter((pool) => pool !== undefined).filter(({ id }) => !id.startsWith(PROBE));
});

/**
 * `vol-list` has no XML form. It prints rows of name and path with control characters escaped. A file's name may have
 * spaces but no slash, so it is read from the end of its path.
 */
export async function volumeNames(virsh: Virsh, { uuid, type }: Pick<Pool, "uuid" | "type">): Promise<string[]> {
  const rows = await virsh.lines("vol-list", { pool: uuid });
  const stray = rows.find((row) => !row.startsWith(" ") || (FILE_POOLS.includes(type) && !row.includes(" /")));
  if (stray !== undefined) throw noAnswer("vol-list", stray);
  return rows
    .map((row) => (FILE_POOLS.includes(type) ? posix.basename(row) : row.trim().replace(/ {2,}.*/, "")))
    .map((name) => name.replace(/\\x([01][\da-f]|7f)/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16))));
}

/** Undefined for a file that was removed behind libvirt's back, which stays listed. */
export async function describeVolume(
  virsh: Virsh,
  pool: string,
  vol: string,
): Promise<Partial<Omit<Volume, "id" | "name" | "pool">> | undefined> {
  const xml = await unless("gone", virsh.xml("vol-dumpxml", { pool, vol }, "volume"));
  if (!xml) return undefined;
  const time = (which: string): string => textAt(xml, `target/timestamps/${which}`);
  const born = Number(time("btime")) || Number(time("mtime"));
  const path = plain(textAt(xml, "target/path"));
  return {
    ...(path && { path }),
    backing: plain(textAt(xml, "backingStore/path")) || undefined,
    changedAt: time("ctime") || undefined,
    sizeBytes: Number(textAt(xml, "capacity")) || undefined,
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
  return Promise.all(
    volumes.map(async (volume) => ({ ...volume, ...(await describeVolume(virsh, volume.pool.uuid, volume.name)) })),
  );
});
