/** What follows from one discovery. It calls nothing, and reads no clock. */
import { isDoomed, type Node } from "./graph.js";

export interface Situation {
  readonly nodes: readonly Node[];
  /** Every kind was listed, and nothing of the cluster is blocked. */
  readonly hopeful: boolean;
  /** The discovery began after the last machine had ended and the cloud's lag had passed. */
  readonly settled: boolean;
}

export type Step =
  | { readonly next: "delete"; readonly work: readonly Node[] }
  /** For the listings to catch up, since a machine that has just ended may have made more. */
  | { readonly next: "wait" }
  | { readonly next: "end"; readonly outcome: "Completed" | "Incomplete" };

export function nextStep({ nodes, hopeful, settled }: Situation): Step {
  const doomed = nodes.filter(isDoomed);
  const work = doomed.filter((node) => node.kind.role !== "last");
  if (work.length > 0) return { next: "delete", work };
  if (!hopeful) return { next: "end", outcome: "Incomplete" };
  if (!settled) return { next: "wait" };
  return doomed.length > 0 ? { next: "delete", work: doomed } : { next: "end", outcome: "Completed" };
}
