import { hash } from "node:crypto";

/**
 * Each run holds its discovery for as long as it deletes, and an account-wide listing is nearly the same in all of
 * them. Without this, each would hold its own copy, and the reply that it came from.
 */
const known = new Map<string, WeakRef<object>>();
const forget = new FinalizationRegistry<string>((key) => {
  if (!known.get(key)?.deref()) known.delete(key);
});

/** Equal items, of which the process keeps one copy while any run needs it. Each must be plain data with an ID. */
export function interned<T extends object>(items: readonly T[]): T[] {
  return items.map((item) => {
    const key = hash("sha256", JSON.stringify(item), "base64");
    const earlier = known.get(key)?.deref();
    if (earlier) return earlier as T;
    // A string that was cut from a reply keeps the whole reply in memory.
    const copy = structuredClone(item);
    known.set(key, new WeakRef(copy));
    forget.register(copy, key);
    return copy;
  });
}
