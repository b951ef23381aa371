/** Why a Job does not get on, or does not go, from its state and its events. */
import type { KubeObject } from "../../../kube/objects.js";
import type { Explained, Job, KubeEvent, Pod, Trail } from "./state.js";
import { conditionOf, hasStarted, isRunning, isSuspended, sentence } from "./state.js";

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

const olderThan = (ms: number, time: string): boolean => Date.now() - Date.parse(time) > ms;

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
