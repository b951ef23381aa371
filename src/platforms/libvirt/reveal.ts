import { posix } from "node:path";
import { CloudError, unless } from "../../engine/errors.js";
import type { Context } from "./context.js";
import { DEFAULT, isOwnPool } from "./evidence.js";
import { listDomains } from "./listings/domains.js";
import { listPools, listVolumes, type Pool, volumeNames } from "./listings/storage.js";

/**
 * A pool lists nothing while it is stopped, and misses files that came from outside libvirt until it is refreshed.
 * Starts the cluster's pool (or `default`, for this run only), and refreshes those that may hold a volume of the
 * cluster or a disk backed by one.
 */
export async function reveal(context: Context): Promise<boolean> {
  const { virsh } = context;
  const listings = Promise.all([listDomains(context), listPools(context), listVolumes(context)]);
  // The discovery has already reported a listing that failed.
  const [domains, pools, volumes] = (await listings.catch(() => undefined)) ?? [[], [], []];
  const known = new Set(volumes.map(({ path }) => path));
  const unseen = domains.flatMap(({ overlays }) =>
    overlays.filter((path) => !known.has(path)).map((path) => posix.dirname(path)),
  );

  // Starting any other type of pool would mount or log in to something.
  const holdsEarlyVolumes = ({ id, type }: Pool): boolean => id === DEFAULT && type === "dir" && !context.seen.ownPool;

  async function start({ id, uuid: pool }: Pool, own: boolean): Promise<boolean> {
    if ((await unless("gone", virsh.write("pool-start", { pool }))) === undefined) return false;
    if (!own) context.undoAtEnd(`Pool ${id} was started`, () => unless("inUse", virsh.write("pool-destroy", { pool })));
    return true;
  }

  async function open(pool: Pool): Promise<boolean> {
    const own = isOwnPool(context, pool);
    if (!pool.active) return (own || holdsEarlyVolumes(pool)) && start(pool, own);
    if (!own && pool.id !== DEFAULT && !unseen.includes(pool.path)) return false;
    // libvirt stops a pool whose directory has gone.
    if ((await unless("gone", virsh.write("pool-refresh", { pool: pool.uuid }))) === undefined) return true;
    const before = new Set(volumes.filter((volume) => volume.pool === pool).map(({ name }) => name));
    const after = await volumeNames(virsh, pool);
    return after.length !== before.size || after.some((name) => !before.has(name));
  }

  const explained = (pool: Pool): Promise<boolean> =>
    open(pool).catch((error: unknown) => {
      if (!(error instanceof CloudError)) throw error;
      throw new CloudError(error.errorClass, `The volumes of pool ${pool.id} cannot be listed: ${error.message}.`);
    });
  return (await Promise.all(pools.map(explained))).includes(true);
}
