/** The objects that the Provisioning tests set up, and an inventory taken with kubectl. */
import { until } from "../../support/command.js";
import { untilStatus } from "../../support/operator.js";

export const PROVISIONINGS = "provisionings.teardown.dev";
export const HOLD = "example.com/hold";

export const namespace = (name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } });

export const provisioning = (name, spec) => ({
  apiVersion: "teardown.dev/v1alpha1",
  kind: "Provisioning",
  metadata: { name },
  spec: { targetNamespace: name, ...spec },
});

export const podReading = (secretName) => ({
  containers: [{ name: "main", image: "example.com/main" }],
  volumes: secretName ? [{ name: "input", secret: { secretName } }] : [],
});

/** "Kind/name" as an object. A workload's Pods have the label `run: NAME`, and mount the Secret `reads`. */
export function object(inNamespace, kindAndName, { reads, serves, ...metadata } = {}) {
  const [kind, name] = kindAndName.split("/");
  const base = { apiVersion: "v1", kind, metadata: { namespace: inNamespace, name, ...metadata } };
  const labels = { run: name };
  if (kind === "Secret") return { ...base, stringData: { password: "hunter2" } };
  if (kind === "ConfigMap") return base;
  if (kind === "Pod") return { ...base, spec: podReading(reads) };
  if (kind === "Service") return { ...base, spec: { ports: [{ port: 80 }], selector: { run: serves ?? name } } };
  const template = { metadata: { labels }, spec: podReading(reads) };
  return { ...base, apiVersion: "apps/v1", spec: { selector: { matchLabels: labels }, template } };
}

export const listing = (...names) => names.map((one) => ({ kind: one.split("/")[0], name: one.split("/")[1] }));
export const namesIn = (entries) => entries.map(({ kind, name }) => `${kind}/${name}`).sort();

export async function inventory(kube, inNamespace, types = "secrets,services,deployments,daemonsets") {
  const { items = [] } = (await kube.get(types, "-n", inNamespace)) ?? {};
  return items.map(({ kind, metadata }) => `${kind}/${metadata.name}`).sort();
}

export function untilReason(kube, name, reason, holds = () => true) {
  const matches = (status) => status.conditions?.some((one) => one.type === "Ready" && one.reason === reason);
  return untilStatus(kube, "default", name, (status) => matches(status) && holds(status), PROVISIONINGS);
}

export function emptyCrd(group, version, kind, scope) {
  const plural = `${kind.toLowerCase()}s`;
  const versions = [{ name: version, served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } }];
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope, names: { kind, plural }, versions },
  };
}

/** Makes the API server refuse to delete the Secret `name`, and resolves to the way to end that. */
export async function refuseDeletion(kube, inNamespace, name) {
  const apiVersion = "admissionregistration.k8s.io/v1";
  const metadata = { name };
  const resourceRules = [
    { apiGroups: [""], apiVersions: ["v1"], operations: ["DELETE"], resources: ["secrets"], resourceNames: [name] },
  ];
  const validations = [{ expression: "false", message: "under legal hold" }];
  await kube.apply(
    {
      apiVersion,
      kind: "ValidatingAdmissionPolicy",
      metadata,
      spec: { matchConstraints: { resourceRules }, validations },
    },
    {
      apiVersion,
      kind: "ValidatingAdmissionPolicyBinding",
      metadata,
      spec: { policyName: name, validationActions: ["Deny"] },
    },
  );
  await until("the policy", () =>
    kube.kubectl("delete", "secret", name, "-n", inNamespace, "--dry-run=server").then(
      () => false,
      (error) => error.message.includes("legal hold"),
    ),
  );
  return () => kube.kubectl("delete", "validatingadmissionpolicybinding", name);
}
