/** Works on so many items at once, and gives the results in their order. A failure rejects, and nothing starts after. */
export async function inParallel<T, R>(items: Iterable<T>, work: (item: T) => Promise<R>, atOnce = 10): Promise<R[]> {
  const results: R[] = [];
  const queue = [...items].entries();
  let ended = false;
  // Not a stream's `map`, in which one slow item holds up those behind it.
  const worker = async (): Promise<void> => {
    for (const [index, item] of queue) if (!ended) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: atOnce }, worker)).finally(() => (ended = true));
  return results;
}
