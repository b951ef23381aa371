import { posix } from "node:path";
import { CloudError } from "../../../engine/errors.js";
import type { Claim } from "../../../engine/model.js";
import { clusterOfMachine } from "../../machine-names.js";
import { type Context, type LibvirtKind, POOL, VOLUME } from "../context.js";
import { claimsOfName, DEFAULT, isCluster, isOwnPool } from "../evidence.js";
import { type Domain, listDomains } from "../listings/domains.js";
import { listPools, listVolumes, type Pool, type Volume } from "../listings/storage.js";
import { usersByPath } from "../listings/users.js";
import { clusterOfVolume } from "../volume-names.js";

/** Early clusters keep their volumes in `default`, later ones in a pool of their own. */
export const volumes: LibvirtKind<Volume> = {
  name: VOLUME,
  mayUse: [POOL],
  async list(context) {
    const [all, usersOf] = await Promise.all([listVolumes(context), usersByPath(context)]);
    checkStoppedPools(context, await listPools(context));
    const found = await Promise.all(
      all.map(async (volume) => {
        const { id, name, path, createdAt } = volume;
        return {
          id,
          name,
          claims: await claimsOf(context, volume, all),
          usedBy: usersOf(path),
          createdAt,
          data: volume,
        };
      }),
    );
    const anyOwned = found.some(({ claims }) => claims.some(({ by }) => by === "us"));
    if (anyOwned) warnOfUnseenDisks(context, await listDomains(context), all);
    return found;
  },
  remove: ({ virsh }, { data }) => virsh.write("vol-delete", { pool: data.pool.uuid, vol: data.name }),
};

async function claimsOf(context: Context, volume: Volume, all: readonly Volume[]): Promise<Claim[]> {
  const { id, name, pool } = volume;
  const cluster = clusterOfVolume(name);
  if (cluster !== undefined) {
    if (name.endsWith("-base") && !(await isCluster(context, cluster))) return [];
    const claims = claimsOfName(context, cluster, name);
    if (pool.id === cluster || pool.id === DEFAULT) return claims;
    if (claims[0]?.by === "us") context.warn(`Volume ${id} is left, since it is not in pool ${cluster} or ${DEFAULT}.`);
    return [];
  }
  const disk = snapshotted(volume, all);
  if (disk) return [{ by: "parent", parent: { kind: VOLUME, id: disk.id }, evidence: `snapshot of ${disk.id}` }];
  // A pool that was pointed at some other folder says nothing about the files there.
  if (posix.basename(pool.path) !== pool.id) return [];
  return [{ by: "parent", parent: { kind: POOL, id: pool.id }, evidence: `in pool ${pool.id}` }];
}

/** libvirt puts an external snapshot on top of a disk, beside it, as `DISK.SNAPSHOT`. */
function snapshotted({ name, pool, backing }: Volume, all: readonly Volume[]): Volume | undefined {
  const stem = (file: string): string => file.replace(/\.[^.]*$/, "");
  if (clusterOfMachine(stem(name)) === undefined) return undefined;
  return all.find((disk) => disk.path === backing && disk.pool === pool && stem(disk.name) === stem(name));
}

/** A stopped pool shows no volumes until a run has started it, which a dry run and a scan never do. */
function checkStoppedPools(context: Context, pools: readonly Pool[]): void {
  const { cluster, seen, warn } = context;
  const own = pools.find((pool) => isOwnPool(context, pool));
  seen.ownPool ||= own !== undefined;
  if (own?.active === false) warn(`Pool ${own.id} is stopped, so its volumes are seen only once a run has started it.`);
  if (seen.ownPool || !pools.some(({ id, active }) => id === DEFAULT && !active)) return;
  const advice = `is stopped and may hide volumes; run "virsh pool-start ${DEFAULT}", then run again`;
  if (cluster !== undefined) throw new CloudError("fatal", `pool ${DEFAULT} ${advice}`);
  warn(`Pool ${DEFAULT} ${advice}.`);
}

/** libvirt knows the backing image only of a volume, or of a disk that is in use. */
function warnOfUnseenDisks(context: Context, domains: readonly Domain[], all: readonly Volume[]): void {
  const known = new Set(all.map(({ path }) => path));
  for (const { id, running, overlays } of domains) {
    const unseen = overlays.find((path) => !known.has(path));
    if (running || unseen === undefined || clusterOfMachine(id) !== undefined) continue;
    context.warn(`Domain ${id} is shut off and no active pool lists ${unseen}, so what backs that disk is unknown.`);
  }
}
