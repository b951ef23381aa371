import { keyOfListed, type Listed } from "./discovery.js";
import { categoryOf, type Kind, keyOf, type Ref, type Resource } from "./model.js";
import { decideOwnership, type Ownership, UNCLAIMED } from "./ownership.js";
import type { Entry } from "./report.js";

/** Why something that should go cannot. */
export interface Block {
  readonly explain: (blockedBy: readonly Entry[]) => string;
  readonly blockedBy: Entry[];
}

export interface Node extends Listed {
  readonly key: string;
  readonly entry: Entry;
  readonly ownership: Ownership;
  /** These are deleted after this one. */
  readonly uses: Node[];
  /** These are deleted before this one. */
  readonly users: Node[];
  /** These stay if this one stays. */
  readonly holds: Node[];
  /** Whether the cloud deletes it along with one of its users. */
  taken: boolean;
  kept?: string;
  blocked?: Block;
}

export type Graph = ReadonlyMap<string, Node>;

export function isOwned(node: Node): boolean {
  return node.ownership.verdict !== "foreign";
}

/** Whether it is ours and nothing speaks against deleting it. */
export function isDoomed(node: Node): boolean {
  return node.ownership.verdict === "ours" && !node.kept && !node.blocked;
}

/** Joins single resources by what their listings say. `deleted` are the keys of what this run has deleted. */
export function buildGraph(found: readonly Listed[], deleted: readonly string[] = []): Graph {
  const live = found.filter(({ resource }) => resource.state !== "gone");
  const ended = new Set([...found.filter(({ resource }) => resource.state === "gone").map(keyOfListed), ...deleted]);
  const verdicts = decideOwnership(live, deleted);
  const graph = new Map<string, Node>();

  function add(kind: Kind, resource: Resource): Node {
    const { id, name, sizeBytes, pvc } = resource;
    const key = keyOf({ kind: kind.name, id });
    const ownership = verdicts.get(key) ?? UNCLAIMED;
    const entry = {
      kind: kind.name,
      id,
      ...(name && { name }),
      evidence: ownership.evidence,
      ...(ownership.verdict !== "foreign" && { category: categoryOf(kind, resource) }),
      ...(sizeBytes !== undefined && { sizeBytes }),
      ...(pvc && { pvc }),
    };
    const node = { kind, resource, key, entry, ownership, uses: [], users: [], holds: [], taken: false };
    graph.set(key, node);
    return node;
  }
  const listed = (refs: readonly Ref[] = []): Node[] => refs.flatMap((ref) => graph.get(keyOf(ref)) ?? []);
  const orForeign = (refs: readonly Ref[] = []): Node[] =>
    refs
      .filter((ref) => graph.has(keyOf(ref)) || !ended.has(keyOf(ref)))
      .map((ref) => graph.get(keyOf(ref)) ?? add({ name: ref.kind, list: async () => [] }, { id: ref.id, claims: [] }));

  function order(user: Node, used: Node): void {
    if (user === used) return;
    user.uses.push(used);
    user.holds.push(used);
    used.users.push(user);
  }

  for (const node of live.map(({ kind, resource }) => add(kind, resource))) {
    const { uses, needs, usedBy, neededBy, takes } = node.resource;
    for (const used of listed(uses)) order(node, used);
    for (const needed of listed(needs)) node.holds.push(needed);
    for (const user of orForeign(usedBy)) order(user, node);
    for (const user of orForeign(neededBy)) user.holds.push(node);
    for (const parent of listed(node.ownership.parents)) parent.holds.push(node);
    for (const taken of listed(takes)) {
      order(node, taken);
      taken.taken = true;
      if (!node.kind.spare) taken.holds.push(node);
    }
  }
  return graph;
}
