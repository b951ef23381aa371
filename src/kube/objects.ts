/** Kubernetes objects as plain JSON, and the built-in types that the product handles. */

export interface ResourceType {
  /** "v1" or "group/version". */
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
}

export interface ObjectName {
  readonly name: string;
  readonly namespace?: string;
}

export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
}

/** The metadata of a stored object. Times are RFC 3339 strings. */
export interface Metadata {
  name: string;
  namespace?: string;
  uid: string;
  resourceVersion: string;
  generation?: number;
  creationTimestamp: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
}

/** A stored object. Extend it with the fields that you read. */
export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
}

/** An object to be written. `apiVersion` and `kind` come from its type. */
export interface Draft {
  readonly metadata: Partial<Metadata> & { generateName?: string };
}

function namespaced(apiVersion: string, kind: string, plural: string): ResourceType {
  return { apiVersion, kind, plural, namespaced: true };
}

function clusterScoped(apiVersion: string, kind: string, plural: string): ResourceType {
  return { apiVersion, kind, plural, namespaced: false };
}

export const CONFIG_MAPS = namespaced("v1", "ConfigMap", "configmaps");
export const EVENTS = namespaced("v1", "Event", "events");
export const PODS = namespaced("v1", "Pod", "pods");
export const SECRETS = namespaced("v1", "Secret", "secrets");
export const SERVICES = namespaced("v1", "Service", "services");
export const DAEMON_SETS = namespaced("apps/v1", "DaemonSet", "daemonsets");
export const DEPLOYMENTS = namespaced("apps/v1", "Deployment", "deployments");
export const JOBS = namespaced("batch/v1", "Job", "jobs");
export const LEASES = namespaced("coordination.k8s.io/v1", "Lease", "leases");
export const NAMESPACES = clusterScoped("v1", "Namespace", "namespaces");
export const NODES = clusterScoped("v1", "Node", "nodes");
export const CRDS = clusterScoped("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions");

/** Empty for the core group. */
export function groupOf({ apiVersion }: { readonly apiVersion: string }): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf("/")));
}

/** "namespace/name", or "name": the key of caches and queues. */
export function objectKey({ name, namespace }: ObjectName): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** The present time to the second, as the API server stores it. */
export function timestamp(at = Date.now()): string {
  return new Date(at).toISOString().replace(/\.\d+Z$/, "Z");
}

export const PERSISTENT_VOLUMES = clusterScoped("v1", "PersistentVolume", "persistentvolumes");
export const INFRASTRUCTURES = clusterScoped("config.openshift.io/v1", "Infrastructure", "infrastructures");
export const CLUSTER_VERSIONS = clusterScoped("config.openshift.io/v1", "ClusterVersion", "clusterversions");
export const DNSES = clusterScoped("config.openshift.io/v1", "DNS", "dnses");
