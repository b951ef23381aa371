/** Volumes that the cluster itself wants kept. Only its API says so, and that goes with its machines. */

import { keyOfListed, type Listed } from "./discovery.js";
import { clauseOf, Failure, orElse } from "./errors.js";
import { type Graph, isOwned } from "./graph.js";
import type { Purpose } from "./journal.js";
import { KEEP_TAG } from "./keep.js";
import { isTagged } from "./model.js";
import { describe, type Entry } from "./report.js";
import type { Runtime } from "./runtime.js";

/** Why a resource is retained, if it is. */
export type Retains = (listed: Listed) => string | undefined;

/** Asks the cluster, or refuses the run. `unseen` are the kinds with data that were not listed. */
export type FindRetained = (
  found: readonly Listed[],
  unseen: readonly string[],
  warn: (message: string) => void,
) => Promise<Retains>;

export class Retention {
  /** Why each is kept, by key. */
  readonly reasons = new Map<string, string>();
  private retains?: Retains;
  private readonly tagged = new Set<string>();

  constructor(private readonly find: FindRetained) {}

  /** Takes in a discovery. Once the run has `begun`, the cluster's last answer stands. */
  async see(runtime: Runtime, found: readonly Listed[], unseen: readonly string[], begun: boolean): Promise<void> {
    if (!begun) this.retains = await runtime.within(this.find(found, unseen, (message) => runtime.warn(message)));
    for (const listed of found) {
      const reason = this.retains?.(listed);
      if (reason) this.reasons.set(keyOfListed(listed), reason);
    }
  }

  /** Tags them, so that a later run keeps them too. Throws a `Failure` if it cannot. */
  async tag(
    runtime: Runtime,
    { graph, context }: { readonly graph: Graph; readonly context: unknown },
    begun: boolean,
  ): Promise<void> {
    const due = [...graph.values()].filter(
      (node) =>
        this.reasons.has(node.key) && isOwned(node) && !this.tagged.has(node.key) && !isTagged(node.resource, KEEP_TAG),
    );
    const refusal = (entry: Entry, cause: string): Failure =>
      new Failure(
        begun ? "Incomplete" : "Refused",
        `${describe(entry)} is retained, and a later run would delete it unless it is tagged ${KEEP_TAG}, but ${cause}. Tag it, then run again.`,
      );
    const untaggable = due.find(({ kind }) => !kind.addTag);
    if (untaggable) throw refusal(untaggable.entry, "teardown cannot tag this kind");
    for (const { key, kind, resource, entry } of due) {
      const purpose = (): Purpose => ({ step: "keep", resources: [entry] });
      const tagging = runtime.serving(purpose, async () => kind.addTag?.(context, resource, KEEP_TAG, "retained"));
      await orElse(tagging, (error) => Promise.reject(refusal(entry, `that failed: ${clauseOf(error)}`)));
      this.tagged.add(key);
    }
  }
}
