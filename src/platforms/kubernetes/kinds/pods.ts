import type { V1PodSpec } from "@kubernetes/client-node";
import { keyOf, type Ref } from "../../../engine/model.js";
import { type KubeObject, PODS } from "../../../kube/objects.js";
import { inputsOf, POD_INPUTS } from "../../../kube/pod-spec.js";
import type { ObjectKind } from "../object-kind.js";
import { claimsOn } from "../selection.js";
import { listDaemonSets, listDeployments } from "./workloads.js";

interface Pod extends KubeObject {
  spec: V1PodSpec;
  status: { phase?: string };
}

/** A Deployment names each of its ReplicaSets after itself and the hash of the template. */
function workloadOf({ metadata: { ownerReferences, labels } }: Pod): Ref | undefined {
  const owner = ownerReferences?.find(({ controller }) => controller);
  const suffix = `-${labels?.["pod-template-hash"]}`;
  if (owner?.kind === "ReplicaSet" && owner.name.endsWith(suffix)) {
    return { kind: "Deployment", id: owner.name.slice(0, -suffix.length) };
  }
  return owner && { kind: owner.kind, id: owner.name };
}

function isLive({ metadata, status }: Pod): boolean {
  return !metadata.deletionTimestamp && status.phase !== "Succeeded" && status.phase !== "Failed";
}

/** Pods are never deleted. A live one holds what it reads, unless it goes with a workload that is being removed. */
export const pods: ObjectKind = {
  name: PODS.kind,
  mayUse: POD_INPUTS,
  async list(context) {
    const { client, selection } = context;
    const [all, ...workloads] = await Promise.all([
      client.list<Pod>(PODS, { namespace: selection.targetNamespace }),
      listDeployments(context),
      listDaemonSets(context),
    ]);
    const covered = workloads.flat().filter((workload) => claimsOn(workload, selection).length > 0);
    const ours = new Set(covered.map(({ kind, metadata }) => keyOf({ kind, id: metadata.name })));
    return all.filter(isLive).flatMap((pod) => {
      const workload = workloadOf(pod);
      if (workload && ours.has(keyOf(workload))) return [];
      return [{ id: pod.metadata.name, claims: [], uses: inputsOf(pod.spec), neededBy: workload && [workload] }];
    });
  },
};
