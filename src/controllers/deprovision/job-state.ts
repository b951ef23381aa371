/** What a Job, its Pod and their events say: why it does not get on, and how it has ended. */
import * as z from "zod";
import type { KubeObject } from "../../kube/objects.js";
import { type Result, resultSchema, succeeded } from "./attempt.js";
import { clip } from "./findings.js";
import { CONTAINER } from "./job-manifest.js";

/** After this long, a Pod that has not started is reported even if Kubernetes gives no cause. */
const PATIENCE_MS = 180_000;
/** For a kubelet to confirm the end of a Pod, after its grace period. */
const CONFIRMATION_MS = 60_000;
/** A Pod that is told to stop has usually ended by then. */
const STOPPING_MS = 5000;
const IMAGE = "cannot get its image";
/** The events of a Pod that tell of a step forward, and those that tell of something in its way. */
const ADVANCE = /^(Pulling|Pulled|Created)$/;
const SETBACK = /^(Failed(?!Scheduling|ToRetrieveImagePullSecret)|NetworkNotReady)/;
/** What differs between two tellings of one obstacle: a sandbox ID, a local port, counts of Nodes, a quota's use. */
const PASSING_DETAIL = /[\da-f]{12,}|:\d{5}\b|(?<=[:,] )\d+(\/\d+)?(?= )|used: \S+/g;

interface Explained {
  type?: string;
  status?: string;
  reason?: string;
  message?: string;
}

interface Container {
  name: string;
  state?: { waiting?: Explained; running?: object; terminated?: Explained & { exitCode: number } };
}

export interface Job extends KubeObject {
  spec?: { suspend?: boolean; parallelism?: number };
  status?: { failed?: number; succeeded?: number; conditions?: Explained[] };
}

export interface Pod extends KubeObject {
  spec: { nodeName?: string; containers?: { name: string; image: string }[] };
  status?: Explained & {
    phase?: string;
    conditions?: Explained[];
    initContainerStatuses?: Container[];
    containerStatuses?: Container[];
  };
}

export interface KubeEvent extends KubeObject, Explained {
  lastTimestamp?: string | null;
}

/** All that is known of one Job. It outlasts the objects, which are as they were last seen. */
export interface Trail {
  job: Job;
  /** Whether somebody has deleted the Job. */
  deleted?: boolean;
  pod?: Pod;
  /** Why it does not get on, in whole sentences. */
  obstacle?: string;
}

/** Tenants can edit what is in their namespaces, so it may be anything. */
export function parsed<T>(schema: z.ZodType<T>, json = ""): T | undefined {
  try {
    return schema.parse(JSON.parse(json));
  } catch {
    return undefined;
  }
}

const conditionOf = (object: Job | Pod | undefined, types: string[], status = "True"): Explained | undefined =>
  object?.status?.conditions?.find((one) => types.includes(one.type ?? "") && one.status === status);

export const endOf = (job: Job): Explained | undefined => conditionOf(job, ["Complete", "Failed"]);

export const isLive = ({ status }: Pod): boolean => status?.phase !== "Succeeded" && status?.phase !== "Failed";

export const isSuspended = ({ spec }: Job): boolean => spec?.suspend === true || spec?.parallelism === 0;

const stateOf = (pod: Pod | undefined): Container["state"] =>
  pod?.status?.containerStatuses?.find(({ name }) => name === CONTAINER)?.state;

/** The kubelet makes up an exit for a container that it cannot find, or that never existed. */
function exitOf(pod: Pod | undefined): (Explained & { exitCode: number }) | undefined {
  const exit = stateOf(pod)?.terminated;
  return exit?.reason === "ContainerStatusUnknown" ? undefined : exit;
}

export const hasStarted = (pod: Pod | undefined): boolean => Boolean(stateOf(pod)?.running ?? exitOf(pod));

/** An injected sidecar can keep a Pod, and so its Job, from ever ending. */
export const outlivesCommand = (pod: Pod): boolean =>
  Boolean(exitOf(pod) && pod.status?.containerStatuses?.some(({ state }) => state?.running));

/** Whether its command runs, or is still to. */
export const isRunning = (pod: Pod): boolean => isLive(pod) && !exitOf(pod);

/** Takes a Pod into the trail if it is the Job's own, and says whether it is. Anybody can copy a label. */
export function sight(trail: Trail, pod: Pod): boolean {
  const { namespace, uid, ownerReferences = [] } = pod.metadata;
  const { metadata } = trail.job;
  const owned = namespace === metadata.namespace && ownerReferences.some((owner) => owner.uid === metadata.uid);
  if (!owned && uid !== trail.pod?.metadata.uid) return false;
  trail.pod = laterOf(trail.pod, pod);
  return true;
}

/** Of two sightings, the one to keep. A watch and a listing may each be the later one. */
function laterOf(known: Pod | undefined, seen: Pod): Pod {
  if (!known) return seen;
  if (known.metadata.uid !== seen.metadata.uid)
    return seen.metadata.creationTimestamp >= known.metadata.creationTimestamp ? seen : known;
  return exitOf(known) && !exitOf(seen) ? known : seen;
}

const olderThan = (ms: number, time: string): boolean => Date.now() - Date.parse(time) > ms;

function sentence(lead: string, { reason, message = reason }: Explained): string {
  return `${lead}: ${clip(message?.replace(/\s+/g, " ").trim() ?? "no cause is given", 800).replace(/(?<!\.)$/, ".")}`;
}

/** `live` is the Pod that has not ended. The result is the trail's own obstacle for as long as that one lasts. */
export async function obstacleTo(
  trail: Trail,
  live: Pod | undefined,
  eventsOf: (object: KubeObject) => Promise<KubeEvent[]>,
): Promise<string | undefined> {
  const { job, obstacle } = trail;
  const found = isSuspended(job)
    ? `The Job ${job.metadata.name} is suspended, by a user or by a queue such as Kueue. Nothing is deleted until it is resumed.`
    : await (live ? obstacleToPod(trail, live, eventsOf) : obstacleToCreation(trail, eventsOf));
  const gist = (text?: string): string | undefined => text?.replace(PASSING_DETAIL, "");
  return gist(found) === gist(obstacle) ? obstacle : found;
}

type EventReader = Parameters<typeof obstacleTo>[2];

/** Oldest first, without what the recorder adds once it has seen many. */
async function history(object: KubeObject, eventsOf: EventReader): Promise<Explained[]> {
  const timeOf = ({ lastTimestamp, metadata }: KubeEvent): number =>
    Date.parse(lastTimestamp ?? metadata.creationTimestamp);
  return (await eventsOf(object))
    .sort((a, b) => timeOf(a) - timeOf(b))
    .map(({ reason, message }) => ({ reason, message: message?.replace("(combined from similar events): ", "") }));
}

/** A quota, a LimitRange, Pod Security or a webhook that refuses the Pod shows only in the Job's events. */
async function obstacleToCreation({ job, pod, obstacle }: Trail, eventsOf: EventReader): Promise<string | undefined> {
  if (pod || job.status?.failed || job.status?.succeeded) return obstacle;
  const { name, creationTimestamp } = job.metadata;
  const refusal = (await history(job, eventsOf)).findLast(({ reason }) => reason === "FailedCreate");
  // Each try gives the Pod another name.
  const message = refusal?.message
    ?.replace(/^Error creating: (pods "[^"]*" is forbidden: )?/, "")
    .replace(/(-teardown-[\da-f]{8})-?[a-z\d]{5}\b/g, "$1");
  if (message) return sentence(`The Job ${name} cannot create its Pod`, { message });
  if (obstacle || !olderThan(PATIENCE_MS, creationTimestamp)) return obstacle;
  return `The Job ${name} has no Pod, and the operator finds no event that says why. Check its events, and the controller manager.`;
}

async function obstacleToPod({ job, obstacle }: Trail, pod: Pod, eventsOf: EventReader): Promise<string | undefined> {
  const { metadata, spec, status } = pod;
  const subject = `The Pod of the Job ${job.metadata.name}`;
  if (metadata.deletionTimestamp) {
    if (!olderThan(CONFIRMATION_MS, metadata.deletionTimestamp)) return obstacle;
    return `${subject} was deleted, but the Node ${spec.nodeName} has not confirmed its end. If that Node is down, delete it, or the Pod ${metadata.name} with --force.`;
  }
  if (hasStarted(pod)) return undefined;
  const unscheduled = conditionOf(pod, ["PodScheduled"], "False");
  if (unscheduled) return sentence(`${subject} cannot be scheduled`, unscheduled);

  const waiting = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])]
    .map(({ state }) => state?.waiting)
    .find((one) => one?.reason && one.reason !== "ContainerCreating" && one.reason !== "PodInitializing");
  // The kubelet goes back and forth between the error of a pull and the wait after it.
  if (waiting?.reason === "ImagePullBackOff" && obstacle?.includes(IMAGE)) return obstacle;
  if (waiting)
    return sentence(`${subject} ${/Image|Registry/.test(waiting.reason ?? "") ? IMAGE : "cannot start"}`, waiting);

  // Mounts and the sandbox show only in events.
  const events = spec.nodeName ? await history(pod, eventsOf) : [];
  const setbacks = events
    .slice(events.findLastIndex(({ reason = "" }) => ADVANCE.test(reason)) + 1)
    .filter(({ reason = "" }) => SETBACK.test(reason));
  const mounts = setbacks.filter(({ message }) => message?.startsWith("MountVolume"));
  const causes = new Set((setbacks.at(-1)?.reason === "FailedMount" ? mounts : []).map(({ message = "" }) => message));
  const message = [...causes].sort().join("; ") || setbacks.at(-1)?.message;
  if (message) return sentence(`${subject} cannot start`, { message });
  if (!olderThan(PATIENCE_MS, metadata.creationTimestamp)) return undefined;
  if (!spec.nodeName) return `${subject} has been given no Node, and no scheduler says why.`;
  const last = events.at(-1) ?? { message: "the operator finds no event of it" };
  return sentence(`${subject} is slow to start on the Node ${spec.nodeName}`, last);
}

/** What is left of an earlier attempt after `waitedMs`, if it should have gone by now. `job` has been deleted. */
export function obstacleToRemoval(job: Job | undefined, pods: Pod[], waitedMs: number): string | undefined {
  const pod = pods.find(isRunning);
  if (waitedMs < STOPPING_MS) return undefined;
  const subject = `The Pod ${pod?.metadata.name} of an earlier attempt`;
  const held = "Nothing else starts until";
  if (pod && !job && !pod.metadata.deletionTimestamp)
    return `${subject} has outlived its Job, and may be deleting. ${held} it has ended. Delete it to stop it.`;
  if (pod?.metadata.deletionTimestamp && pod.spec.nodeName)
    return `${subject} was deleted, but the Node ${pod.spec.nodeName} has not confirmed its end. ${held} it has. If that Node is down, delete it, or the Pod with --force.`;
  if (waitedMs < CONFIRMATION_MS) return undefined;
  const left = job ? `The Job ${job.metadata.name} of an earlier attempt` : subject;
  return `${left} was deleted, but does not go. ${held} it has. Check the finalizers of the Job and its Pod, and the controller manager.`;
}

/** Whether the Job has ended, and nothing is left of its Pod that could say how. */
export const isLost = ({ job, pod }: Trail): boolean => !pod && endOf(job) !== undefined;

/** It points to no log, since the Pod may be gone, and the next attempt removes it. */
export function resultOfJob(trail: Trail): Result {
  const { job, pod, obstacle } = trail;
  const name = `The Job ${job.metadata.name}`;
  const exit = exitOf(pod);
  const said = parsed(resultSchema, exit?.message);
  // A Job is never ordered to make a dry run.
  const own = said && said.outcome !== "Planned" && succeeded(said) === (exit?.exitCode === 0) ? said : undefined;
  if (own && own.outcome !== "Cancelled") return own;
  if (exit?.exitCode === 0) {
    const advice = "Check that its image and arguments are the operator's.";
    return { outcome: "Error", message: `${name} exited 0, but did not report a deletion. ${advice}` };
  }
  // The command exits 0 only once it has verified that nothing is left.
  if (!exit && endOf(job)?.type === "Complete") return { outcome: "Completed", message: `${name} has succeeded.` };

  const late = conditionOf(job, ["FailureTarget", "Failed"])?.reason === "DeadlineExceeded";
  const when = obstacle && !hasStarted(pod) ? " before its Pod had started" : "";
  const interruption = late ? `${name} reached its deadline${when}.` : interruptionOf(trail);
  const crash = exit && !own ? crashOf(exit, said === undefined) : undefined;
  const parts = [interruption ?? `${name} ${own ? "was stopped by a signal" : "failed with no result"}.`];
  parts.push(own?.message ?? crash ?? obstacle ?? "", "The next attempt takes up what is left.");
  return {
    ...own,
    outcome: late ? "Incomplete" : interruption || own ? "Cancelled" : "Error",
    message: parts.filter(Boolean).join(" "),
  };
}

function interruptionOf({ job, deleted, pod }: Trail): string | undefined {
  const { name } = job.metadata;
  const subject = `The Pod of the Job ${name}`;
  if (deleted && !endOf(job)) return `The Job ${name} was deleted before it had ended.`;
  if (!pod) return `${subject} was deleted before the operator could read its result.`;
  const where = pod.spec.nodeName ? ` on the Node ${pod.spec.nodeName}` : "";
  // The first is the kubelet's own eviction or refusal, the second a drain, a preemption or a taint.
  const disruption = pod.status?.reason ? pod.status : conditionOf(pod, ["DisruptionTarget"]);
  if (disruption) return sentence(`${subject} was stopped${where} (${disruption.reason})`, disruption);
  const gone = pod.metadata.deletionTimestamp !== undefined || isLive(pod);
  if (gone && !outlivesCommand(pod)) return `${subject} was deleted${where} before it had ended.`;
  const init = pod.status?.initContainerStatuses?.find(({ state }) => state?.terminated?.exitCode);
  if (init && !exitOf(pod)) return `${subject} did not start, since its init container ${init.name} failed.`;
  return undefined;
}

/** With no result, the termination message is the runtime's complaint, or the end of the log. */
function crashOf(
  { reason = "Error", exitCode, message = "" }: Explained & { exitCode: number },
  quote: boolean,
): string {
  const lines = quote ? message.split("\n").filter((line) => line.trim()) : [];
  const line = lines.find((one) => one.startsWith("FATAL ERROR")) ?? lines.at(-1);
  const last = parsed(z.object({ msg: z.string() }), line)?.msg ?? line;
  const how = `Its container ended with ${reason}, exit code ${exitCode}`;
  const text = last ? sentence(`${how}, after`, { message: last }) : `${how}.`;
  const starved = reason === "OOMKilled" || message.includes("heap out of memory");
  return starved ? `${text} If a Job's memory is too little for this cluster, use the InProcess runner.` : text;
}
