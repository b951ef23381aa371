/** What the cloud deletes along with a resource, and what must be taken out of that first. */
import { type Graph, isDoomed, type Node } from "./graph.js";
import { keyOf, type Ref } from "./model.js";

/** The resources that deleting `first` takes, however deep that goes, each with those of its own that must survive. */
export function cascadeOf(
  first: Node,
  graph: Graph,
  skipKinds: readonly string[],
  isGone: (node: Node) => boolean = () => false,
): { readonly node: Node; readonly survivors: readonly Ref[] }[] {
  const [reached, cascade] = [new Set([first]), []] as [Set<Node>, { node: Node; survivors: Ref[] }[]];
  for (const node of reached) {
    if (isGone(node)) continue;
    const { takes = [], mayTake = [] } = node.resource;
    const survivors = takes.filter((ref) => {
      const taken = graph.get(keyOf(ref));
      if (taken && isDoomed(taken)) reached.add(taken);
      return taken ? !isDoomed(taken) : skipKinds.includes(ref.kind);
    });
    survivors.push(...mayTake.filter((ref) => graph.get(keyOf(ref))?.kept));
    cascade.push({ node, survivors });
  }
  return cascade;
}

/** All that may go with `first`: what it takes, and what then goes by itself. */
export function takenAlong(first: Node, graph: Graph, isGone: (node: Node) => boolean): Node[] {
  const reached = new Set([first]);
  const listed = (refs: readonly Ref[] = []): Node[] => refs.flatMap((ref) => graph.get(keyOf(ref)) ?? []);
  for (const { resource, holds } of reached) {
    const passive = holds.filter((held) => held.resource.state === "passive");
    const unclaimed = listed(resource.mayTake).filter(({ kept }) => !kept);
    for (const node of [...[...listed(resource.takes), ...passive].filter(isDoomed), ...unclaimed]) {
      if (!isGone(node)) reached.add(node);
    }
  }
  return [...reached].slice(1);
}
