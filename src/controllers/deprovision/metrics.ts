/** The totals. No label here names a resource, a namespace or a cluster, so the number of series is bounded. */
import { Counter, Gauge, Histogram, type Registry } from "prom-client";
import type { Status } from "../../api/clusterdeprovision.js";
import type { Spec } from "../../api/deprovision-spec.js";
import type { RunEvent } from "../../engine/events.js";
import { FAILURES, SUCCESSES } from "../../engine/report.js";
import { PLATFORMS } from "../../platforms/registry.js";
import type { Capacity } from "./pace.js";

const CAUSES = ["ResourceDeleted", "NamespaceDeleted"] as const;

export interface Metrics {
  see(platform: string, event: RunEvent): void;
  deleted(platform: string, count: number): void;
  ended(platform: string, outcome: string, seconds: number): void;
  abandoned(cause: (typeof CAUSES)[number]): void;
}

/** Hive's requests store no `Degraded`. */
const isFailing = ({ conditions = [] }: Status): boolean =>
  conditions.some(({ type, status }) => type === "DeprovisionFailed" && status === "True");

/** `open` gives the statuses of the requests that are being served. */
export function createMetrics(registry: Registry, capacity: Capacity, open: () => Status[]): Metrics {
  const registers = [registry];
  const counter = (name: string, help: string, ...labelNames: string[]): Counter =>
    new Counter({ name: `teardown_${name}_total`, help, labelNames, registers });
  const gauge = (name: string, help: string, read: () => number): Gauge =>
    new Gauge({
      name: `teardown_${name}`,
      help,
      registers,
      collect() {
        this.set(read());
      },
    });

  const runs = counter("runs", "Attempts that have ended.", "platform", "outcome");
  const duration = new Histogram({
    name: "teardown_run_duration_seconds",
    help: "How long attempts took.",
    labelNames: ["platform", "outcome"],
    buckets: [1, 5, 15, 30, 60, 120, 300, 600, 1200, 1800, 3600],
    registers,
  });
  const deleted = counter("resources_deleted", "Cloud resources deleted.", "platform");
  const calls = counter("cloud_calls", "Requests that this process sent to a cloud.", "platform", "action", "result");
  const throttles = counter("cloud_throttles", "Requests that a cloud throttled.", "platform");
  const abandoned = counter("abandoned_runs", "Requests deleted before they had completed.", "cause");
  // A series that starts at 1 shows no increase.
  for (const cause of CAUSES) abandoned.inc({ cause }, 0);
  for (const { name: platform } of PLATFORMS) {
    for (const outcome of [...SUCCESSES, ...FAILURES]) runs.inc({ platform, outcome }, 0);
    duration.zero({ platform, outcome: "Completed" });
    deleted.inc({ platform }, 0);
  }
  gauge("queue_depth", "Attempts that wait for a turn.", () => capacity.queued);
  gauge("runs_active", "Attempts at work in this process.", () => capacity.turns.active);
  gauge(
    "runs_waiting",
    "Attempts in this process that only wait for the cloud.",
    () => capacity.underWay - capacity.turns.active,
  );
  gauge("deprovisions_blocked", "Requests whose last attempt failed.", () => open().filter(isFailing).length);
  gauge("resources_remaining", "Cloud resources that unfinished requests have yet to delete.", () =>
    open().reduce((sum, { progress }) => sum + (progress?.remaining ?? 0), 0),
  );

  return {
    see(platform, event) {
      if (event.type === "deleted") deleted.inc({ platform });
      if (event.type !== "call") return;
      calls.inc({ platform, action: event.action, result: event.result });
      throttles.inc({ platform }, event.result === "throttled" ? 1 : 0);
    },
    deleted: (platform, count) => deleted.inc({ platform }, Math.max(0, count)),
    ended(platform, outcome, seconds) {
      runs.inc({ platform, outcome });
      duration.observe({ platform, outcome }, seconds);
    },
    abandoned: (cause) => abandoned.inc({ cause }),
  };
}

/** It never throws, so that a request for an unknown platform can be told so. */
export const platformLabel = ({ platform }: Spec): string => Object.keys(platform).find((name) => platform[name]) ?? "";
