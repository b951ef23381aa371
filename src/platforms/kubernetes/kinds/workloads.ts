import type { V1PodSpec } from "@kubernetes/client-node";
import { perDiscovery } from "../../../engine/discovery.js";
import { DAEMON_SETS, DEPLOYMENTS, type KubeObject, PODS, type ResourceType } from "../../../kube/objects.js";
import { inputsOf, POD_INPUTS } from "../../../kube/pod-spec.js";
import { formatSelector, type LabelSelector } from "../../../kube/selector.js";
import { type ObjectKind, objectKind } from "../object-kind.js";
import { type Context, claimsOn } from "../selection.js";
import { listServices, routesTo } from "./services.js";

export interface Workload extends KubeObject {
  spec: { selector: LabelSelector; template: { metadata?: { labels?: Record<string, string> }; spec: V1PodSpec } };
}

/** All in the namespace, since one that stays holds what it reads. */
const lister = (type: ResourceType): ((context: Context) => Promise<Workload[]>) =>
  perDiscovery(({ client, selection }: Context) => client.list(type, { namespace: selection.targetNamespace }));

export const listDeployments = lister(DEPLOYMENTS);
export const listDaemonSets = lister(DAEMON_SETS);

/** A deleted workload that only a finalizer keeps, and whose Pods are gone, uses nothing any more. */
async function hasEnded({ metadata, spec }: Workload, { client }: Context): Promise<boolean> {
  if (!metadata.deletionTimestamp) return false;
  const options = { namespace: metadata.namespace, labelSelector: formatSelector(spec.selector), metadataOnly: true };
  return (await client.list(PODS, options)).length === 0;
}

function workloadKind(type: ResourceType, list: (context: Context) => Promise<Workload[]>): ObjectKind {
  return objectKind({
    type,
    mayUse: [...POD_INPUTS, "Service"],
    hasPods: true,
    list,
    async uses(workload, context) {
      if (await hasEnded(workload, context)) return [];
      const { metadata, spec } = workload.spec.template;
      // A Service outlives our Pods behind it, but does not stay for foreign ones: they do not depend on it.
      const ours = claimsOn(workload, context.selection).length > 0;
      const services = ours ? await listServices(context).catch(() => []) : [];
      const fronts = services.filter((service) => routesTo(service, metadata?.labels));
      return [...inputsOf(spec), ...fronts.map((service) => ({ kind: "Service", id: service.metadata.name }))];
    },
  });
}

export const deployments = workloadKind(DEPLOYMENTS, listDeployments);
export const daemonSets = workloadKind(DAEMON_SETS, listDaemonSets);
