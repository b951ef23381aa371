/** What the suites of single platforms put on a control plane. `metadata` is the text of a metadata.json. */
import { schemalessCrd } from "../../support/kube.js";
import { secret } from "../../support/operator.js";

export const HIVE = "clusterdeprovisions.hive.openshift.io";
export const SWEEPS = "sweeps.teardown.dev";

/** Makes the Sweep `demo` due at the operator's next start. */
export function makeOverdue(kube, namespace) {
  const patch = `{"status":{"lastSweepTime":"2020-06-01T00:00:00Z"}}`;
  return kube.kubectl("patch", SWEEPS, "demo", "-n", namespace, "--subresource=status", "--type=merge", "-p", patch);
}

/** Does what Hive does when the ClusterDeployment `demo`, whose platform is `deployed`, is deleted. */
export async function hiveRequest(kube, namespace, metadata, platform, deployed = platform) {
  const [apiVersion, name] = ["hive.openshift.io/v1", "demo"];
  const { infraID, clusterID, clusterName } = JSON.parse(metadata);
  const clusterMetadata = { infraID, clusterID, adminKubeconfigSecretRef: { name: "admin" } };
  await kube.apply(secret(namespace, "metadata", { "metadata.json": metadata }), {
    apiVersion,
    kind: "ClusterDeployment",
    metadata: { namespace, name, finalizers: ["hive.openshift.io/deprovision"] },
    spec: { baseDomain: "example.com", clusterName, platform: deployed, installed: true, clusterMetadata },
  });
  const { uid } = (await kube.get("clusterdeployment", name, "-n", namespace)).metadata;
  await kube.kubectl("delete", "clusterdeployment", name, "-n", namespace, "--wait=false");
  const ownerReferences = [{ apiVersion, kind: "ClusterDeployment", name, uid, controller: true }];
  await kube.apply({
    apiVersion,
    kind: "ClusterDeprovision",
    metadata: { namespace, name, ownerReferences },
    spec: {
      infraID,
      clusterID,
      clusterName,
      baseDomain: "example.com",
      metadataJSONSecretRef: { name: "metadata" },
      platform,
    },
  });
}

/** Deletes a test's requests, and gives all that the operator has written. A ClusterDeployment would hold off a Sweep. */
export async function clear(kube, namespace) {
  const written = await kube.kubectl(
    "get",
    `tcd,${HIVE},${SWEEPS},events,jobs,configmaps`,
    "-n",
    namespace,
    "-o",
    "json",
  );
  await kube.kubectl("delete", `${SWEEPS},tcd,${HIVE}`, "--all", "-n", namespace, "--wait=false");
  if (await kube.get("clusterdeployment", "demo", "-n", namespace))
    await kube.kubectl(
      "patch",
      "clusterdeployment",
      "demo",
      "-n",
      namespace,
      "--type=merge",
      "-p",
      '{"metadata":{"finalizers":null}}',
    );
  return written;
}

/** Gives it the objects by which an OpenShift cluster says what it is. */
export async function asOpenShift(kube, metadata, { spec, status }) {
  const group = "config.openshift.io";
  const { infraID, clusterID, clusterName } = JSON.parse(metadata);
  const kinds = { Infrastructure: "infrastructures", ClusterVersion: "clusterversions", DNS: "dnses" };
  await kube.apply(...Object.entries(kinds).map(([kind, plural]) => schemalessCrd(group, kind, plural)));
  await kube.established();
  const config = (kind, name, fields) => ({ apiVersion: `${group}/v1`, kind, metadata: { name }, ...fields });
  await kube.apply(
    config("Infrastructure", "cluster", { spec, status: { infrastructureName: infraID, ...status } }),
    config("ClusterVersion", "version", { spec: { clusterID } }),
    config("DNS", "cluster", { spec: { baseDomain: `${clusterName}.example.com` } }),
  );
}

export const retainedVolume = (name, driver, volumeHandle) => ({
  apiVersion: "v1",
  kind: "PersistentVolume",
  metadata: { name },
  spec: {
    capacity: { storage: "2Gi" },
    accessModes: ["ReadWriteOnce"],
    persistentVolumeReclaimPolicy: "Retain",
    csi: { driver, volumeHandle },
  },
});
