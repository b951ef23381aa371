/** Which file rests on which, as far as the pools and the run's own reading show. */
import { posix } from "node:path";
import { perDiscovery } from "../../../engine/discovery.js";
import type { Context, Image } from "../context.js";
import { type Domain, listDomains, type Source } from "./domains.js";
import { listPools, listVolumes } from "./storage.js";

/** libvirt starts no guest with a longer chain. */
export const MOST_LAYERS = 200;

export interface Images {
  readonly byPath: ReadonlyMap<string, Image>;
  readonly pathOf: (source: Source) => string;
  /** The path, and then each image under it. */
  readonly chainOf: (source: Source) => string[];
}

export const listImages = perDiscovery(async (context: Context): Promise<Images> => {
  const [pools, volumes] = await Promise.all([listPools(context), listVolumes(context)]);
  const byPath = new Map([...(context.seen.images ?? []), ...volumes.map((volume) => [volume.path, volume] as const)]);
  const folders = new Map(pools.map(({ id, path }) => [id, path]));
  const pathOf = (source: Source): string =>
    typeof source === "string" ? source : posix.join(folders.get(source.pool) ?? "", source.volume);
  function chainOf(source: Source): string[] {
    const chain = new Set([pathOf(source)]);
    for (const path of chain) {
      const backing = byPath.get(path)?.backing;
      if (backing !== undefined && chain.size <= MOST_LAYERS) chain.add(backing);
    }
    return [...chain];
  }
  return { byPath, pathOf, chainOf };
});

/** Whether a pool of type `dir` can safely be laid over it. Listing `/dev` would open every device. */
export function isFile(path: string): boolean {
  return path.startsWith("/") && !/^\/(dev|proc|sys)\//.test(path);
}

export interface OpenChain {
  readonly domain: Domain;
  readonly path: string;
  /** Why it could not be read. Absent if nobody has tried. */
  readonly unreadable?: string;
}

/** The disks below which there may be any image, one of the cluster's too. */
export async function openChains(context: Context): Promise<OpenChain[]> {
  const [domains, { byPath, chainOf }] = await Promise.all([listDomains(context), listImages(context)]);
  return domains.flatMap((domain) =>
    [...new Set(domain.overlays.flatMap((source) => chainOf(source).slice(-1)))].flatMap((path) => {
      const image = byPath.get(path);
      return isFile(path) && (!image || image.unreadable) ? { domain, path, unreadable: image?.unreadable } : [];
    }),
  );
}
