/** Workloads that are never deleted, and are listed for what their next Pod will read. */
import type { V1PodSpec } from "@kubernetes/client-node";
import type { KubeObject, ResourceType } from "../../../kube/objects.js";
import { inputsOf, POD_INPUTS } from "../../../kube/pod-spec.js";
import type { ObjectKind } from "../object-kind.js";

interface Templated {
  spec: { template: { spec: V1PodSpec } };
}

function bystander<T>(type: ResourceType, podOf: (object: T) => V1PodSpec): ObjectKind {
  return {
    name: type.kind,
    mayUse: POD_INPUTS,
    async list({ client, selection }) {
      const objects = await client.list<KubeObject & T>(type, { namespace: selection.targetNamespace });
      return objects
        .filter(({ metadata }) => !metadata.deletionTimestamp)
        .map((object) => ({ id: object.metadata.name, claims: [], uses: inputsOf(podOf(object)) }));
    },
  };
}

export const statefulSets = bystander<Templated>(
  { apiVersion: "apps/v1", kind: "StatefulSet", plural: "statefulsets", namespaced: true },
  ({ spec }) => spec.template.spec,
);

export const cronJobs = bystander<{ spec: { jobTemplate: Templated } }>(
  { apiVersion: "batch/v1", kind: "CronJob", plural: "cronjobs", namespaced: true },
  ({ spec }) => spec.jobTemplate.spec.template.spec,
);
