import { remember } from "../../../engine/lists.js";
import type { VCenter } from "../client/vcenter.js";

/** What one discovery has read in a vCenter, and the next need not read again. */
export function memory<T>(): (vCenter: VCenter) => Map<string, T> {
  const maps = new WeakMap<VCenter, Map<string, T>>();
  return (vCenter) => remember(maps, vCenter, () => new Map<string, T>());
}
