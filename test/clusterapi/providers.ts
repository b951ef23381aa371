/** Components in the shape that clusterctl installs. No image is ever pulled: the control planes have no kubelet. */
export const PROVIDER = { "cluster.x-k8s.io/provider": "infrastructure-dev", "clusterctl.cluster.x-k8s.io": "" };
const CERT_MANAGER = { "clusterctl.cluster.x-k8s.io/core": "cert-manager", "clusterctl.cluster.x-k8s.io": "" };

export function deployment(metadata, pod = {}) {
  const labels = { app: metadata.name };
  const spec = { containers: [{ name: "manager", image: "localhost/manager" }], ...pod };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata,
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  };
}

function crd(group, kind, plural, labels, scope = "Namespaced", version = "v1") {
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}`, labels },
    spec: { group, scope, names: { kind, plural }, versions: [{ name: version, served: true, storage: true, schema }] },
  };
}

/** DevCluster has no field for credentials, so a DevConfig stands for a provider's object that has. */
export const DEFINITIONS = [
  crd("cert-manager.io", "Certificate", "certificates", CERT_MANAGER),
  crd("infrastructure.cluster.x-k8s.io", "DevIdentity", "devidentities", PROVIDER, "Cluster", "v1beta2"),
  crd("infrastructure.cluster.x-k8s.io", "DevConfig", "devconfigs", PROVIDER, "Namespaced", "v1beta2"),
];

const object = (kind, metadata, rest = {}, apiVersion = "v1") => ({ apiVersion, kind, metadata, ...rest });
const own = (name, more = {}) => ({ name, namespace: "capdev-system", labels: PROVIDER, ...more });

export const COMPONENTS = [
  object("Namespace", { name: "cert-manager", labels: CERT_MANAGER }),
  deployment({ name: "cert-manager", namespace: "cert-manager", labels: CERT_MANAGER }),
  object("Namespace", { name: "capdev-system", labels: PROVIDER }),
  object("ServiceAccount", own("manager")),
  object("Secret", own("account", { labels: {} }), { stringData: { key: "provider-key" } }),
  object("Secret", own("identity", { labels: {} }), { stringData: { key: "identity-key" } }),
  object("Secret", own("unrelated", { labels: {} })),
  object("Secret", own("serving", { annotations: { "cert-manager.io/certificate-name": "serving" } })),
  object("Service", own("webhook"), { spec: { clusterIP: "10.0.0.77", ports: [{ port: 443 }] } }),
  object("Certificate", own("serving"), { spec: { secretName: "serving" } }, "cert-manager.io/v1"),
  deployment(own("manager"), {
    serviceAccountName: "manager",
    volumes: ["account", "serving"].map((name) => ({ name, secret: { secretName: name } })),
  }),
  object(
    "DevIdentity",
    { name: "team" },
    { spec: { secretRef: "identity" } },
    "infrastructure.cluster.x-k8s.io/v1beta2",
  ),
];
