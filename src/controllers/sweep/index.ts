import { CLUSTER_DEPROVISIONS } from "../../api/clusterdeprovision.js";
import { SWEEPS, type Sweep } from "../../api/sweep.js";
import { messageOf } from "../../engine/errors.js";
import { Cache } from "../../kube/cache.js";
import { hasStatus } from "../../kube/errors.js";
import { objectKey } from "../../kube/objects.js";
import { WorkQueue } from "../../kube/queue.js";
import type { Controller } from "../controller.js";
import { ambientRule } from "../tenancy/access.js";
import { createSweepMetrics } from "./metrics.js";
import { reconcile } from "./reconcile.js";
import { isCompleted, type Request, SWEEP_UID } from "./requests.js";

/** Each holds an account's whole inventory while it searches. */
const CONCURRENCY = 3;
/** Requests complete in crowds, and are counted together. */
const COUNT_AFTER_MS = 1000;

export interface SweepSettings {
  readonly ambientNamespaces: readonly string[];
  readonly denyAccounts: readonly string[];
}

const intent = (sweep: Sweep | undefined): string => `${sweep?.metadata.uid} ${sweep?.metadata.generation}`;

export function sweepController({ ambientNamespaces, denyAccounts }: SweepSettings): Controller {
  return async (base) => {
    let last: Promise<unknown> = Promise.resolve();
    const alone = <T>(work: () => Promise<T>): Promise<T> => (last = last.then(work, work));
    const context = { ...base, denyAccounts, alone, allowsAmbient: ambientRule(ambientNamespaces) };
    const { leadership, log } = context;
    const { client, signal } = leadership;
    const passes = new Map<string, AbortController>();
    const metrics = createSweepMetrics(context.registry, () => sweeps.values());
    const queue = new WorkQueue({
      signal,
      concurrency: CONCURRENCY,
      backoffMs: [1000, 300_000],
      async work(key) {
        const [namespace, name = ""] = key.split("/");
        const controller = new AbortController();
        passes.set(key, controller);
        return reconcile(context, metrics, { namespace, name }, controller.signal).finally(() => passes.delete(key));
      },
      onError: (key, error) =>
        log[hasStatus(error, 404, 409, 422) ? "debug" : "warn"]({ sweep: key }, messageOf(error)),
    });
    let warned = false;
    // Not among the checks of health, since an image may be newer than its roles.
    const sweeps: Cache<Sweep> = new Cache<Sweep>(client, SWEEPS, {
      trim: (sweep) => ({ ...sweep, status: { ...sweep.status, clusters: undefined } }),
      onChange(key, after, before) {
        if (intent(after) === intent(before)) return;
        passes.get(key)?.abort();
        queue.add(key);
      },
      onError(error) {
        log[warned ? "debug" : "warn"](`Cannot watch Sweeps: ${messageOf(error)}`);
        warned = hasStatus(error, 403);
      },
    });
    const requests = new Cache<Request>(client, CLUSTER_DEPROVISIONS, {
      labelSelector: SWEEP_UID,
      pageSize: 50,
      trim: ({ apiVersion, kind, metadata, status }) => ({
        apiVersion,
        kind,
        metadata,
        status: status && { observedGeneration: -1, completed: status.completed },
      }),
      onChange(_, after, before) {
        if (after && isCompleted(after) === (before !== undefined && isCompleted(before))) return;
        const { namespace, ownerReferences: [owner] = [] } = (after ?? before)?.metadata ?? {};
        if (owner) queue.add(objectKey({ namespace, name: owner.name }), COUNT_AFTER_MS);
      },
    });
    await Promise.all([sweeps.run(signal), requests.run(signal)]);
    for (const pass of passes.values()) pass.abort();
  };
}
