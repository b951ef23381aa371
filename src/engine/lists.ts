/** One field of each item. A list that a reply leaves out counts as empty. */
export function pluck<T, K extends keyof T>(items: readonly T[] | undefined, key: K): T[K][] {
  return (items ?? []).map((item) => item[key]);
}

/** A look-up of the items that have a key. An item may have several keys, or none. */
export function groupBy<T>(
  items: Iterable<T>,
  keysOf: (item: T) => string | undefined | readonly (string | undefined)[],
): (key: string | undefined) => readonly T[] {
  const groups = new Map<string | undefined, T[]>();
  for (const item of items) {
    for (const key of new Set([keysOf(item)].flat())) if (key && !groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return (key) => groups.get(key) ?? [];
}

export function except<T>(items: Iterable<T>, known: Iterable<T>): T[] {
  const excluded = new Set(known);
  return [...items].filter((item) => !excluded.has(item));
}

/** What `map` has under `key`, which `make` supplies the first time. */
export function remember<K, V>(
  map: Pick<Map<K, V>, "get"> & { set(key: K, value: V): unknown },
  key: K,
  make: () => V,
): V {
  const value = map.get(key) ?? make();
  map.set(key, value);
  return value;
}

/** The items in groups that have the same key, in the order in which the keys first come. */
export function partition<T>(items: Iterable<T>, keyOf: (item: T) => unknown): [T, ...T[]][] {
  const groups = new Map<unknown, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}
