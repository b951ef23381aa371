import { perDiscovery } from "../../../engine/discovery.js";
import { remember } from "../../../engine/lists.js";
import type { Context } from "../context.js";

/** `perDiscovery`, once for each key. */
export function perKey<Key, T>(read: (context: Context, key: Key) => T): (context: Context, key: Key) => T {
  const results = perDiscovery<Context, Map<Key, T>>(() => new Map());
  return (context, key) => remember(results(context), key, () => read(context, key));
}
