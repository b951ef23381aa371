import type { Logger } from "pino";
import type { Spec } from "../../api/deprovision-spec.js";
import type { RunEvent } from "../../engine/events.js";
import type { ControllerContext } from "../controller.js";
import type { AmbientRule } from "../tenancy/access.js";
import type { OwnNodes } from "../tenancy/own-cluster.js";
import type { Jobs } from "./jobs/index.js";
import type { Metrics } from "./metrics.js";
import type { Capacity } from "./pace.js";

/** What the workers of all requests share. */
export interface Shared extends ControllerContext {
  readonly runner: NonNullable<Spec["runner"]>;
  readonly denyAccounts: readonly string[];
  readonly capacity: Capacity;
  readonly jobs: Jobs;
  readonly metrics: Metrics;
  readonly allowsAmbient: AmbientRule;
  ownNodes(isRetry: boolean): Promise<OwnNodes>;
  logEvent(log: Logger, event: RunEvent): void;
  /** How often a failed request's inputs are looked at. */
  pollMs(): number;
}
