/**
 * The series that name a request or its namespace. Only an unfinished request has its own, so their number follows the
 * work in hand and not the history. No label is `namespace`, which Prometheus sets to the operator's.
 */
import { Gauge, type Registry } from "prom-client";
import type { Standing, Unfinished } from "./standing.js";

/** How long a request that has found nothing is counted. */
const NOTHING_FOUND_SECONDS = 24 * 3600;
const REQUEST = ["api_group", "request_namespace", "request", "platform"];

const labelsOf = ({ group, namespace, name, platform }: Unfinished): Record<string, string> => ({
  api_group: group,
  request_namespace: namespace,
  request: name,
  platform,
});

export function createRequestMetrics(registry: Registry, standings: () => Standing[]): void {
  // One scrape collects all gauges in one turn of the event loop.
  let scraped: Standing[] | undefined;
  function read(): Standing[] {
    if (!scraped) queueMicrotask(() => (scraped = undefined));
    return (scraped ??= standings());
  }
  function gauge(name: string, help: string, labelNames: string[], add: (to: Gauge, one: Standing) => void): Gauge {
    return new Gauge({
      name: `teardown_${name}`,
      help,
      labelNames,
      registers: [registry],
      collect() {
        this.reset();
        for (const one of read()) add(this, one);
      },
    });
  }
  const figure = (name: string, help: string, field: "createdAt" | "blockedAt" | "remaining"): Gauge =>
    gauge(`request_${name}`, help, REQUEST, (to, one) => {
      if (one.state !== "FoundNothing" && one[field] !== undefined) to.set(labelsOf(one), one[field]);
    });

  gauge("request_state", "1 for each unfinished request.", [...REQUEST, "state", "reason"], (to, one) => {
    if (one.state !== "FoundNothing") to.set({ ...labelsOf(one), state: one.state, reason: one.reason ?? "" }, 1);
  });
  figure("created_timestamp_seconds", "When an unfinished request was created.", "createdAt");
  figure("blocked_timestamp_seconds", "Since when a blocked request has been failing.", "blockedAt");
  figure("resources_remaining", "Cloud resources that an unfinished request has yet to delete.", "remaining");
  gauge(
    "deprovisions_nothing_found",
    "Requests that completed in the last day without finding anything, and still exist.",
    ["request_namespace", "platform"],
    (to, one) => {
      if (one.state === "FoundNothing" && Date.now() / 1000 - (one.completedAt ?? 0) < NOTHING_FOUND_SECONDS)
        to.inc({ request_namespace: one.namespace, platform: one.platform });
    },
  );
}
