/** libvirt tells what backs the disk of a shut-off domain only through an active pool that lists it. */

import { createHash } from "node:crypto";
import { posix } from "node:path";
import { CloudError, isClass, messageOf, unless } from "../../../engine/errors.js";
import { groupBy } from "../../../engine/lists.js";
import { listEach } from "../../shared/listing.js";
import { clusterOfMachine } from "../../shared/machine-names.js";
import type { Context, Image } from "../context.js";
import { isInfraID, isOwnPool } from "../ownership/index.js";
import { clusterOfVolume } from "../ownership/names.js";
import { listDomains } from "./domains.js";
import { isFile, listImages, MOST_LAYERS } from "./images.js";
import { describeVolume, listPools, listVolumes, type Pool, PROBE, volumeNames } from "./storage.js";

/** Another run may be reading the same folder, and stop its pool under this one. */
const ATTEMPTS = 3;

/** Makes an active pool list the folder while `read` runs: the folder's own, or a transient one that touches no file. */
async function withPool<T>(
  { virsh, runtime }: Context,
  folder: string,
  known: Pool | undefined,
  read: (pool: string) => Promise<T>,
): Promise<T> {
  if (known?.active) return virsh.write("pool-refresh", { pool: known.uuid }).then(() => read(known.uuid));
  // Named for the folder, so that the next run takes over what a killed one has left.
  const pool = known?.id ?? PROBE + createHash("sha256").update(folder).digest("hex").slice(0, 16);
  try {
    await (known
      ? virsh.write("pool-start", { pool })
      : virsh.write("pool-create-as", { name: pool, type: "dir", target: folder }));
  } catch (error) {
    if (!/already (exists|active)/.test(messageOf(error))) throw error;
    await virsh.write("pool-refresh", { pool });
    if (known) return read(pool);
  }
  try {
    return await read(pool);
  } finally {
    await unless(["gone", "inUse"], virsh.write("pool-destroy", { pool })).catch((error: unknown) =>
      runtime.warn(`Pool ${pool} was started to read a disk, and is left active: ${messageOf(error)}`),
    );
  }
}

/** The files at these paths, which are all in one folder. `pools` are those that are defined over it. */
async function readFolder(
  context: Context,
  folder: string,
  paths: readonly string[],
  pools: readonly Pool[],
): Promise<(readonly [string, Image])[]> {
  const { virsh } = context;
  const each = (image: Image): [string, Image][] => paths.map((path) => [path, image]);
  const known = pools.find(({ active }) => active) ?? pools.find(({ type }) => type !== "dir") ?? pools[0];
  // Starting any other type of pool would mount or log in to something.
  if (known && !known.active && known.type !== "dir") return each({ unreadable: `pool ${known.id} is stopped` });
  async function read(pool: string): Promise<(readonly [string, Image])[]> {
    const describe = async (path: string): Promise<readonly [string, Image]> => {
      const name = posix.basename(path);
      const image = await describeVolume(virsh, pool, name);
      // It is the file that is missing, unless the pool has gone, or has gone and come back.
      if (!image && (await volumeNames(virsh, { uuid: pool, type: "dir" })).includes(name)) {
        throw new CloudError("inUse", "it is listed, but libvirt does not describe it");
      }
      return [path, image ?? {}];
    };
    return Promise.all(paths.map(describe));
  }
  for (let attempt = 1; ; attempt++) {
    try {
      return await withPool(context, folder, known, read);
    } catch (error) {
      if (!(error instanceof CloudError)) throw error;
      if (/cannot open directory .*: (No such file or|Not a) directory$/.test(error.message)) return each({});
      if (attempt === ATTEMPTS || !isClass(error, "gone", "inUse")) return each({ unreadable: error.message });
    }
  }
}

/**
 * Reads, down to the last backing image, every disk that may rest on a volume of the cluster. Says whether that has
 * shown anything that the discovery did not know.
 */
export async function readDisks(context: Context): Promise<boolean> {
  const [domains, pools, volumes, { byPath, pathOf }] = await listEach(
    context,
    listDomains,
    listPools,
    listVolumes,
    listImages,
  );
  const own = volumes.filter(({ name, pool }) => isOwnPool(context, pool) || clusterOfVolume(name) === context.cluster);
  const ownNames = new Set(own.map(({ name }) => name));
  const images = new Map(byPath);
  const isUnread = (path: string): boolean => !images.has(path);
  const isNode = (cluster = ""): boolean => cluster === context.cluster || isInfraID(cluster);
  const wanted = [
    // A pool does not notice that a file was replaced or rebased, which is what people do to their own machines' disks.
    ...domains.flatMap(({ id, overlays }) =>
      overlays.map(pathOf).filter((path) => !isNode(clusterOfMachine(id)) || isUnread(path)),
    ),
    // These may be the cluster's files, by way of a symbolic link.
    ...domains
      .flatMap(({ sources }) => sources.map(pathOf))
      .filter((path) => ownNames.has(posix.basename(path)) && isUnread(path)),
    ...volumes.flatMap(({ backing }) => backing ?? []).filter(isUnread),
  ];
  const poolsOver = groupBy(pools, ({ path }) => path);
  let news = false;
  let paths = own.length > 0 ? wanted : [];
  for (let layer = 0; paths.length > 0 && layer <= MOST_LAYERS; layer++) {
    const files = [...new Set(paths)].filter(isFile);
    const filesIn = groupBy(files, (path) => posix.dirname(path));
    const folders = [...new Set(files.map((path) => posix.dirname(path)))];
    const read = await Promise.all(folders.map((one) => readFolder(context, one, filesIn(one), poolsOver(one))));
    for (const [path, image] of read.flat()) {
      if (image.unreadable && !isUnread(path)) continue;
      news ||= isUnread(path) || images.get(path)?.backing !== image.backing;
      images.set(path, image);
    }
    paths = read.flat().flatMap(([, { backing }]) => (backing !== undefined && isUnread(backing) ? backing : []));
  }
  context.seen.images = images;
  return news;
}
