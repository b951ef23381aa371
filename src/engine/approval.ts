/** What an approval covers. It can only narrow a run: whose a resource is, each discovery decides afresh. */
import { type Graph, isDoomed, type Node } from "./graph.js";
import { keyOf, type Ref } from "./model.js";
import { counted, describe, type Entry, firstOf } from "./report.js";

/** As much of a plan as binds a run. */
export interface Approved {
  /** The run is refused anywhere else. */
  readonly place?: string;
  readonly planned: readonly Ref[];
  /** These were blocked, and may go once they are free. */
  readonly remaining: readonly Ref[];
  readonly kept: readonly Ref[];
}

const KEPT = "the approved plan keeps it";

export class Approval {
  private readonly covered: Set<string>;
  private readonly kept: ReadonlySet<string>;

  /** An `exact` one covers only what the plan lists. Any other also covers what holds no data. */
  constructor(
    plan: Approved,
    private readonly exact = false,
  ) {
    this.covered = new Set([...plan.planned, ...plan.remaining].map(keyOf));
    this.kept = new Set(plan.kept.map(keyOf));
  }

  reasonToKeep(key: string): string | undefined {
    return this.kept.has(key) ? KEPT : undefined;
  }

  /** Why a resource of the cluster may not be deleted under this approval. */
  reasonToWithhold({ key, entry }: Node): string | undefined {
    // A boot disk may outlast its machine by a discovery, and then looks like any other volume.
    if (!this.exact && entry.category !== "data") this.covered.add(key);
    if (this.covered.has(key)) return undefined;
    return `it ${entry.category === "data" ? "holds data and " : ""}is not in the approved plan; plan again to delete it`;
  }

  /** What a run would have to delete beyond this approval. */
  difference(graph: Graph): Entry[] {
    const nodes = [...graph.values()];
    const heldByDoomed = new Set(nodes.filter(isDoomed).flatMap(({ holds }) => holds));
    const isBeyond = (node: Node): boolean => {
      const { state } = node.resource;
      // What goes by itself cannot be kept once its parent is deleted.
      if (node.kept) return node.kept === KEPT && state === "passive" && heldByDoomed.has(node);
      return state !== "deleting" && this.reasonToWithhold(node) !== undefined;
    };
    return nodes.filter((node) => node.ownership.verdict === "ours" && isBeyond(node)).map(({ entry }) => entry);
  }
}

export function differenceMessage(entries: readonly Entry[]): string {
  const holding = entries.every(({ category }) => category === "data") ? " with data" : "";
  const what = `${counted(entries.length, "resource")}${holding} that the approved plan does not cover`;
  return `The cluster has ${what}: ${firstOf(entries, 5, describe)}. Nothing was deleted. Plan again, and review the difference.`;
}
