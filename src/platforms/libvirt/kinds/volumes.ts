import { posix } from "node:path";
import { CloudError } from "../../../engine/errors.js";
import type { Resource } from "../../../engine/model.js";
import { holding } from "../../shared/amounts.js";
import { listEach } from "../../shared/listing.js";
import { type Context, DOMAIN, type LibvirtKind, POOL, refsTo, VOLUME } from "../context.js";
import { listDomains } from "../listings/domains.js";
import { isFile, listImages, openChains } from "../listings/images.js";
import { listPools, listVolumes, type Pool } from "../listings/storage.js";
import { usersByPath } from "../listings/users.js";
import { DEFAULT, isHomeOf, isOwnPool, lookAlike } from "../ownership/index.js";
import { machinesOf } from "../ownership/machines.js";
import { volumeEvidence } from "../ownership/volumes.js";

/** A file in no pool is listed only to be named, and has no `data`. */
export const volumeKind: LibvirtKind<{ pool: string; vol: string } | undefined> = {
  name: VOLUME,
  mayUse: [POOL],
  async list(context) {
    const [all, pools, domains, usersOf, evidenceOf, attached, doubt] = await listEach(
      context,
      listVolumes,
      listPools,
      listDomains,
      usersByPath,
      volumeEvidence,
      disksOfMachines,
      unreadDisks,
    );
    checkStoppedPools(context, pools);
    const own = pools.find((pool) => isOwnPool(context, pool));
    const sharing = refsTo(DOMAIN, own ? domains.filter(({ folders }) => folders.includes(own.path)) : []);
    const found = await Promise.all(
      all.map(async (volume) => {
        const { id, name, path, pool, createdAt, sizeBytes } = volume;
        const evidence = await evidenceOf(volume);
        const ours = evidence.claims.some(({ by }) => by === "us");
        // The cluster's bare name is that of its pool's folder, as a pool above it lists that.
        const alike = ours || name === context.cluster ? undefined : await lookAlike(context, name, "virsh vol-delete");
        return {
          id,
          name,
          ...evidence,
          ...(ours && !/(\.ign|\.ignition|_cloud-init)$/.test(name) && doubt),
          usedBy: [...usersOf(path), ...(pool === own ? sharing : [])],
          related: attached.get(path) ?? alike,
          createdAt,
          ...holding(sizeBytes),
          data: { pool: pool.uuid, vol: name },
        };
      }),
    );
    if (found.some(({ claims }) => claims.some(({ by }) => by === "us"))) await warnOfUnreadDisks(context);
    const listed = new Set(all.map(({ path }) => path));
    // What is in these is seen once the run has started or refreshed them.
    const homes = new Set(pools.filter((pool) => isHomeOf(context.cluster, pool)).map(({ path }) => path));
    const outside = [...attached].filter(([path]) => !listed.has(path) && !homes.has(posix.dirname(path)));
    return [...found, ...outside.map(([id, related]) => ({ id, claims: [], related, data: undefined }))];
  },
  remove: async ({ virsh }, { data }) => data && virsh.write("vol-delete", data),
};

/** By path, the disks that only the cluster's machines write to, such as one that somebody added for storage. */
async function disksOfMachines(context: Context): Promise<Map<string, Resource["related"]>> {
  const [machines, { pathOf }] = await listEach(context, machinesOf, listImages);
  const disks = new Map<string, Resource["related"]>();
  if (context.cluster === undefined) return disks;
  for (const { domain } of machines.filter(({ cluster }) => cluster === context.cluster)) {
    const reason = `it is a disk of ${domain.id} that nothing proves the cluster's; delete it unless its data is wanted`;
    for (const path of domain.disks.map(pathOf).filter(isFile))
      disks.set(path, { reason, to: refsTo(DOMAIN, [domain]) });
  }
  for (const { domain } of machines.filter(({ cluster }) => cluster !== context.cluster)) {
    for (const source of domain.sources) disks.delete(pathOf(source));
  }
  return disks;
}

/** A stopped pool shows no volumes until a run has started it, which a dry run and a scan never do. */
function checkStoppedPools(context: Context, pools: readonly Pool[]): void {
  const { cluster, seen, runtime } = context;
  const own = pools.find((pool) => isOwnPool(context, pool));
  seen.ownPool ||= own !== undefined;
  if (own?.active === false) {
    runtime.warn(`Pool ${own.id} is stopped, so its volumes are seen only once a run has started it.`);
  }
  if (seen.ownPool || !pools.some(({ id, active }) => id === DEFAULT && !active)) return;
  const advice = `is stopped and may hide volumes; run "virsh pool-start ${DEFAULT}", then run again`;
  if (cluster !== undefined) throw new CloudError("fatal", `pool ${DEFAULT} ${advice}`);
  runtime.warn(`Pool ${DEFAULT} ${advice}.`);
}

/** A disk that the run could not read may rest on any of the cluster's, and so holds them all. */
async function unreadDisks(context: Context): Promise<Pick<Resource, "obstacle" | "neededBy">> {
  const open = await openChains(context);
  const [first] = open;
  if (!first || !context.seen.images) return {};
  const { domain, path, unreadable = "it appeared during this run" } = first;
  return {
    obstacle: `it may back ${path} of domain ${domain.id}, which could not be read (${unreadable}); make that file readable through an active pool, then run again`,
    neededBy: refsTo(DOMAIN, [...new Set(open.map((chain) => chain.domain))].slice(0, 25)),
  };
}

/** Reading them takes writes. The warning waits for the end, where it is due only if the run was a plan. */
async function warnOfUnreadDisks(context: Context): Promise<void> {
  const { runtime, seen } = context;
  const warnings = (await openChains(context)).map(
    ({ domain, path }) =>
      `Domain ${domain.id} has the disk ${path}, which no active pool lists. Only a run reads what backs it, and may then leave more.`,
  );
  runtime.undoAtEnd("Disks were not read", async () => seen.images || runtime.warnEach(warnings));
}
