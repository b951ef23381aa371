import { once } from "node:events";
import type { Logger } from "pino";
import { collectDefaultMetrics, Gauge, Registry } from "prom-client";
import { messageOf } from "../engine/errors.js";
import { KubeClient } from "../kube/client.js";
import { openKubeConfig } from "../kube/config.js";
import { EventRecorder } from "../kube/events.js";
import { acquireLease } from "../kube/lease.js";
import { clusterOperatorController } from "./cluster-operator.js";
import { type Controller, type ControllerContext, LEASE_NAME } from "./controller.js";
import { type DeprovisionSettings, deprovisionController } from "./deprovision/index.js";
import { type Address, type Reply, serve } from "./endpoints.js";
import { provisioningController } from "./provisioning/index.js";
import { sweepController } from "./sweep/index.js";

const DEFAULT_NAMESPACE = "teardown-system";
/** Few enough that the API server, which queues by user, has no queue of ours before a renewal either. */
const MOST_REQUESTS = 12;

export interface OperatorOptions {
  readonly kubeconfig?: string;
  readonly namespace?: string;
  readonly leaseDurationMs: number;
  readonly healthAddress?: Address;
  readonly metricsAddress?: Address;
  readonly deprovision: DeprovisionSettings;
  readonly log: Logger;
  /** Asks for a clean stop. */
  readonly signal: AbortSignal;
}

/**
 * Runs the controllers whenever this process holds the Lease. A leader that loses it drops all that it was doing, and
 * stands by like any other replica. It resolves after a clean stop, with the Lease released.
 */
export async function runOperator(options: OperatorOptions): Promise<void> {
  const { log, signal } = options;
  const controllers = [
    deprovisionController(options.deprovision),
    sweepController(options.deprovision),
    provisioningController,
    clusterOperatorController,
  ];
  const config = await openKubeConfig(options.kubeconfig);
  // The Lease has a connection of its own, and waits for no turn.
  const client = KubeClient.from(config);
  const workClient = KubeClient.from(config).bounded(MOST_REQUESTS);
  const namespace = options.namespace ?? client.namespace ?? DEFAULT_NAMESPACE;
  const always = new Registry();
  collectDefaultMetrics({ register: always });
  const leader = new Gauge({ name: "teardown_leader", help: "1 while this replica leads.", registers: [always] });
  let term: ControllerContext | undefined;
  let leaseProblem: string | undefined = "The Lease has not been read yet.";

  // A standby is ready, or no rollout could finish.
  const ready = (): Reply => {
    const problem = leaseProblem ?? [...(term?.health ?? [])].find(({ error }) => error !== undefined)?.error;
    return problem === undefined ? { status: 200, body: "ok\n" } : { status: 503, body: `${messageOf(problem)}\n` };
  };
  const metrics = async (): Promise<Reply> => {
    leader.set(term ? 1 : 0);
    const all = Registry.merge(term ? [always, term.registry] : [always]);
    return { status: 200, body: await all.metrics(), contentType: all.contentType };
  };
  const servers = await serve([
    [options.healthAddress, { "/healthz": () => ({ status: 200, body: "ok\n" }), "/readyz": ready }],
    [options.metricsAddress, { "/metrics": metrics }],
  ]);

  try {
    while (!signal.aborted) {
      log.info({ server: client.server, namespace }, "Waiting for the Lease");
      const leadership = await acquireLease(client, {
        namespace,
        name: LEASE_NAME,
        durationMs: options.leaseDurationMs,
        signal,
        workClient,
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
      log.info({ identity: leadership.identity }, "Leading");
      const events = new EventRecorder(leadership.client, (error) =>
        log.warn(`An event was lost: ${messageOf(error)}`),
      );
      term = { leadership, namespace, log, events, registry: new Registry(), health: new Set() };
      await lead(controllers, term, signal).finally(() => leadership.release());
      term = undefined;
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    for (const server of servers) server.close().closeAllConnections();
    client.close();
    workClient.close();
  }
  log.info("Stopped");
}

/** Resolves when the leadership is lost or a stop is asked for, and rejects if a controller does. */
async function lead(controllers: readonly Controller[], context: ControllerContext, stop: AbortSignal): Promise<void> {
  const lost = context.leadership.signal;
  const ended = AbortSignal.any([stop, lost]);
  if (ended.aborted) return;
  const end = once(ended, "abort");
  await Promise.race([end, ...controllers.map((controller) => controller(context).then(() => end))]);
  if (lost.aborted) context.log.warn(`No longer leading: ${messageOf(lost.reason)}`);
}
