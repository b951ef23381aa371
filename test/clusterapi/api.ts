/** A client of the tests' own, so that nothing is set up or inspected through the product. kubectl is too slow for it. */
import { connectionOf, send as sendTo } from "../support/kube-http.js";

export const CORE_KINDS = ["Cluster", "MachineDeployment", "MachineSet", "Machine"];
export const INFRA_KINDS = ["DevCluster", "DevMachine", "DevMachineTemplate"];

export function apiOf(kubeconfig, version = "v1beta2") {
  const connection = connectionOf(kubeconfig);
  const apiVersionOf = (kind) =>
    kind.startsWith("Dev")
      ? `infrastructure.cluster.x-k8s.io/${version}`
      : CORE_KINDS.includes(kind)
        ? `cluster.x-k8s.io/${version}`
        : "v1";
  const pathOf = (kind, namespace, name) => {
    const apiVersion = apiVersionOf(kind);
    const plural = `${kind.toLowerCase().replace(/y$/, "ie")}s`;
    return [apiVersion === "v1" ? "/api" : "/apis", apiVersion, namespace && `namespaces/${namespace}`, plural, name]
      .filter(Boolean)
      .join("/");
  };
  const at = ({ kind, metadata }) => pathOf(kind, metadata.namespace, metadata.name);

  const send = (...request) => sendTo(connection, ...request);

  const api = {
    version,
    apiVersionOf,
    get: (kind, namespace, name) => send("GET", pathOf(kind, namespace, name)),
    list: async (kind, namespace) =>
      ((await send("GET", pathOf(kind, namespace)))?.items ?? []).map((item) => ({ ...item, kind })),
    create: (object) =>
      send("POST", pathOf(object.kind, object.metadata.namespace), {
        apiVersion: apiVersionOf(object.kind),
        ...object,
      }),
    patch: (object, patch) => send("PATCH", at(object), patch),
    patchStatus: (object, status) => send("PATCH", `${at(object)}/status`, { status }),
    delete: (object) => send("DELETE", at(object)),
    /** "Kind/name" to resourceVersion, which any write changes. */
    async inventory(namespace) {
      const lists = await Promise.all(
        [...CORE_KINDS, ...INFRA_KINDS, "Secret"].map((kind) => api.list(kind, namespace)),
      );
      return Object.fromEntries(
        lists.flat().map(({ kind, metadata }) => [`${kind}/${metadata.name}`, metadata.resourceVersion]),
      );
    },
    close: () => connection.agent.destroy(),
  };
  return api;
}
