import { Readable } from "node:stream";

/** Works on so many items at once. The first failure rejects, and no item is begun after it. */
export function inParallel<T>(items: Iterable<T>, work: (item: T) => Promise<unknown>, atOnce = 10): Promise<void> {
  return Readable.from(items).forEach(async (item: T) => void (await work(item)), { concurrency: atOnce });
}
