/** The provider components: Cluster API's and its providers' controllers, as a file gives them or a cluster runs them. */
import type { V1PodSpec } from "@kubernetes/client-node";
import * as z from "zod";
import { Failure, messageOf } from "../../engine/errors.js";
import type { KubeClient } from "../../kube/client.js";
import { typesOfGroup } from "../../kube/discovery.js";
import {
  CONFIG_MAPS,
  type Draft,
  groupOf,
  type KubeObject,
  NAMESPACES,
  objectKey,
  type ResourceType,
  SECRETS,
} from "../../kube/objects.js";
import { type Patience, readUpTo } from "../../metadata/file.js";
import { parseYamlDocuments, YAML_LIMIT_BYTES } from "../../metadata/yaml.js";
import { CLUSTERCTL, isCore, PROVIDER_LABEL } from "../../platforms/clusterapi/objects.js";
import { inputsOf } from "../../platforms/kubernetes/pod-spec.js";
import { portable } from "./objects.js";

export const CERT_MANAGER_GROUP = "cert-manager.io";
const INJECT_CA = `${CERT_MANAGER_GROUP}/inject-ca-from`;
/** As clusterctl labels it, and as its own manifests and chart do. */
const CERT_MANAGER_LABELS = { [`${CLUSTERCTL}/core`]: "cert-manager", "app.kubernetes.io/instance": "cert-manager" };

/** What manifests consist of, by group. Pods and ReplicaSets carry the same labels, but follow from these. */
const KINDS: Readonly<Record<string, readonly string[]>> = {
  "": ["Namespace", "ServiceAccount", "Secret", "ConfigMap", "Service"],
  "apiextensions.k8s.io": ["CustomResourceDefinition"],
  "rbac.authorization.k8s.io": ["Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"],
  "admissionregistration.k8s.io": [
    "MutatingWebhookConfiguration",
    "ValidatingWebhookConfiguration",
    "ValidatingAdmissionPolicy",
    "ValidatingAdmissionPolicyBinding",
  ],
  apps: ["Deployment", "StatefulSet", "DaemonSet"],
  "networking.k8s.io": ["NetworkPolicy"],
  [CERT_MANAGER_GROUP]: ["Issuer", "ClusterIssuer", "Certificate"],
  [CLUSTERCTL]: ["Provider"],
};
const SERVICE_ACCOUNTS: ResourceType = {
  apiVersion: "v1",
  kind: "ServiceAccount",
  plural: "serviceaccounts",
  namespaced: true,
};

export interface Manifest extends Draft {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: Draft["metadata"] & { name: string };
  readonly [field: string]: unknown;
}

const strings = z
  .record(z.string(), z.string())
  .nullish()
  .transform((record) => record ?? undefined);
const manifestSchema = z.looseObject({
  apiVersion: z.string().min(1),
  kind: z.string().min(1),
  metadata: z.looseObject({
    name: z.string().min(1),
    namespace: z.string().optional(),
    labels: strings,
    annotations: strings,
  }),
});

/** Reads what `clusterctl generate provider` prints: YAML documents, or lists of them. */
export async function readComponents(file: string, patience: Patience): Promise<Manifest[]> {
  const invalid = (cause: string): Failure => new Failure("InvalidInput", `${file}: ${cause}.`);
  const bytes = await readUpTo(YAML_LIMIT_BYTES, file, patience).catch((error: unknown) => {
    throw invalid(messageOf(error));
  });
  const documents = parseYamlDocuments(bytes, file);
  const list = z.object({ kind: z.string().endsWith("List"), items: z.array(z.unknown()) });
  const objects = documents.flatMap((document) => list.safeParse(document).data?.items ?? [document]);
  if (objects.length === 0) throw invalid("it holds no objects");
  return objects.map((object, index) => {
    const { data, error } = manifestSchema.safeParse(object);
    if (!data)
      throw invalid(
        `object ${index + 1} is not a Kubernetes object (${error.issues[0]?.path.join(".") || "its text"}: ${error.issues[0]?.message})`,
      );
    if (isCore(data, "Cluster", "Machine"))
      throw invalid(`it holds ${data.kind} ${data.metadata.name}, but is meant for the providers alone`);
    // A schema's descriptions and a script in a ConfigMap may quote variables.
    const literal = ["CustomResourceDefinition", "ConfigMap"].includes(data.kind);
    const [, variable] = (!literal && /\$\{([A-Z_][A-Z0-9_]*)[^}]*\}/.exec(JSON.stringify(data))) || [];
    if (variable)
      throw invalid(
        `${data.kind} ${data.metadata.name} still has the variable ${variable}; \`clusterctl generate provider\` fills those in`,
      );
    return data;
  });
}

export function providerComponents(source: KubeClient): Promise<Manifest[]> {
  return labelled(source, [PROVIDER_LABEL]);
}

export function certManagerComponents(source: KubeClient): Promise<Manifest[]> {
  return labelled(
    source,
    Object.entries(CERT_MANAGER_LABELS).map(([key, value]) => `${key}=${value}`),
  );
}

export function isCertManager({ metadata }: Manifest): boolean {
  return Object.entries(CERT_MANAGER_LABELS).some(([key, value]) => metadata.labels?.[key] === value);
}

export function needsCertManager(manifest: Manifest): boolean {
  return groupOf(manifest) === CERT_MANAGER_GROUP || manifest.metadata.annotations?.[INJECT_CA] !== undefined;
}

/** What has one of these labels, with the namespaces, accounts and credentials that it needs to run. */
async function labelled(source: KubeClient, selectors: readonly string[]): Promise<Manifest[]> {
  const found = new Map<string, Manifest>();
  const add = (object: KubeObject | undefined): void => {
    if (object && !isIssued(object)) found.set(`${object.kind} ${objectKey(object.metadata)}`, withoutAssigned(object));
  };
  for (const [group, kinds] of Object.entries(KINDS)) {
    const types = (await typesOfGroup(source, group)).filter(({ kind }) => kinds.includes(kind));
    const lists = types.flatMap((type) => selectors.map((labelSelector) => source.list(type, { labelSelector })));
    for (const object of (await Promise.all(lists)).flat()) add(object);
  }
  for (const { metadata, spec } of found.values()) {
    const { namespace } = metadata;
    const pod = (spec as { template?: { spec?: V1PodSpec } } | undefined)?.template?.spec;
    const needs: [ResourceType, string | undefined][] = [
      [NAMESPACES, namespace],
      [SERVICE_ACCOUNTS, pod?.serviceAccountName],
      ...(pod ? inputsOf(pod) : []).map(({ kind, id }): [ResourceType, string] => [
        kind === "Secret" ? SECRETS : CONFIG_MAPS,
        id,
      ]),
    ];
    for (const [type, name] of needs) {
      const where = { name: name ?? "", namespace: type.namespaced ? namespace : undefined };
      if (name && !found.has(`${type.kind} ${objectKey(where)}`)) add(await source.find(type, where));
    }
  }
  return [...found.values()];
}

/** Made for one cluster by a controller, which makes another in the next. */
function isIssued({ kind, metadata: { name, annotations = {} } }: KubeObject): boolean {
  const marks = ["kubernetes.io/service-account.name", `${CERT_MANAGER_GROUP}/certificate-name`];
  return kind === "Secret"
    ? marks.some((mark) => mark in annotations)
    : kind === "ConfigMap" && name === "kube-root-ca.crt";
}

function withoutAssigned(object: KubeObject): Manifest {
  const injected = Object.keys(object.metadata.annotations ?? {}).some((key) => key.startsWith(INJECT_CA));
  const assigned =
    object.kind === "Service"
      ? ["clusterIP", "clusterIPs", "ipFamilies", "nodePort", "healthCheckNodePort"]
      : object.kind === "ServiceAccount"
        ? ["secrets"]
        : injected
          ? ["caBundle"]
          : [];
  const { status: _, ...manifest } = portable(object as KubeObject & { status?: unknown });
  delete manifest.metadata.finalizers;
  // A CRD's schema may describe a field of the same name, as an object.
  const isAssigned = (key: string, value: unknown): boolean =>
    assigned.includes(key) && value !== "None" && (typeof value !== "object" || Array.isArray(value));
  return JSON.parse(
    JSON.stringify(manifest, (key, value: unknown) => (isAssigned(key, value) ? undefined : value)),
  ) as Manifest;
}
