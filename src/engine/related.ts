import { type Graph, isOwned, type Node } from "./graph.js";
import { keyOf, type Ref } from "./model.js";
import type { Related } from "./report.js";

/** What a run has seen that is not the cluster's, but points at it or very likely belongs to it. */
export class Relations {
  private readonly named = new Map<string, { readonly node: Node; readonly reason: string }>();

  get list(): Related[] {
    return [...this.named.values()].map(({ node, reason }) => ({ ...node.entry, reason }));
  }

  /** Takes in a new discovery. `unlisted` are the kinds that it says nothing about. */
  adopt(graph: Graph, unlisted: ReadonlySet<string>, deleted: ReadonlyMap<string, unknown>): void {
    for (const [key, { node }] of this.named) {
      const present = graph.get(key);
      // Once what it pointed at is deleted, no discovery can tell any more.
      const unknowable = node.resource.related?.to !== undefined || unlisted.has(node.kind.name);
      if (!unknowable || (present && isOwned(present))) this.named.delete(key);
    }
    const isToGo = (ref: Ref): boolean => {
      const node = graph.get(keyOf(ref));
      return node ? isOwned(node) && !node.kept : deleted.has(keyOf(ref));
    };
    for (const node of graph.values()) {
      const { related, state } = node.resource;
      if (!related || isOwned(node) || state === "deleting" || deleted.has(node.key)) continue;
      if (related.to?.some(isToGo) ?? true) this.named.set(node.key, { node, reason: related.reason });
    }
  }
}
