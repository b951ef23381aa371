/** A client of the tests' own, so that nothing is set up or inspected through the product. kubectl is too slow for it. */
import { readFileSync } from "node:fs";
import { Agent, request } from "node:https";
import { text } from "node:stream/consumers";
import { parse } from "yaml";

export const CORE_KINDS = ["Cluster", "MachineDeployment", "MachineSet", "Machine"];
export const INFRA_KINDS = ["DevCluster", "DevMachine", "DevMachineTemplate"];

export function connectionOf(kubeconfig) {
  const { clusters, users } = parse(readFileSync(kubeconfig, "utf8"));
  const ca = Buffer.from(clusters[0].cluster["certificate-authority-data"], "base64");
  const agent = new Agent({ ca, keepAlive: true });
  return { server: clusters[0].cluster.server, agent, authorization: `Bearer ${users[0].user.token}` };
}

export function apiOf(kubeconfig, version = "v1beta2") {
  const { server, agent, authorization } = connectionOf(kubeconfig);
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

  /** Undefined for a 404, unless something was to be created. */
  async function send(method, path, body) {
    const headers = {
      authorization,
      "user-agent": "test",
      "content-type": method === "PATCH" ? "application/merge-patch+json" : "application/json",
    };
    const reply = await new Promise((resolve, reject) =>
      request(`${server}${path}`, { method, agent, headers }, resolve)
        .on("error", reject)
        .end(body && JSON.stringify(body)),
    );
    const said = await text(reply);
    if (reply.statusCode === 404 && method !== "POST") return undefined;
    if (reply.statusCode >= 300) throw new Error(`${method} ${path}: ${said}`);
    return JSON.parse(said);
  }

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
    close: () => agent.destroy(),
  };
  return api;
}
