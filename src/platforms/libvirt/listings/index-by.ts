/** A look-up of things by key. A thing may have several keys, or none. */
export function indexBy<T>(
  things: readonly T[],
  keysOf: (thing: T) => readonly (string | undefined)[],
): (key: string | undefined) => readonly T[] {
  const index = new Map<string | undefined, T[]>();
  for (const thing of things) {
    for (const key of new Set(keysOf(thing))) if (key && !index.get(key)?.push(thing)) index.set(key, [thing]);
  }
  return (key) => index.get(key) ?? [];
}
