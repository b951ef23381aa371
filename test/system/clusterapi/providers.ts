/**
 * Components as `clusterctl init` leaves them, with ORC as its manifests install it. No image is ever pulled: the
 * control planes have no kubelet. Webhooks have no rules, since nothing answers at a Service's address.
 */
import { apiVersionOf, pluralOf } from "./api.js";

const CLUSTERCTL = "clusterctl.cluster.x-k8s.io";
const RBAC = "rbac.authorization.k8s.io/v1";
const CERT_MANAGER = { [CLUSTERCTL]: "", [`${CLUSTERCTL}/core`]: "cert-manager" };
const INVENTORY = { [`${CLUSTERCTL}/core`]: "inventory" };

export const labelsOf = (provider) => ({ "cluster.x-k8s.io/provider": provider, [CLUSTERCTL]: "" });

const object = (kind, metadata, rest = {}, apiVersion = apiVersionOf(kind)) => ({
  apiVersion,
  kind,
  metadata,
  ...rest,
});
const mounting = (...names) => names.map((name) => ({ name, secret: { secretName: name } }));

export function deployment(metadata, pod = {}, container = {}) {
  const labels = { app: metadata.name };
  const spec = { containers: [{ name: "manager", image: `localhost/${metadata.name}`, ...container }], ...pod };
  return object("Deployment", metadata, {
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  });
}

function crd(kind, labels, scope = "Namespaced") {
  const [group, version] = apiVersionOf(kind).split("/");
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  const versions = [{ name: version, served: true, storage: true, schema, subresources: { status: {} } }];
  const names = { kind, plural: pluralOf(kind) };
  return object(
    "CustomResourceDefinition",
    { name: `${names.plural}.${group}`, labels },
    { spec: { group, scope, names, versions } },
  );
}

function binding(metadata, role, ...subjects) {
  const [kind, roleKind] = metadata.namespace ? ["RoleBinding", "Role"] : ["ClusterRoleBinding", "ClusterRole"];
  return object(kind, metadata, { roleRef: { kind: roleKind, name: role }, subjects }, RBAC);
}
const account = (namespace, name) => ({ kind: "ServiceAccount", namespace, name });

/** A Service for the Deployment `app`, and the certificate that it mounts as the Secret `serving`. */
const serving = (own, app) => [
  object("Service", own("webhook"), { spec: { selector: { app }, ports: [{ port: 443 }] } }),
  object("Issuer", own("selfsigned"), { spec: { selfSigned: {} } }),
  object("Certificate", own("serving"), {
    spec: { secretName: "serving", issuerRef: { kind: "Issuer", name: "selfsigned" } },
  }),
];
const within =
  (namespace, labels) =>
  (name, more = {}) => ({ name, namespace, labels, ...more });

/** Those that the upstream folder lacks. DevCluster has no field for credentials, so a DevConfig stands for one that has. */
export const DEFINITIONS = [
  crd("Provider", INVENTORY),
  ...["Certificate", "Issuer"].map((kind) => crd(kind, CERT_MANAGER)),
  ...[
    "ClusterClass",
    "MachineHealthCheck",
    "ClusterResourceSet",
    "ClusterResourceSetBinding",
    "IPAddress",
    "IPAddressClaim",
  ].map((kind) => crd(kind, labelsOf("cluster-api"))),
  crd("ExtensionConfig", labelsOf("cluster-api"), "Cluster"),
  crd("KubeadmControlPlane", labelsOf("control-plane-kubeadm")),
  ...["DevConfig", "DevMachinePool"].map((kind) => crd(kind, labelsOf("infrastructure-dev"))),
  crd("DevIdentity", labelsOf("infrastructure-dev"), "Cluster"),
  crd("Image"),
];

const core = within("capi-system", labelsOf("cluster-api"));
export const coreManager = (gates = "MachinePool=true,ClusterTopology=true,RuntimeSDK=true", env?) =>
  deployment(
    core("capi-controller-manager"),
    { serviceAccountName: "capi-manager", volumes: mounting("serving") },
    { args: ["--leader-elect", `--feature-gates=${gates}`], env },
  );
const AGGREGATED = { "cluster.x-k8s.io/aggregate-to-manager": "true" };
const global = (name, more = {}) => core(name, { namespace: undefined, ...more });

/** What `clusterctl generate provider` prints for each, but for the CRDs. */
export const CORE = [
  object("Namespace", global("capi-system")),
  object("ServiceAccount", core("capi-manager")),
  object("ClusterRole", global("capi-aggregated-manager-role"), {
    aggregationRule: { clusterRoleSelectors: [{ matchLabels: AGGREGATED }] },
  }),
  object("ClusterRole", global("capi-manager-role", { labels: { ...labelsOf("cluster-api"), ...AGGREGATED } }), {
    rules: [{ apiGroups: ["cluster.x-k8s.io"], resources: ["*"], verbs: ["*"] }],
  }),
  binding(global("capi-manager-rolebinding"), "capi-aggregated-manager-role", account("capi-system", "capi-manager")),
  ...serving(core, "capi-controller-manager"),
  coreManager(),
  object(
    "ValidatingWebhookConfiguration",
    global("capi-validating-webhook-configuration", {
      annotations: { "cert-manager.io/inject-ca-from": "capi-system/serving" },
    }),
    {
      webhooks: [
        {
          name: "validation.cluster.cluster.x-k8s.io",
          admissionReviewVersions: ["v1"],
          sideEffects: "None",
          clientConfig: { service: { namespace: "capi-system", name: "webhook" } },
        },
      ],
    },
    "admissionregistration.k8s.io/v1",
  ),
];

const dev = within("capdev-system", labelsOf("infrastructure-dev"));
export const DEV = [
  object("Namespace", dev("capdev-system", { namespace: undefined })),
  object("ServiceAccount", dev("manager")),
  object("Secret", dev("account", { labels: {} }), { stringData: { key: "provider-key" } }),
  ...serving(dev, "manager"),
  deployment(dev("manager"), { serviceAccountName: "manager", volumes: mounting("account", "serving") }),
];

const capo = within("capo-system", labelsOf("infrastructure-openstack"));
export const OPENSTACK = [
  object("Namespace", capo("capo-system", { namespace: undefined })),
  object("ClusterRole", capo("capo-manager-role", { namespace: undefined }), {
    rules: [{ apiGroups: ["openstack.k-orc.cloud"], resources: ["images"], verbs: ["get", "list", "watch"] }],
  }),
  deployment(capo("capo-controller-manager")),
];

const inventory = (own, name, providerName, type) =>
  object("Provider", own(name, { labels: { ...labelsOf(name), ...INVENTORY } }), {
    providerName,
    type,
    version: "v1.13.0",
  });
const certManager = within("cert-manager", CERT_MANAGER);
const election = certManager("cert-manager:leaderelection", { namespace: "kube-system" });
const orc = within("orc-system", { "app.kubernetes.io/name": "orc" });

export const COMPONENTS = [
  object("Namespace", { name: "cert-manager", labels: CERT_MANAGER }),
  object("ServiceAccount", certManager("cert-manager")),
  object(
    "Role",
    election,
    { rules: [{ apiGroups: ["coordination.k8s.io"], resources: ["leases"], verbs: ["*"] }] },
    RBAC,
  ),
  binding(election, election.name, account("cert-manager", "cert-manager")),
  deployment(certManager("cert-manager"), { serviceAccountName: "cert-manager" }),
  ...CORE,
  ...DEV,
  ...OPENSTACK,
  inventory(core, "cluster-api", "cluster-api", "CoreProvider"),
  inventory(dev, "infrastructure-dev", "dev", "InfrastructureProvider"),
  inventory(capo, "infrastructure-openstack", "openstack", "InfrastructureProvider"),

  object("Namespace", orc("orc-system", { namespace: undefined })),
  object("ServiceAccount", orc("orc-controller-manager")),
  object(
    "ClusterRole",
    { name: "orc-manager-role" },
    { rules: [{ apiGroups: ["openstack.k-orc.cloud"], resources: ["*"], verbs: ["*"] }] },
  ),
  binding({ name: "orc-manager-rolebinding" }, "orc-manager-role", account("orc-system", "orc-controller-manager"), {
    kind: "User",
    name: "alice",
  }),
  deployment(orc("orc-controller-manager"), { serviceAccountName: "orc-controller-manager" }),

  object("Secret", dev("identity", { labels: {} }), { stringData: { key: "identity-key" } }),
  object("Secret", dev("unrelated", { labels: {} })),
  object("DevIdentity", { name: "team" }, { spec: { secretRef: "identity" } }),
];

/** A runtime extension that was applied by hand, and so has no provider's label. */
const backup = within("backup-system");
export const EXTENSION = [
  object("Namespace", { name: "backup-system" }),
  ...serving(backup, "backup"),
  deployment(backup("backup"), { volumes: mounting("serving") }),
  object(
    "ExtensionConfig",
    { name: "backup" },
    { spec: { clientConfig: { service: { namespace: "backup-system", name: "webhook" } } } },
  ),
];
