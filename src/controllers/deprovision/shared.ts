import type { Logger } from "pino";
import type { Spec } from "../../api/clusterdeprovision.js";
import type { RunEvent } from "../../engine/events.js";
import type { ControllerContext } from "../controller.js";
import type { Jobs } from "./jobs.js";
import type { Metrics } from "./metrics.js";
import type { OwnNodes } from "./own-cluster.js";
import type { Capacity } from "./pace.js";

/** What the workers of all requests share. */
export interface Shared extends ControllerContext {
  readonly runner: NonNullable<Spec["runner"]>;
  readonly capacity: Capacity;
  readonly jobs: Jobs;
  readonly metrics: Metrics;
  allowsAmbient(namespace: string): boolean;
  ownNodes(isRetry: boolean): Promise<OwnNodes>;
  logEvent(log: Logger, event: RunEvent): void;
  /** How often a failed request's inputs are looked at. */
  pollMs(): number;
}
