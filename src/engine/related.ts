import { type Graph, isOwned } from "./graph.js";
import { keyOf, type Ref } from "./model.js";
import type { Related } from "./report.js";

/**
 * Adds to `named` what a discovery shows to point at the cluster, or very likely to belong to it. Earlier entries stay:
 * once the resources through which they were found are `deleted`, no discovery can tell any more.
 */
export function nameRelated(named: Map<string, Related>, graph: Graph, deleted: ReadonlyMap<string, unknown>): void {
  const isToGo = (ref: Ref): boolean => {
    const node = graph.get(keyOf(ref));
    return node ? isOwned(node) && !node.kept : deleted.has(keyOf(ref));
  };
  for (const node of graph.values()) {
    const { key, entry, resource } = node;
    const { related, state } = resource;
    if (isOwned(node) || state === "deleting" || deleted.has(key)) named.delete(key);
    else if (related && (related.to?.some(isToGo) ?? true)) named.set(key, { ...entry, reason: related.reason });
  }
}
