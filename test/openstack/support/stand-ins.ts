/** The parts of Octavia's and Manila's APIs that a teardown meets, with pages of two and deletions that take a while. */
import { randomUUID } from "node:crypto";

const PAGE = 2;
const DELETION_MS = 300;
/** Both write UTC with no zone. */
const now = () => new Date().toISOString().slice(0, 19);

/** `deletePort(id)` removes a port from Neutron, as Octavia does with those that it made. */
export function octavia(deletePort) {
  const balancers = new Map();
  const fault = (status, faultstring) => ({ status, body: { faultcode: "Client", faultstring, debuginfo: null } });
  function list({ query }) {
    const all = [...balancers.values()].filter((one) => one.project_id === (query.get("project_id") ?? one.project_id));
    const from = all.findIndex(({ id }) => id === query.get("marker")) + 1;
    if (query.has("marker") && from === 0) return fault(400, "Supplied pagination marker is not valid.");
    const loadbalancers = all.slice(from, from + PAGE);
    const href = `http://octavia.invalid/v2/lbaas/loadbalancers?limit=${PAGE}&marker=${loadbalancers.at(-1)?.id}`;
    const loadbalancers_links = loadbalancers.length === PAGE ? [{ rel: "next", href }] : [];
    return { status: 200, body: { loadbalancers, loadbalancers_links } };
  }
  async function finish(balancer) {
    for (const id of balancer.ports) await deletePort(id);
    balancers.delete(balancer.id);
  }
  return {
    rows: () => [...balancers.values()].map(({ id, name }) => ["load-balancer", id, name]),
    add(fields) {
      const balancer = { id: randomUUID(), created_at: now(), provisioning_status: "ACTIVE", ports: [], ...fields };
      balancers.set(balancer.id, balancer);
      return balancer;
    },
    forget: (id) => balancers.delete(id),
    serve(call) {
      if (call.method === "GET" && call.path === "/v2/lbaas/loadbalancers") return list(call);
      const balancer = balancers.get(/^\/v2\/lbaas\/loadbalancers\/([^/]+)$/.exec(call.path)?.[1]);
      if (!balancer || call.method !== "DELETE") return fault(404, "Not found.");
      if (balancer.provisioning_status.startsWith("PENDING")) return fault(409, "Load Balancer is immutable.");
      if (call.query.get("cascade") !== "true") return fault(400, "Cannot delete Load Balancer with children");
      balancer.provisioning_status = "PENDING_DELETE";
      setTimeout(() => (balancer.stuck ? (balancer.provisioning_status = "ERROR") : finish(balancer)), DELETION_MS);
      return { status: 204 };
    },
  };
}

export function manila() {
  const stores = { shares: new Map(), snapshots: new Map() };
  const fault = (code, key, message) => ({ status: code, body: { [key]: { code, message } } });
  return {
    rows: () =>
      Object.entries(stores).flatMap(([kind, store]) => [...store.keys()].map((id) => [`manila-${kind}`, id])),
    add(kind, fields) {
      const item = { id: randomUUID(), created_at: `${now()}.000000`, status: "available", ...fields };
      stores[kind].set(item.id, item);
      return item;
    },
    serve({ method, path, query }) {
      const [, project, kind, id] = /^\/v2\/(\w+)\/(shares|snapshots)\/([^/]+)$/.exec(path) ?? [];
      const own = [...(stores[kind]?.values() ?? [])].filter((one) => one.project_id === project);
      const offset = Number(query.get("offset"));
      if (method === "GET" && id === "detail")
        return { status: 200, body: { [kind]: own.slice(offset, offset + PAGE) } };
      const item = own.find((one) => one.id === id);
      if (!item || method !== "DELETE") return fault(404, "itemNotFound", "The resource could not be found.");
      const dependents = [...stores.snapshots.values()].filter(({ share_id }) => share_id === id).length;
      if (dependents > 0)
        return fault(403, "forbidden", `Invalid share: Share still has ${dependents} dependent snapshots.`);
      item.status = "deleting";
      setTimeout(() => (item.stuck ? (item.status = "error_deleting") : stores[kind].delete(id)), DELETION_MS);
      return { status: 202 };
    },
  };
}
