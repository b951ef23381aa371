import { CloudError, orElse, unless } from "../../../engine/errors.js";
import type { Context } from "../context.js";
import { DEFAULT, isOwnPool } from "../ownership/index.js";
import { listDomains } from "./domains.js";
import { readDisks } from "./read-disks.js";
import { listPools, listVolumes, type Pool, volumeNames } from "./storage.js";

/**
 * A pool lists nothing while it is stopped, and misses files that came from outside libvirt until it is refreshed.
 * Starts the cluster's pool (or `default`, for this run only), refreshes those that may hold a volume of the cluster,
 * and then reads the disks that may be backed by one.
 */
export async function refreshListings(context: Context): Promise<boolean> {
  const { virsh, runtime } = context;
  const listings = Promise.all([listPools(context), listVolumes(context), listDomains(context)]);
  const [pools, volumes] = (await listings.catch(() => undefined)) ?? [];
  // The discovery has already reported a listing that failed.
  if (!pools || !volumes) return false;

  // Starting any other type of pool would mount or log in to something.
  const holdsEarlyVolumes = ({ id, type }: Pool): boolean => id === DEFAULT && type === "dir" && !context.seen.ownPool;

  async function start({ id, uuid: pool }: Pool, own: boolean): Promise<boolean> {
    if ((await unless("gone", virsh.write("pool-start", { pool }))) === undefined) return false;
    if (!own) runtime.undoAtEnd(`Pool ${id} was started`, () => unless("inUse", virsh.write("pool-destroy", { pool })));
    return true;
  }

  const open = async (pool: Pool): Promise<boolean> => {
    const own = isOwnPool(context, pool);
    if (!pool.active) return (own || holdsEarlyVolumes(pool)) && start(pool, own);
    if (!own && pool.id !== DEFAULT) return false;
    // libvirt stops a pool whose directory has gone.
    if ((await unless("gone", virsh.write("pool-refresh", { pool: pool.uuid }))) === undefined) return true;
    const before = new Set(volumes.filter((volume) => volume.pool === pool).map(({ name }) => name));
    const after = await volumeNames(virsh, pool);
    return after.length !== before.size || after.some((name) => !before.has(name));
  };

  const explained = (pool: Pool): Promise<boolean> =>
    orElse(open(pool), (error) => {
      throw new CloudError(error.errorClass, `The volumes of pool ${pool.id} cannot be listed: ${error.message}.`);
    });
  const changed = (await Promise.all(pools.map(explained))).includes(true);
  // A copy of the context lists afresh.
  return (await readDisks(changed ? { ...context } : context)) || changed;
}
