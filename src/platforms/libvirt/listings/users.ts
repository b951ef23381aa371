import { posix } from "node:path";
import { perDiscovery } from "../../../engine/discovery.js";
import type { Ref } from "../../../engine/model.js";
import { type Context, DOMAIN, POOL, VOLUME } from "../context.js";
import { listDomains } from "./domains.js";
import { listPools, listVolumes } from "./storage.js";

/** Who uses a path of the host, or anything under it. libvirt itself deletes a disk that is in use. */
export const usersByPath = perDiscovery(async (context: Context): Promise<(path: string) => Ref[]> => {
  const [domains, pools, volumes] = await Promise.all([listDomains(context), listPools(context), listVolumes(context)]);
  const users = new Map<string, Set<Ref>>();
  function add(user: Ref, paths: readonly (string | undefined)[]): void {
    for (let path of paths) {
      for (; path?.startsWith("/") && path !== "/"; path = posix.dirname(path)) {
        users.set(path, (users.get(path) ?? new Set()).add(user));
      }
    }
  }
  const pathOf = ({ pool, volume }: { pool: string; volume: string }): string =>
    posix.join(pools.find(({ id }) => id === pool)?.path ?? "", volume);
  for (const domain of domains) add({ kind: DOMAIN, id: domain.id }, [...domain.paths, ...domain.volumes.map(pathOf)]);
  for (const { id, backing } of volumes) add({ kind: VOLUME, id }, [backing]);
  for (const { id, path } of pools) add({ kind: POOL, id }, [path]);
  return (path) => [...(users.get(path) ?? [])];
});
