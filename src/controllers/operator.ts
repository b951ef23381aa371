import { once } from "node:events";
import type { Logger } from "pino";
import { collectDefaultMetrics, Gauge, Registry } from "prom-client";
import { messageOf } from "../engine/errors.js";
import { KubeClient } from "../kube/client.js";
import { loadKubeConfig } from "../kube/config.js";
import { EventRecorder } from "../kube/events.js";
import { acquireLease, type Leadership } from "../kube/lease.js";
import type { Controller } from "./controller.js";
import { type Address, type Reply, serve } from "./endpoints.js";

const DEFAULT_NAMESPACE = "teardown-system";

export interface OperatorOptions {
  readonly kubeconfig?: string;
  readonly namespace?: string;
  readonly leaseDurationMs: number;
  readonly healthAddress?: Address;
  readonly metricsAddress?: Address;
  readonly log: Logger;
  /** Asks for a clean stop. */
  readonly signal: AbortSignal;
}

/**
 * Waits for the Lease, then runs the controllers. It resolves after a clean stop, with the Lease released, and
 * rejects if the leadership is lost: a fresh process is the safe way back.
 */
export async function runOperator(controllers: readonly Controller[], options: OperatorOptions): Promise<void> {
  const { log, signal } = options;
  const client = KubeClient.from(loadKubeConfig(options.kubeconfig));
  const namespace = options.namespace ?? client.namespace ?? DEFAULT_NAMESPACE;
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  const leader = new Gauge({ name: "teardown_leader", help: "1 while this replica leads.", registers: [registry] });
  const health = new Set<{ readonly error: unknown }>();
  let leaseProblem: string | undefined = "The Lease has not been read yet.";

  // A standby is ready, or no rollout could finish.
  const ready = (): Reply => {
    const problem = leaseProblem ?? [...health].find(({ error }) => error !== undefined)?.error;
    return problem === undefined ? { status: 200, body: "ok\n" } : { status: 503, body: `${messageOf(problem)}\n` };
  };
  const metrics = async (): Promise<Reply> => ({
    status: 200,
    body: await registry.metrics(),
    contentType: registry.contentType,
  });
  const servers = await serve([
    [options.healthAddress, { "/healthz": () => ({ status: 200, body: "ok\n" }), "/readyz": ready }],
    [options.metricsAddress, { "/metrics": metrics }],
  ]);

  let leadership: Leadership | undefined;
  try {
    log.info({ server: client.server, namespace }, "Waiting for the Lease");
    leadership = await acquireLease(client, {
      namespace,
      name: "teardown",
      durationMs: options.leaseDurationMs,
      signal,
      onHolder(holder) {
        leaseProblem = undefined;
        log.info({ holder }, "Another replica leads");
      },
      onProblem(problem) {
        leaseProblem = problem;
        if (problem) log.error(problem);
      },
    });
    leaseProblem = undefined;
    leader.set(1);
    log.info({ identity: leadership.identity }, "Leading");
    const events = new EventRecorder(leadership.client, (error) => log.warn(`An event was lost: ${messageOf(error)}`));
    const context = { leadership, namespace, log, events, registry, health };
    const ended = AbortSignal.any([signal, leadership.signal]);
    const end = ended.aborted ? Promise.resolve() : once(ended, "abort");
    await Promise.race([end, ...controllers.map((controller) => controller(context).then(() => end))]);
    leadership.signal.throwIfAborted();
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    leader.set(0);
    await leadership?.release();
    for (const server of servers) server.close().closeAllConnections();
    client.close();
  }
  log.info("Stopped");
}
