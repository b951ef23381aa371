import { PROVISIONINGS, type Provisioning } from "../../api/provisioning.js";
import { messageOf } from "../../engine/errors.js";
import { Cache } from "../../kube/cache.js";
import { hasStatus } from "../../kube/errors.js";
import { WorkQueue } from "../../kube/queue.js";
import type { Controller } from "../controller.js";
import { isAbandoned, reconcile } from "./reconcile.js";

const CONCURRENCY = 8;

/** All that decides what to do. A deletion raises the generation; the controller's own writes change none of it. */
function intent(object: Provisioning | undefined): string {
  return object ? `${object.metadata.uid} ${object.metadata.generation} ${isAbandoned(object)}` : "";
}

export const provisioningController: Controller = async (context) => {
  const { leadership, log, health } = context;
  const { client, signal } = leadership;
  const attempts = new Map<string, AbortController>();
  const queue = new WorkQueue({
    signal,
    concurrency: CONCURRENCY,
    backoffMs: [250, 30_000],
    async work(name) {
      const controller = new AbortController();
      attempts.set(name, controller);
      return reconcile(context, name, controller.signal).finally(() => attempts.delete(name));
    },
    onError: (name, error) =>
      log[hasStatus(error, 404, 409) ? "debug" : "error"]({ provisioning: name }, messageOf(error)),
  });
  const cache = new Cache<Provisioning>(client, PROVISIONINGS, {
    metadataOnly: true,
    onChange(name, after, before) {
      if (intent(after) === intent(before)) return;
      attempts.get(name)?.abort();
      queue.add(name);
    },
    onError: (error) => log.warn(`Cannot watch Provisionings: ${messageOf(error)}`),
  });
  health.add(cache);
  await cache.run(signal);
  for (const attempt of attempts.values()) attempt.abort();
};
