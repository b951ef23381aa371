import { Readable } from "node:stream";

/** Works on so many items at once, and gives the results in their order. A failure rejects, and ends the work. */
export async function inParallel<T, R>(items: Iterable<T>, work: (item: T) => Promise<R>, atOnce = 10): Promise<R[]> {
  const results: R[] = [];
  const one = async ([index, item]: [number, T]): Promise<void> => void (results[index] = await work(item));
  await Readable.from([...items].entries()).forEach(one, { concurrency: atOnce });
  return results;
}
