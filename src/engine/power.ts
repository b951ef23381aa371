/** Powers off the machines whose deletion is a second step. The next discovery then sees them at rest. */
import { Failure, isClass, messageOf } from "./errors.js";
import type { Node } from "./graph.js";
import type { Purpose } from "./journal.js";
import type { Ledger } from "./ledger.js";
import { inParallel } from "./parallel.js";
import type { Runtime } from "./runtime.js";

export const mustStop = ({ kind, resource }: Node): boolean => kind.stop !== undefined && resource.running === true;

/** Whether it is a machine that can still make things. */
export const isCreator = (node: Node): boolean => node.kind.role === "machine" && (!node.kind.stop || mustStop(node));

export class Power {
  private readonly stopped = new Set<string>();

  constructor(
    private readonly runtime: Runtime,
    private readonly ledger: Ledger,
  ) {}

  /** Says whether any has stopped for the first time. One that is started again and again is no progress. */
  async off(machines: readonly Node[], context: unknown): Promise<boolean> {
    const { runtime, ledger, stopped } = this;
    const before = stopped.size;
    await runtime.within(inParallel(machines, (node) => this.stop(node, context), machines[0]?.kind.concurrency));
    if (stopped.size > before) ledger.progressAt = runtime.clock.now();
    return stopped.size > before;
  }

  private async stop(node: Node, context: unknown): Promise<void> {
    const { runtime, ledger, stopped } = this;
    const { kind, resource, entry, key } = node;
    ledger.began(node);
    ledger.waiting(node, stopped.has(key) ? "it has been started again" : "it is being powered off");
    try {
      const purpose = (): Purpose => ({ step: "stop", resources: [entry] });
      await runtime.serving(purpose, async () => kind.stop?.(context, resource));
      stopped.add(key);
    } catch (error) {
      if (error instanceof Failure) throw error;
      if (isClass(error, "gone", "inUse", "throttled", "transient")) ledger.stalled(node, error.message);
      else ledger.failed(node, messageOf(error));
    }
  }
}
