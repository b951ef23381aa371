/** The operator's health, as OpenShift's ClusterOperator. Where that kind is not served, nothing is written. */
import { isDeepStrictEqual } from "node:util";
import manifest from "../../package.json" with { type: "json" };
import { GROUP } from "../api/definition.js";
import { PROVISIONINGS, type Provisioning } from "../api/provisioning.js";
import { isClass, messageOf } from "../engine/errors.js";
import { Cache } from "../kube/cache.js";
import { type Condition, setConditions, type Verdict } from "../kube/conditions.js";
import { hasStatus } from "../kube/errors.js";
import type { KubeObject, ResourceType } from "../kube/objects.js";
import { WorkQueue } from "../kube/queue.js";
import type { Controller, ControllerContext } from "./controller.js";

const NAME = "teardown";
/** The other controllers' health raises no event. Looking at it sends no request. */
const HEALTH_INTERVAL_MS = 2000;

const CLUSTER_OPERATORS: ResourceType = {
  apiVersion: "config.openshift.io/v1",
  kind: "ClusterOperator",
  plural: "clusteroperators",
  namespaced: false,
};

interface ClusterOperator extends KubeObject {
  status?: { conditions?: Condition[] };
}

export const clusterOperatorController: Controller = async (context) => {
  const { client, signal } = context.leadership;
  const onChange = (): void => queue.add(NAME);
  const onError = (error: unknown): void => context.log.warn(`ClusterOperator ${NAME}: ${messageOf(error)}`);
  const operators = new Cache<ClusterOperator>(client, CLUSTER_OPERATORS, {
    fieldSelector: `metadata.name=${NAME}`,
    onChange,
    onError,
  });
  const provisionings = new Cache<Provisioning>(client, PROVISIONINGS, {
    filter: ({ metadata }) => metadata.deletionTimestamp !== undefined,
    onChange,
  });
  const queue = new WorkQueue({
    signal,
    backoffMs: [250, 30_000],
    onError: (_, error) => (hasStatus(error, 409) ? undefined : onError(error)),
    async work() {
      const wanted = (object: ClusterOperator): object => ({
        ...object.status,
        ...statusOf(object, context, provisionings.values()),
      });
      const cached = operators.get(NAME);
      if (!operators.served || (cached && isDeepStrictEqual(wanted(cached), cached.status))) return HEALTH_INTERVAL_MS;
      // The cache may not have seen the last write yet.
      const object =
        (await client.find<ClusterOperator>(CLUSTER_OPERATORS, { name: NAME })) ??
        (await client.create<ClusterOperator>(CLUSTER_OPERATORS, { metadata: { name: NAME }, spec: {} }));
      const status = wanted(object);
      if (!isDeepStrictEqual(status, object.status)) {
        const { resourceVersion } = object.metadata;
        await client.patchStatus(CLUSTER_OPERATORS, object.metadata, { metadata: { resourceVersion }, status });
      }
      return HEALTH_INTERVAL_MS;
    },
  });
  queue.add(NAME);
  await Promise.all([operators.run(signal), provisionings.run(signal)]);
};

/** ClusterDeprovisions have no say: one tenant's bad credentials are no fault of the operator. */
function statusOf(
  { status }: ClusterOperator,
  { namespace, health }: ControllerContext,
  deleted: Provisioning[],
): object {
  const version = process.env.RELEASE_VERSION || manifest.version;
  const having = (type: string): string[] =>
    deleted
      .flatMap(({ metadata, status }) => {
        const condition = status?.conditions?.find((one) => one.type === type && one.status === "True");
        return condition ? [`Provisioning ${metadata.name}: ${condition.message}`] : [];
      })
      .sort();
  const blind = [...health].flatMap(({ error }) =>
    error === undefined || isClass(error, "transient", "throttled") ? [] : [messageOf(error)],
  );
  const verdict = (type: string, reason: string, [message]: string[]): Verdict =>
    message
      ? { type, status: true, reason, message }
      : { type, status: false, reason: "AsExpected", message: "All is well." };
  const conditions = setConditions(status?.conditions, [
    { type: "Available", status: true, reason: "AsExpected", message: `Version ${version} is running.` },
    verdict("Progressing", "CleaningUp", having("Progressing")),
    blind.length > 0
      ? verdict("Degraded", "WatchFailed", blind)
      : verdict("Degraded", "CleanupFailed", having("Degraded")),
    { type: "Upgradeable", status: true, reason: "AsExpected", message: "Every run resumes after an upgrade." },
  ]);
  const relatedObjects = [
    { group: "", resource: "namespaces", name: namespace },
    { group: GROUP, resource: "clusterdeprovisions", name: "" },
    { group: GROUP, resource: PROVISIONINGS.plural, name: "" },
    { group: GROUP, resource: "sweeps", name: "" },
  ];
  return { conditions, versions: [{ name: "operator", version }], relatedObjects };
}
