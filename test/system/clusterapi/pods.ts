/** Stand-ins for the kubelet and cert-manager, and for what Cluster API's manager does apart from any Cluster. */
import { randomUUID } from "node:crypto";
import { until } from "../../support/command.js";
import { pluralOf } from "./api.js";

/** The kind that each feature gate's webhook refuses while the gate is off. */
const GATED = { ClusterTopology: "ClusterClass", RuntimeSDK: "ExtensionConfig" };

const isRunning = ({ status }) => status.phase === "Running";

export async function runPods(api) {
  const pods = await api.list("Pod");
  const runsIn = (namespace) => pods.some((pod) => isRunning(pod) && pod.metadata.namespace === namespace);
  for (const pod of pods.filter((one) => !isRunning(one))) {
    const { namespace } = pod.metadata;
    if (runsIn("cert-manager")) await issueCertificates(api, namespace);
    const mounts = (pod.spec.volumes ?? [])
      .filter(({ secret }) => secret)
      .map(({ secret }) => api.get("Secret", namespace, secret.secretName));
    if ((await Promise.all(mounts)).includes(undefined)) continue;
    // The OpenStack provider exits when its watch of ORC's Images does not start.
    if (
      namespace === "capo-system" &&
      !(await api.get("CustomResourceDefinition", undefined, "images.openstack.k-orc.cloud"))
    )
      continue;
    for (const gate of namespace === "capi-system" ? Object.keys(GATED) : [])
      await enforceGate(api, gate, JSON.stringify(pod.spec).includes(`${gate}=true`));
    await api.patchStatus(pod, { phase: "Running", conditions: [{ type: "Ready", status: "True" }] });
  }
  for (const config of runsIn("capi-system") ? await api.list("ExtensionConfig") : []) {
    const { namespace, name } = config.spec.clientConfig.service;
    if (config.status || !runsIn(namespace) || !(await api.get("Service", namespace, name))) continue;
    const handler = { name: `before-delete.${config.metadata.name}`, requestHook: { hook: "BeforeClusterDelete" } };
    await api.patchStatus(config, { handlers: [handler] });
  }
}

async function issueCertificates(api, namespace) {
  for (const { metadata, spec } of await api.list("Certificate", namespace)) {
    if (
      (await api.get("Secret", namespace, spec.secretName)) ||
      !(await api.get("Issuer", namespace, spec.issuerRef.name))
    )
      continue;
    const annotations = { "cert-manager.io/certificate-name": metadata.name };
    await api.create({
      kind: "Secret",
      metadata: { namespace, name: spec.secretName, annotations },
      stringData: { key: randomUUID() },
    });
  }
}

/** The API server's own admission stands in for a feature gate's webhook. */
async function enforceGate(api, gate, isOn) {
  const kind = GATED[gate];
  const metadata = { name: gate.toLowerCase() };
  const message = `spec: Forbidden: can be set only if the ${gate} feature flag is enabled`;
  const rule = {
    apiGroups: [api.apiVersionOf(kind).split("/")[0]],
    apiVersions: ["*"],
    resources: [pluralOf(kind)],
    operations: ["CREATE", "UPDATE"],
  };
  const objects = [
    {
      kind: "ValidatingAdmissionPolicy",
      metadata,
      spec: { matchConstraints: { resourceRules: [rule] }, validations: [{ expression: "false", message }] },
    },
    {
      kind: "ValidatingAdmissionPolicyBinding",
      metadata,
      spec: { policyName: metadata.name, validationActions: ["Deny"] },
    },
  ];
  for (const object of objects) {
    if (isOn) await api.delete(object);
    else if (!(await api.get(object.kind, undefined, metadata.name))) await api.create(object);
  }
  const probe = { kind, metadata: { namespace: kind === "ClusterClass" ? "default" : undefined, name: "probe" } };
  const refuses = () =>
    api.create(probe, "?dryRun=All").then(
      () => false,
      (error) => error.message.includes(message),
    );
  await until("the admission policy", async () => (await refuses()) !== isOn);
}
