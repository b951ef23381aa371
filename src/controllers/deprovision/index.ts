/** The ClusterDeprovision controller: it keeps one worker for the present revision of each unfinished request. */

import { CLUSTER_DEPROVISIONS } from "../../api/clusterdeprovision.js";
import { messageOf } from "../../engine/errors.js";
import { WorkQueue } from "../../kube/queue.js";
import type { Controller } from "../controller.js";
import { ambientRule } from "../tenancy/access.js";
import { ownNodesReader } from "../tenancy/own-cluster.js";
import { abandon } from "./abandon.js";
import { HIVE_VERSION, hiveApi } from "./hive/index.js";
import { Jobs } from "./jobs/index.js";
import type { JobSettings } from "./jobs/settings.js";
import { createMetrics } from "./metrics.js";
import { ownApi } from "./own-api.js";
import { Capacity } from "./pace.js";
import { isSettled, type Source } from "./request.js";
import { createRequestMetrics } from "./request-metrics.js";
import type { Shared } from "./shared.js";
import { Worker } from "./worker.js";

/** Failed requests poll their inputs this often, and less often if that would pass 10 polls a second. */
const POLL_MS = 2000;
const POLL_SPACING_MS = 100;

export interface DeprovisionSettings extends Pick<Shared, "runner" | "logEvent" | "denyAccounts"> {
  readonly concurrency: number;
  readonly job: JobSettings;
  /** Globs. */
  readonly ambientNamespaces: readonly string[];
  readonly hive: "off" | "dryRun" | "serve";
}

export function deprovisionController(settings: DeprovisionSettings): Controller {
  return async (context) => {
    const { client, signal } = context.leadership;
    const workers = new Map<string, Worker>();
    const queues = new Map<string, WorkQueue>();
    const statuses = (): Worker["status"][] =>
      [...workers.values()].filter(({ request }) => !request.spec.dryRun).map(({ status }) => status);
    const synced = new Set<Source>();
    createRequestMetrics(context.registry, () => [...synced].flatMap((source) => source.standings()));
    const capacity = new Capacity(settings.concurrency);
    const jobs = new Jobs(context, settings.job, (apiVersion, key) => queues.get(apiVersion)?.add(key));
    const shared: Shared = {
      ...context,
      ...settings,
      capacity,
      jobs,
      metrics: createMetrics(context.registry, capacity, statuses),
      allowsAmbient: ambientRule(settings.ambientNamespaces),
      ownNodes: ownNodesReader(client),
      pollMs: () => Math.max(POLL_MS, (workers.size - capacity.underWay - capacity.queued) * POLL_SPACING_MS),
    };

    async function reconcile(apiVersion: string, source: Source, key: string, inherited: boolean): Promise<void> {
      await source.synced;
      const id = `${apiVersion} ${key}`;
      const found = source.get(key);
      const request = "absent" in found ? undefined : found;
      const uid = request?.object.metadata.uid;
      const worker = workers.get(id);
      if (worker) {
        const deleted = "absent" in found ? found.deleted : uid !== worker.request.object.metadata.uid;
        if (deleted || request?.revision !== worker.request.revision || isSettled(request)) workers.delete(id);
        if (deleted) await abandon(worker, shared);
        else if (!workers.has(id)) worker.stop();
      }
      if ("absent" in found) context.log.debug({ apiVersion, deprovision: key }, `Not served: ${found.absent}`);
      if (request && !isSettled(request) && !workers.has(id) && !signal.aborted)
        workers.set(id, new Worker(request, shared, inherited));
      if (apiVersion !== HIVE_VERSION || settings.hive === "serve") await jobs.stopStrays(apiVersion, key, request);
    }

    function serve(apiVersion: string, open: (onChange: (key: string) => void) => Source): Promise<unknown> {
      const backlog = new Set<string>();
      const source: Source = open((key) => {
        if (!synced.has(source)) backlog.add(key);
        queue.add(key);
      });
      void source.synced.then(() => synced.add(source));
      const queue = new WorkQueue({
        signal,
        concurrency: 50,
        work: (key) => reconcile(apiVersion, source, key, backlog.delete(key)),
        onError: (key, error) => context.log.warn({ apiVersion, deprovision: key }, messageOf(error)),
      });
      queues.set(apiVersion, queue);
      return source.run();
    }

    await Promise.all([
      serve(CLUSTER_DEPROVISIONS.apiVersion, (onChange) => ownApi(context, onChange)),
      settings.hive !== "off" &&
        serve(HIVE_VERSION, (onChange) => hiveApi(context, onChange, settings.hive === "dryRun")),
      jobs.cache.run(signal),
    ]);
  };
}
