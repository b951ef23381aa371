import { timestamp } from "./objects.js";

export interface Condition {
  type: string;
  status: "True" | "False" | "Unknown";
  reason: string;
  message: string;
  lastTransitionTime: string;
  observedGeneration?: number;
}

export interface Verdict {
  readonly type: string;
  readonly status: boolean;
  readonly reason: string;
  readonly message: string;
}

/**
 * `previous` with these verdicts in place; other types stay. `lastTransitionTime` moves only when a status does, so
 * the result equals `previous` if nothing has changed.
 */
export function setConditions(
  previous: readonly Condition[] | undefined,
  verdicts: readonly Verdict[],
  observedGeneration?: number,
): Condition[] {
  const conditions = new Map(previous?.map((condition) => [condition.type, condition]));
  for (const { type, status: holds, reason, message } of verdicts) {
    const status = holds ? "True" : "False";
    const old = conditions.get(type);
    const lastTransitionTime = old?.status === status ? old.lastTransitionTime : timestamp();
    const generation = observedGeneration === undefined ? {} : { observedGeneration };
    conditions.set(type, { type, status, reason, message, lastTransitionTime, ...generation });
  }
  return [...conditions.values()];
}
