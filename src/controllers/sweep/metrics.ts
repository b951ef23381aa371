/** A series for each Sweep, of which a hub has few. None names a cluster. */
import { Counter, Gauge, type Registry } from "prom-client";
import type { Sweep } from "../../api/sweep.js";

export interface SweepMetrics {
  ended(outcome: string): void;
}

/** `sweeps` gives them as the server has them, so that a new leader reports what the last one found. */
export function createSweepMetrics(registry: Registry, sweeps: () => Sweep[]): SweepMetrics {
  const registers = [registry];
  function gauge(
    name: string,
    help: string,
    labelNames: string[],
    read: (sweep: Sweep) => [labels: object, value?: number][],
  ): Gauge {
    return new Gauge({
      name: `teardown_sweep_${name}`,
      help,
      labelNames: ["sweep_namespace", "sweep", ...labelNames],
      registers,
      collect() {
        this.reset();
        for (const sweep of sweeps()) {
          const own = { sweep_namespace: sweep.metadata.namespace, sweep: sweep.metadata.name };
          for (const [labels, value] of read(sweep)) if (value !== undefined) this.set({ ...own, ...labels }, value);
        }
      },
    });
  }
  gauge("clusters", "Found and spared at the last sweep, being removed, and removed in all.", ["state"], ({ status }) =>
    (["found", "spared", "active", "removed"] as const).map((state) => [{ state }, status[state]]),
  );
  gauge("next_timestamp_seconds", "When it sweeps next.", [], ({ status: { nextSweepTime } }) => [
    [{}, nextSweepTime === undefined ? undefined : Date.parse(nextSweepTime) / 1000],
  ]);
  gauge("failing", "1 if its last sweep failed or its spec is invalid, and otherwise 0.", ["reason"], ({ status }) => {
    const degraded = status.conditions?.find(({ type }) => type === "Degraded");
    return degraded ? [[{ reason: degraded.reason }, Number(degraded.status === "True")]] : [];
  });
  const ended = new Counter({
    name: "teardown_sweeps_total",
    help: "Sweeps that have ended.",
    labelNames: ["outcome"],
    registers,
  });
  return { ended: (outcome) => ended.inc({ outcome }) };
}
