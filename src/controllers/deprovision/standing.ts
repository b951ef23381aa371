/** Where a request stands, read from what the server stores, so that every leader says the same. */
import type { Status } from "../../api/clusterdeprovision.js";
import type { Condition } from "../../kube/conditions.js";
import { groupOf, type KubeObject } from "../../kube/objects.js";
import { isApproved, isManual } from "./approval.js";
import { platformLabel } from "./metrics.js";
import type { RequestSpec } from "./target.js";

interface Subject {
  readonly group: string;
  readonly namespace: string;
  readonly platform: string;
}

/** Times are in seconds since the epoch. */
export interface Unfinished extends Subject {
  readonly name: string;
  readonly state: "Pending" | "Running" | "AwaitingApproval" | "Suspended" | "Blocked";
  readonly createdAt?: number;
  /** Why it is `Blocked`. */
  readonly reason?: string;
  readonly blockedAt?: number;
  readonly remaining?: number;
}

export interface FoundNothing extends Subject {
  readonly state: "FoundNothing";
  readonly completedAt?: number;
}

export type Standing = Unfinished | FoundNothing;

interface Stored {
  readonly object: KubeObject;
  readonly spec: RequestSpec;
  readonly status: Status;
}

const seconds = (time: string | undefined): number | undefined => Date.parse(time ?? "") / 1000 || undefined;

/** Undefined for what nobody need watch: a dry run, and a request that has removed its cluster or is being deleted. */
export function standingOf(request: Stored): Standing | undefined {
  const { object, spec, status } = request;
  const { namespace = "", name, generation, creationTimestamp, deletionTimestamp } = object.metadata;
  if (spec.dryRun || deletionTimestamp) return undefined;
  const subject = { group: groupOf(object), namespace, platform: platformLabel(spec) };
  const holding = (wanted: string): Condition | undefined =>
    status.conditions?.find(({ type, status }) => type === wanted && status === "True");
  if (status.completed) {
    const end = holding("Completed");
    // A Sweep has just seen the cluster with the same credentials, so somebody else has removed it.
    if (end?.reason !== "NothingFound" || spec.sweep) return undefined;
    return { ...subject, state: "FoundNothing", completedAt: seconds(end.lastTransitionTime) };
  }
  const open = { ...subject, name, createdAt: seconds(creationTimestamp), remaining: status.progress?.remaining };
  if (spec.suspend) return { ...open, state: "Suspended" };
  if (status.observedGeneration !== generation) return { ...open, state: "Pending" };
  const failure = holding("DeprovisionFailed");
  if (!failure) return { ...open, state: stageOf(request) };
  return { ...open, state: "Blocked", reason: failure.reason, blockedAt: seconds(failure.lastTransitionTime) };
}

function stageOf({ spec, status: { phase, planID, target } }: Stored): Unfinished["state"] {
  if (phase === "Planned") return "AwaitingApproval";
  if (phase) return phase === "Pending" ? "Pending" : "Running";
  // Hive's status has no phase, so its annotations must tell.
  if (isManual(spec) && planID !== undefined && !isApproved(spec, planID)) return "AwaitingApproval";
  return target ? "Running" : "Pending";
}
