import { Readable } from "node:stream";

/** Works on so many items at once. The first failure rejects, and no item is begun after it. */
export function inParallel<T>(items: Iterable<T>, work: (item: T) => Promise<void>, atOnce = 10): Promise<void> {
  return Readable.from(items).forEach(work, { concurrency: atOnce });
}
