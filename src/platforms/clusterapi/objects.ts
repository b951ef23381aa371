/** What matters of a Cluster API object, read alike from v1beta1 and v1beta2. */
import { groupOf, type KubeObject } from "../../kube/objects.js";

export const GROUP = "cluster.x-k8s.io";
export const CLUSTER_LABEL = `${GROUP}/cluster-name`;
export const PROVIDER_LABEL = `${GROUP}/provider`;
export const CLUSTERCTL = `clusterctl.${GROUP}`;
export const ADDONS = `addons.${GROUP}`;
export const PAUSED = `${GROUP}/paused`;

/** The Cluster to delete. */
export interface ClusterName {
  readonly name: string;
  readonly namespace: string;
}

/** v1beta1 gives `apiVersion`, and v1beta2 `apiGroup`. */
export interface Reference {
  apiVersion?: string;
  apiGroup?: string;
  kind?: string;
  name?: string;
  namespace?: string;
}

export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
}

interface Spec {
  clusterName?: string;
  paused?: boolean;
  replicas?: number;
  providerID?: string;
  providerIDList?: string[];
  infrastructureRef?: Reference;
  controlPlaneRef?: Reference;
  bootstrap?: { configRef?: Reference };
  template?: { spec?: Spec };
  topology?: { class?: string; classNamespace?: string; classRef?: Reference };
}

interface Status {
  conditions?: Condition[];
  v1beta2?: { conditions?: Condition[] };
  nodeRef?: { uid?: string };
  addressRef?: Reference;
  initialization?: { infrastructureProvisioned?: boolean; controlPlaneInitialized?: boolean };
  infrastructureReady?: boolean;
  controlPlaneReady?: boolean;
}

/** An object of Cluster API or of a provider, a Secret or a ConfigMap. */
export interface ApiObject extends KubeObject {
  spec?: Spec;
  status?: Status;
  data?: Record<string, string>;
}

/** Small enough to hold for every object of a namespace. */
export interface Summary extends KubeObject {
  /** The Cluster that it says it belongs to. */
  readonly clusterName?: string;
  readonly paused: boolean;
  readonly providerIDs: readonly string[];
  readonly nodeUID?: string;
  /** What its controller deletes before it lets go of this one. */
  readonly parts: readonly Reference[];
  /** Its controller's word on the deletion. */
  readonly progress?: string;
}

export function isCore(object: Pick<KubeObject, "apiVersion" | "kind">, ...kinds: string[]): boolean {
  return kinds.includes(object.kind) && groupOf(object) === GROUP;
}

/** Its ClusterResourceSets own it, but its controller deletes it with the Cluster that it names. */
export function isBinding(object: KubeObject): boolean {
  return object.kind === "ClusterResourceSetBinding" && groupOf(object) === ADDONS;
}

export function groupOfReference({ apiGroup, apiVersion }: Reference): string | undefined {
  return apiGroup ?? (apiVersion === undefined ? undefined : groupOf({ apiVersion }));
}

/** "Machine prod-md-0-abcde" */
export function describe({ kind, metadata }: KubeObject): string {
  return `${kind} ${metadata.name}`;
}

export function conditionsOf({ status }: ApiObject): Condition[] {
  // A provider's schema may give the field any shape.
  return [status?.v1beta2?.conditions, status?.conditions].flatMap((list) => (Array.isArray(list) ? list : []));
}

export function summarize(object: ApiObject): Summary {
  const { apiVersion, kind, metadata, spec = {}, status } = object;
  // kubectl's last-applied annotation is large, and may hold a Secret's data.
  const annotations = Object.entries(metadata.annotations ?? {}).filter(([key]) =>
    /(^teardown\.dev|cluster\.x-k8s\.io)\//.test(key),
  );
  return {
    apiVersion,
    kind,
    metadata: { ...metadata, annotations: Object.fromEntries(annotations) },
    clusterName: isCore(object, "Cluster")
      ? metadata.name
      : ((groupOf(object) === GROUP || isBinding(object) ? spec.clusterName : undefined) ??
        metadata.labels?.[CLUSTER_LABEL]),
    paused: spec.paused === true,
    providerIDs: [spec.providerID, spec.providerIDList]
      .flat()
      .filter((id) => typeof id === "string" && id !== "") as string[],
    nodeUID: status?.nodeRef?.uid,
    parts: partsOf(object),
    progress: metadata.deletionTimestamp && progressOf(conditionsOf(object)),
  };
}

/** The same fields of a MachineSet or MachineDeployment name templates, which they do not delete. */
function partsOf(object: ApiObject): Reference[] {
  const { name } = (object.kind === "IPAddressClaim" && object.status?.addressRef) || {};
  if (name) return [{ apiGroup: `ipam.${GROUP}`, kind: "IPAddress", name }];
  if (!isCore(object, "Cluster", "Machine", "MachinePool")) return [];
  const spec = object.kind === "MachinePool" ? object.spec?.template?.spec : object.spec;
  return [spec?.infrastructureRef, spec?.controlPlaneRef, spec?.bootstrap?.configRef].flatMap((ref) => ref ?? []);
}

/** v1beta1 has no `Deleting` condition, and says it in those that are false. */
function progressOf(conditions: readonly Condition[]): string | undefined {
  const condition =
    conditions.find(({ type, status }) => type === "Deleting" && status === "True") ??
    conditions.find(({ type, status, message }) => /(Ready|Succeeded)$/.test(type) && status === "False" && message);
  const words = [condition?.reason, condition?.message].filter(Boolean).join(": ");
  return words.replace(/\s+/g, " ").trim().slice(0, 500) || undefined;
}
