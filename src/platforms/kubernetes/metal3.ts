import type { KubeClient } from "../../kube/client.js";
import { findType } from "../../kube/discovery.js";

export const METAL3_NAMESPACE = "openshift-machine-api";

/** All that cluster-baremetal-operator deletes with its Provisioning, or leaves to garbage collection, by kind. */
export const METAL3_OBJECTS: Readonly<Record<string, readonly string[]>> = {
  ValidatingWebhookConfiguration: ["baremetal-operator-validating-webhook-configuration"],
  Deployment: ["metal3", "metal3-baremetal-operator", "metal3-image-customization"],
  DaemonSet: ["metal3-image-cache", "ironic-proxy"],
  Service: ["baremetal-operator-webhook-service", "metal3-state", "metal3-image-customization-service", "ironic-proxy"],
  Secret: [
    "metal3-ironic-password",
    "metal3-ironic-tls",
    "metal3-image-customization-config",
    "baremetal-operator-webhook-server-cert",
    // A copy. The cluster's own is in openshift-config.
    "pull-secret",
    // Made by older releases.
    "metal3-mariadb-password",
    "metal3-ironic-inspector-password",
    "metal3-ironic-rpc-password",
  ],
  ConfigMap: ["machine-os-images-mirror-config"],
  ServiceMonitor: ["metal3-ironic-prometheus-exporter"],
  PrometheusRule: ["metal3-defaults"],
};

/** The name of a metal3.io Provisioning, if there is one. Even a terminating one has its operands made again. */
export async function metal3Provisioning(client: KubeClient): Promise<string | undefined> {
  const type = await findType(client, "metal3.io", "Provisioning");
  return type && (await client.list(type, { metadataOnly: true }))[0]?.metadata.name;
}
