import { posix } from "node:path";
import { perDiscovery } from "../../../engine/discovery.js";
import { groupBy } from "../../../engine/lists.js";
import type { Ref } from "../../../engine/model.js";
import { listEach } from "../../shared/listing.js";
import { type Context, DOMAIN, POOL, VOLUME } from "../context.js";
import { listDomains, type Source } from "./domains.js";
import { listImages } from "./images.js";
import { listPools, listVolumes } from "./storage.js";

/** No pool lies deeper. */
const MOST_FOLDERS = 64;

function withFolders(path: string): string[] {
  const steps = path.split("/", MOST_FOLDERS);
  return [path, ...steps.map((_, last) => steps.slice(0, last + 1).join("/"))];
}

/** Who uses a path of the host, or anything under it. libvirt itself deletes a disk that is in use. */
export const usersByPath = perDiscovery(async (context: Context): Promise<(path: string) => Ref[]> => {
  const [domains, pools, volumes, { byPath, chainOf }] = await listEach(
    context,
    listDomains,
    listPools,
    listVolumes,
    listImages,
  );
  const listed = new Set(volumes.map(({ path }) => path));
  // Through a symbolic link to its folder, one file has two paths.
  function identityOf(path: string, images = byPath): string | undefined {
    const changedAt = images.get(path)?.changedAt;
    return changedAt && `${changedAt} ${posix.basename(path)}`;
  }
  // The other path is read only once, and libvirt changes a file's owner when a guest stops.
  const sameFile = groupBy(volumes, ({ path }) => [identityOf(path), identityOf(path, context.seen.images)]);
  function reachedFrom(source: Source): string[] {
    const chain = chainOf(source);
    // A volume speaks for what is under it.
    const first = chain.findIndex((path) => listed.has(path));
    return chain
      .slice(0, first < 0 ? undefined : first + 1)
      .flatMap((path) => [path, ...sameFile(identityOf(path)).map((volume) => volume.path)]);
  }
  const users = [
    ...domains.map(({ id, sources }) => ({ kind: DOMAIN, id, paths: [...new Set(sources)].flatMap(reachedFrom) })),
    ...volumes.map(({ id, path, backing }) => {
      // Another pool over the same folder offers the same file.
      const twins = sameFile(identityOf(path)).flatMap((twin) => (twin.id === id ? [] : twin.path));
      return { kind: VOLUME, id, paths: [...twins, ...(backing ? reachedFrom(backing) : [])] };
    }),
    ...pools.map(({ id, path }) => ({ kind: POOL, id, paths: [path] })),
  ];
  const usersOf = groupBy(users, ({ paths }) => paths.flatMap(withFolders));
  return (path) => usersOf(path).map(({ kind, id }) => ({ kind, id }));
});
