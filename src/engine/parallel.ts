import { Readable } from "node:stream";

/** Works on so many items at once. The first failure rejects, and no item is begun after it. */
export function inParallel<T>(items: Iterable<T>, atOnce: number, work: (item: T) => Promise<void>): Promise<void> {
  return Readable.from(items).forEach(work, { concurrency: atOnce });
}
