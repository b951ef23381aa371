/** Marks the data that a run keeps on request, so that no sweep takes it for a leak. */
import { clauseOf, orElse } from "./errors.js";
import type { Graph, Node } from "./graph.js";
import type { Purpose } from "./journal.js";
import { KEEP_TAG, KEPT_TAG } from "./keep.js";
import { categoryOf, isTagged } from "./model.js";
import { inParallel } from "./parallel.js";
import { describe } from "./report.js";
import type { Runtime } from "./runtime.js";

/** A backup and what stays by design are kept by any run, and a boot disk is data once its machine has gone. */
function needsMark({ kind, resource, kept, ownership, users }: Node): boolean {
  const saved = resource.keep ?? resource.backup ?? [KEEP_TAG, KEPT_TAG].find((key) => isTagged(resource, key));
  const precious = categoryOf(kind) === "data" || (kind.brought === true && !users.some((user) => user.kept));
  return kept !== undefined && ownership.verdict === "ours" && precious && saved === undefined;
}

export class KeptMarks {
  private readonly tried = new Set<string>();

  constructor(private readonly runtime: Runtime) {}

  /** What cannot be marked is a warning. */
  async write({ graph, context }: { readonly graph: Graph; readonly context: unknown }): Promise<void> {
    const { runtime, tried } = this;
    const due = [...graph.values()].filter((node) => !tried.has(node.key) && needsMark(node));
    const faults = await inParallel(due, async ({ key, kind, resource, entry }) => {
      tried.add(key);
      const fault = (cause: string): string[] => [
        `${describe(entry)} is kept, but is not marked ${KEPT_TAG}, so a sweep may delete it: ${cause}.`,
      ];
      if (!kind.addTag) return fault("teardown cannot tag this kind");
      const purpose = (): Purpose => ({ step: "keep", resources: [entry] });
      const marking = runtime.serving(purpose, async () => kind.addTag?.(context, resource, KEPT_TAG, "true"));
      return orElse(
        marking.then(() => []),
        (error) => fault(clauseOf(error)),
      );
    });
    runtime.warnEach(faults.flat());
  }
}
