/** The surroundings of the resources in `released/digests.yaml` and `released/stored.yaml`. */
import { deprovision, secret } from "../support/operator.js";

export const JOB_FLAGS = ["--job-image", "registry.example/teardown:0.1.0"];

export const namespace = (name) => [
  { apiVersion: "v1", kind: "Namespace", metadata: { name } },
  secret(name, "aws", { aws_access_key_id: "AKIATENANT", aws_secret_access_key: "dummy" }),
];

/** The Secret holds no credentials, so each request is pinned and then fails before it connects. */
export function requestsToPin(cases) {
  const objects = Object.entries(cases).flatMap(([name, { spec, metadata }]) => {
    const [[platform, fields]] = Object.entries(spec.platform);
    const request = deprovision("pins", name, {
      ...spec,
      dryRun: true,
      metadataJSONSecretRef: metadata && { name },
      platform: { [platform]: { ...fields, credentialsSecretRef: { name: "empty" } } },
    });
    return metadata ? [secret("pins", name, { "metadata.json": JSON.stringify(metadata) }), request] : [request];
  });
  return [...namespace("pins"), secret("pins", "empty", {}), ...objects];
}

/** Hive's CRDs, and a stand-in for the one of which a single field is read. */
export async function installHive(kube) {
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  await kube.apply({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "hiveconfigs.hive.openshift.io" },
    spec: {
      group: "hive.openshift.io",
      names: { kind: "HiveConfig", plural: "hiveconfigs" },
      scope: "Cluster",
      versions: [{ name: "v1", served: true, storage: true, schema }],
    },
  });
  await kube.installUpstream("hive.openshift.io");
}

/** Does what Hive does with a ClusterDeployment that has these annotations, and returns the owners of its request. */
export async function deleteDeployment(kube, { metadata: { namespace, name }, spec }, annotations) {
  const type = { apiVersion: "hive.openshift.io/v1", kind: "ClusterDeployment" };
  const { infraID, clusterName, baseDomain, platform } = spec;
  const clusterMetadata = { infraID, clusterID: "c0ffee", adminKubeconfigSecretRef: { name: "admin" } };
  await kube.apply({
    ...type,
    metadata: { namespace, name, annotations, finalizers: ["hive.openshift.io/deprovision"] },
    spec: { baseDomain, clusterName, platform, installed: true, clusterMetadata },
  });
  await kube.kubectl("delete", "clusterdeployment", name, "-n", namespace, "--wait=false");
  const { uid } = (await kube.get("clusterdeployment", name, "-n", namespace)).metadata;
  return [{ ...type, name, uid, controller: true }];
}
