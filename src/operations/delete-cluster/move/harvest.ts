/** Reads controllers back out of the cluster that runs them, as manifests. */

import type { V1RoleBinding, V1Service } from "@kubernetes/client-node";
import { remember } from "../../../engine/lists.js";
import type { KubeClient } from "../../../kube/client.js";
import { type ServedType, typesOfGroup } from "../../../kube/discovery.js";
import { CRDS, groupOf, type KubeObject } from "../../../kube/objects.js";
import { inputsOf } from "../../../kube/pod-spec.js";
import { selects } from "../../../kube/selector.js";
import { CLUSTERCTL } from "../../../platforms/clusterapi/objects.js";
import { keyOf, type Manifest, podTemplateOf } from "./components.js";
import { CERT_MANAGER_GROUP, portable } from "./objects.js";

const WORKLOADS = ["Deployment", "StatefulSet", "DaemonSet"];
const BINDINGS = ["RoleBinding", "ClusterRoleBinding"];
/** What manifests consist of, by group. Pods and ReplicaSets carry the same labels, but follow from these. */
const KINDS: Readonly<Record<string, readonly string[]>> = {
  "": ["Namespace", "ServiceAccount", "Secret", "ConfigMap", "Service"],
  "apiextensions.k8s.io": ["CustomResourceDefinition"],
  "rbac.authorization.k8s.io": ["Role", "ClusterRole", ...BINDINGS],
  "admissionregistration.k8s.io": [
    "MutatingWebhookConfiguration",
    "ValidatingWebhookConfiguration",
    "ValidatingAdmissionPolicy",
    "ValidatingAdmissionPolicyBinding",
  ],
  apps: WORKLOADS,
  "networking.k8s.io": ["NetworkPolicy"],
  [CERT_MANAGER_GROUP]: ["Issuer", "ClusterIssuer", "Certificate"],
  [CLUSTERCTL]: ["Provider"],
};
const CERTIFICATE_NAME = `${CERT_MANAGER_GROUP}/certificate-name`;

type Stored = KubeObject & Manifest;

export class Harvest {
  private types?: Promise<ServedType[]>;
  private readonly answers = new Map<string, Promise<Stored[]>>();

  constructor(private readonly source: KubeClient) {}

  async labelled(...selectors: string[]): Promise<Manifest[]> {
    const kinds = Object.values(KINDS).flat();
    return (await Promise.all(selectors.map((selector) => this.all(kinds, selector)))).flat();
  }

  async definitionsOf(group: string): Promise<Manifest[]> {
    const types = await typesOfGroup(this.source, group);
    return (await Promise.all(types.map(({ plural }) => this.one(CRDS.kind, `${plural}.${group}`)))).flat();
  }

  /** The object, if there is one. */
  one(kind: string, name: string | undefined, namespace?: string): Promise<Stored[]> {
    return remember(this.answers, `${kind} ${namespace}/${name}`, async () => {
      const type = (await this.served()).find((one) => one.kind === kind);
      const object = type && name ? await this.source.find<Stored>(type, { name, namespace }) : undefined;
      return object ? [object] : [];
    });
  }

  /** The `seeds`, with the namespaces, accounts, rights, credentials and certificates that they need to run. */
  async withNeeds(seeds: readonly Manifest[]): Promise<Manifest[]> {
    const found = new Map(seeds.map((seed) => [keyOf(seed), seed]));
    for (const manifest of found.values()) {
      for (const need of (await Promise.all(this.needsOf(manifest))).flat())
        if (!found.has(keyOf(need))) found.set(keyOf(need), need);
    }
    const isFound = ({ kind, name, namespace }: { kind: string; name: string; namespace?: string }): boolean =>
      found.has(keyOf({ apiVersion: "v1", kind, metadata: { name, namespace } }));
    const wanted = new Set(seeds.map(keyOf));
    return [...found.values()]
      .filter((manifest) => !isIssued(manifest))
      .map(withoutAssigned)
      .map((manifest) =>
        // Whoever else shares an account's binding gains no rights in the external cluster.
        BINDINGS.includes(manifest.kind) && !wanted.has(keyOf(manifest))
          ? { ...manifest, subjects: subjectsOf(manifest).filter(isFound) }
          : manifest,
      );
  }

  private needsOf(manifest: Manifest): Promise<Manifest[]>[] {
    const { name, namespace, annotations } = manifest.metadata;
    const needs: Promise<Manifest[]>[] = [this.one("Namespace", namespace)];
    const need = (kind: string, of: string | undefined, place = namespace): unknown =>
      needs.push(this.one(kind, of, place));
    const search = (kinds: readonly string[], test: (one: Manifest) => boolean): unknown =>
      needs.push(this.all(kinds).then((all) => all.filter(test)));
    const pod = podTemplateOf(manifest)?.spec;
    if (pod) need("ServiceAccount", pod.serviceAccountName || "default");
    for (const { kind, id } of pod ? inputsOf(pod) : []) need(kind, id);

    const { kind } = manifest;
    const { issuerRef, ca } = (manifest.spec ?? {}) as {
      issuerRef?: { kind?: string; name: string };
      ca?: { secretName: string };
    };
    const { selector } = (manifest as V1Service).spec ?? {};
    const { roleRef } = manifest as Partial<V1RoleBinding>;
    if (kind === "Secret") need("Certificate", annotations?.[CERTIFICATE_NAME]);
    if (issuerRef) need(issuerRef.kind ?? "Issuer", issuerRef.name);
    if (ca) need("Secret", ca.secretName, namespace ?? "cert-manager");
    if (roleRef) need(roleRef.kind, roleRef.name);
    if (kind === "ServiceAccount") {
      search(BINDINGS, (binding) =>
        subjectsOf(binding).some((one) => one.kind === kind && one.name === name && one.namespace === namespace),
      );
    }
    if (kind === "Service" && selector) {
      search(
        WORKLOADS,
        (one) =>
          one.metadata.namespace === namespace &&
          selects({ matchLabels: selector }, podTemplateOf(one)?.metadata?.labels),
      );
    }
    // clusterctl gives a provider's label to its inventory entry, but not to the definition of that.
    if (groupOf(manifest) === CLUSTERCTL) needs.push(this.definitionsOf(CLUSTERCTL));
    return needs;
  }

  private all(kinds: readonly string[], labelSelector?: string): Promise<Stored[]> {
    return remember(this.answers, `${kinds.join()} ${labelSelector}`, async () => {
      const types = (await this.served()).filter(({ kind }) => kinds.includes(kind));
      return (await Promise.all(types.map((type) => this.source.list<Stored>(type, { labelSelector })))).flat();
    });
  }

  private served(): Promise<ServedType[]> {
    return (this.types ??= Promise.all(
      Object.entries(KINDS).map(async ([group, kinds]) =>
        (await typesOfGroup(this.source, group)).filter(({ kind }) => kinds.includes(kind)),
      ),
    ).then((types) => types.flat()));
  }
}

/** A RoleBinding may leave out the namespace of an account in its own. */
function subjectsOf(binding: Manifest): NonNullable<V1RoleBinding["subjects"]> {
  const { subjects = [] } = binding as Partial<V1RoleBinding>;
  return subjects.map((one) =>
    one.kind === "ServiceAccount"
      ? { kind: one.kind, name: one.name, namespace: one.namespace ?? binding.metadata.namespace }
      : one,
  );
}

/** Made for one cluster by a controller, which makes another in the next. */
function isIssued({ kind, metadata: { name, labels = {}, annotations = {} } }: Manifest): boolean {
  if (kind === "Secret") return "kubernetes.io/service-account.name" in annotations || CERTIFICATE_NAME in annotations;
  return kind === "ConfigMap" ? name === "kube-root-ca.crt" : "kubernetes.io/bootstrapping" in labels;
}

export function withoutAssigned(object: Manifest): Manifest {
  const injected = Object.keys(object.metadata.annotations ?? {}).some((key) => key.includes("/inject-ca-from"));
  const assigned =
    object.kind === "Service"
      ? ["clusterIP", "clusterIPs", "ipFamilies", "nodePort", "healthCheckNodePort"]
      : object.kind === "ServiceAccount"
        ? ["secrets"]
        : object.aggregationRule
          ? ["rules"]
          : injected
            ? ["caBundle"]
            : [];
  const { status: _, ...manifest } = portable(object);
  delete manifest.metadata.finalizers;
  delete manifest.metadata.annotations?.["deployment.kubernetes.io/revision"];
  // A CRD's schema may describe a field of the same name, as an object.
  const isAssigned = (key: string, value: unknown): boolean =>
    assigned.includes(key) && value !== "None" && (typeof value !== "object" || Array.isArray(value));
  return JSON.parse(
    JSON.stringify(manifest, (key, value: unknown) => (isAssigned(key, value) ? undefined : value)),
  ) as Manifest;
}
