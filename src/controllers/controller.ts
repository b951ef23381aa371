import type { Logger } from "pino";
import type { Registry } from "prom-client";
import type { EventRecorder } from "../kube/events.js";
import type { Leadership } from "../kube/lease.js";

export const LEASE_NAME = "teardown";

/** What a controller is given. It exists only while this process leads. */
export interface ControllerContext {
  readonly leadership: Leadership;
  /** The operator's own. */
  readonly namespace: string;
  readonly log: Logger;
  readonly events: EventRecorder;
  readonly registry: Registry;
  /** Each controller adds its caches. The operator is degraded while one of them has an error. */
  readonly health: Set<{ readonly error: unknown }>;
}

/** Runs until the leadership ends. If it rejects, the process exits. */
export type Controller = (context: ControllerContext) => Promise<void>;
