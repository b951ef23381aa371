/** What is read of a Job and its Pod. */
import type { KubeObject } from "../../../kube/objects.js";
import { clip } from "../findings.js";
import { CONTAINER } from "./manifest.js";

export interface Explained {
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

export const conditionOf = (object: Job | Pod | undefined, types: string[], status = "True"): Explained | undefined =>
  object?.status?.conditions?.find((one) => types.includes(one.type ?? "") && one.status === status);

export const endOf = (job: Job): Explained | undefined => conditionOf(job, ["Complete", "Failed"]);

export const isLive = ({ status }: Pod): boolean => status?.phase !== "Succeeded" && status?.phase !== "Failed";

export const isSuspended = ({ spec }: Job): boolean => spec?.suspend === true || spec?.parallelism === 0;

const stateOf = (pod: Pod | undefined): Container["state"] =>
  pod?.status?.containerStatuses?.find(({ name }) => name === CONTAINER)?.state;

/** The kubelet makes up an exit for a container that it cannot find, or that never existed. */
export function exitOf(pod: Pod | undefined): (Explained & { exitCode: number }) | undefined {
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

export function sentence(lead: string, { reason, message = reason }: Explained): string {
  return `${lead}: ${clip(message?.replace(/\s+/g, " ").trim() ?? "no cause is given", 800).replace(/(?<!\.)$/, ".")}`;
}
