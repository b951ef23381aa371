/** A client of the tests' own, so that nothing is set up or inspected through the product. kubectl is too slow for it. */
import { connectionOf, send as sendTo } from "../../support/kube-http.js";

/** Cluster API's and its providers' kinds, by the first part of their group. */
const KINDS = {
  "": ["Cluster", "ClusterClass", "MachineDeployment", "MachineSet", "Machine", "MachinePool", "MachineHealthCheck"],
  "infrastructure.": ["DevCluster", "DevMachine", "DevMachinePool", "DevMachineTemplate", "DevConfig", "DevIdentity"],
  "controlplane.": ["KubeadmControlPlane"],
  "addons.": ["ClusterResourceSet", "ClusterResourceSetBinding"],
  "ipam.": ["IPAddressClaim", "IPAddress"],
  "runtime.": ["ExtensionConfig"],
};
const OTHERS = {
  Deployment: "apps/v1",
  Certificate: "cert-manager.io/v1",
  Issuer: "cert-manager.io/v1",
  Image: "openstack.k-orc.cloud/v1alpha1",
  Provider: "clusterctl.cluster.x-k8s.io/v1alpha3",
  ClusterRole: "rbac.authorization.k8s.io/v1",
  ClusterRoleBinding: "rbac.authorization.k8s.io/v1",
  CustomResourceDefinition: "apiextensions.k8s.io/v1",
  ValidatingAdmissionPolicy: "admissionregistration.k8s.io/v1",
  ValidatingAdmissionPolicyBinding: "admissionregistration.k8s.io/v1",
};
/** Those whose objects can be one Cluster's. */
const MEMBER_KINDS = Object.values(KINDS)
  .flat()
  .filter((kind) => !["ClusterClass", "ClusterResourceSet", "DevIdentity", "ExtensionConfig"].includes(kind));

export const pluralOf = (kind) => `${kind.toLowerCase().replace(/y$/, "ie").replace(/s$/, "se")}s`;

export function apiVersionOf(kind, version = "v1beta2") {
  const prefix = Object.keys(KINDS).find((key) => KINDS[key].includes(kind));
  return prefix === undefined ? (OTHERS[kind] ?? "v1") : `${prefix}cluster.x-k8s.io/${version}`;
}

export function apiOf(kubeconfig, version = "v1beta2") {
  const connection = connectionOf(kubeconfig);
  const pathOf = (kind, namespace, name) => {
    const apiVersion = apiVersionOf(kind, version);
    const plural = pluralOf(kind);
    return [apiVersion === "v1" ? "/api" : "/apis", apiVersion, namespace && `namespaces/${namespace}`, plural, name]
      .filter(Boolean)
      .join("/");
  };
  const at = ({ kind, metadata }) => pathOf(kind, metadata.namespace, metadata.name);

  const send = (...request) => sendTo(connection, ...request);

  const api = {
    version,
    apiVersionOf: (kind) => apiVersionOf(kind, version),
    get: (kind, namespace, name) => send("GET", pathOf(kind, namespace, name)),
    list: async (kind, namespace) =>
      ((await send("GET", pathOf(kind, namespace)))?.items ?? []).map((item) => ({ ...item, kind })),
    create: (object, query = "") =>
      send("POST", pathOf(object.kind, object.metadata.namespace) + query, {
        apiVersion: apiVersionOf(object.kind, version),
        ...object,
      }),
    patch: (object, patch) => send("PATCH", at(object), patch),
    patchStatus: (object, status) => send("PATCH", `${at(object)}/status`, { status }),
    delete: (object) => send("DELETE", at(object)),
    /** "Kind/name" to resourceVersion, which any write changes. */
    async inventory(namespace) {
      const lists = await Promise.all([...MEMBER_KINDS, "Secret"].map((kind) => api.list(kind, namespace)));
      return Object.fromEntries(
        lists.flat().map(({ kind, metadata }) => [`${kind}/${metadata.name}`, metadata.resourceVersion]),
      );
    },
    close: () => connection.agent.destroy(),
  };
  return api;
}
