/**
 * The parts of Octavia's and Manila's APIs that a teardown meets, with pages of two and deletions that take a while.
 * The fields, statuses and messages are those of the services' controllers and views.
 */
import { randomUUID } from "node:crypto";

const PAGE = 2;
const DELETION_MS = 300;
/** Both write UTC with no zone. */
const now = () => new Date().toISOString().slice(0, 19);

/** `deletePort(id)` removes a port from Neutron, as Octavia does with those that it made. */
export function octavia(deletePort) {
  const stores = { loadbalancers: new Map(), listeners: new Map(), pools: new Map(), members: new Map() };
  const fault = (status, faultstring) => ({ status, body: { faultcode: "Client", faultstring, debuginfo: null } });
  const all = (kind) => [...stores[kind].values()];
  const idsOf = (items) => items.map(({ id }) => ({ id }));
  const partsOf = (kind, id) => all(kind).filter((one) => one.balancer === id);

  function put(kind, fields) {
    const item = { id: randomUUID(), name: "", tags: [], created_at: now(), provisioning_status: "ACTIVE", ...fields };
    stores[kind].set(item.id, item);
    return item;
  }
  function view(kind, { balancer, listener, ...item }) {
    if (kind === "members") return item;
    if (kind === "loadbalancers") {
      return { ...item, listeners: idsOf(partsOf("listeners", item.id)), pools: idsOf(partsOf("pools", item.id)) };
    }
    const loadbalancers = [{ id: balancer }];
    if (kind === "listeners") return { ...item, loadbalancers };
    return { ...item, loadbalancers, listeners: stores.listeners.has(listener) ? [{ id: listener }] : [] };
  }
  function list(kind, items, query) {
    const own = items.filter((one) => one.project_id === (query.get("project_id") ?? one.project_id));
    const from = own.findIndex(({ id }) => id === query.get("marker")) + 1;
    if (query.has("marker") && from === 0) return fault(400, "Supplied pagination marker is not valid.");
    const page = own.slice(from, from + PAGE).map((one) => view(kind, one));
    const href = `http://octavia.invalid/v2/lbaas/${kind}?limit=${PAGE}&marker=${page.at(-1)?.id}`;
    const links = page.length === PAGE ? [{ rel: "next", href }] : [];
    return { status: 200, body: { [kind]: page, [`${kind}_links`]: links } };
  }
  function forget(id) {
    for (const store of Object.values(stores)) {
      for (const one of store.values()) if ([one.id, one.balancer, one.pool].includes(id)) store.delete(one.id);
    }
  }
  async function finish(item, balancer) {
    if (item.stuck) return void (item.provisioning_status = "ERROR");
    for (const id of item.ports ?? []) await deletePort(id);
    balancer.provisioning_status = "ACTIVE";
    forget(item.id);
  }
  return {
    rows: () => Object.keys(stores).flatMap((kind) => all(kind).map(({ id, tags }) => [`octavia-${kind}`, id, tags])),
    add: (fields) => put("loadbalancers", fields),
    /** A listener with its default pool. */
    listen({ id: balancer, project_id }, fields, { members = [], ...ofPool } = {}) {
      const listener = put("listeners", { balancer, project_id, ...fields });
      const pool = put("pools", { balancer, project_id, listener: listener.id, ...ofPool });
      for (const member of members) put("members", { balancer, project_id, pool: pool.id, ...member });
      return { listener, pool };
    },
    forget,
    serve({ method, path, query, body }) {
      const [, kind, id, inside] =
        /^\/v2\/lbaas\/(loadbalancers|listeners|pools)(?:\/([^/]+)(\/members)?)?$/.exec(path) ?? [];
      if (kind && !id && method === "GET") return list(kind, all(kind), query);
      const item = stores[kind]?.get(id);
      if (!item) return fault(404, "Not found.");
      if (inside)
        return list(
          "members",
          all("members").filter(({ pool }) => pool === id),
          query,
        );
      if (method === "GET") return { status: 200, body: { [kind.slice(0, -1)]: view(kind, item) } };
      const balancer = stores.loadbalancers.get(item.balancer ?? id);
      const allowed = item === balancer && method === "DELETE" ? ["ACTIVE", "ERROR"] : ["ACTIVE"];
      if (!allowed.includes(balancer.provisioning_status)) {
        return fault(409, `Load Balancer ${balancer.id} is immutable and cannot be updated.`);
      }
      if (method === "PUT") {
        return { status: 200, body: { loadbalancer: view(kind, Object.assign(item, JSON.parse(body).loadbalancer)) } };
      }
      if (partsOf("listeners", id).length + partsOf("pools", id).length > 0 && query.get("cascade") !== "true") {
        return fault(400, `Validation failure: Cannot delete Load Balancer ${id} - it has children`);
      }
      balancer.provisioning_status = "PENDING_UPDATE";
      item.provisioning_status = "PENDING_DELETE";
      setTimeout(() => finish(item, balancer), DELETION_MS);
      return { status: 204 };
    },
  };
}

/** The minor microversion from which each field is shown. */
const SINCE = { shares: { share_group_id: 31 }, snapshots: { project_id: 17, metadata: 73 } };

/** `newest` is the highest minor microversion. */
export function manila(newest = 99) {
  const stores = { shares: new Map(), snapshots: new Map() };
  const fault = (code, key, message) => ({ status: code, body: { [key]: { code, message } } });
  const missing = fault(404, "itemNotFound", "The resource could not be found.");
  const view = (kind, item, version) =>
    Object.fromEntries(Object.entries(item).filter(([field]) => version >= (SINCE[kind][field] ?? 0)));

  function refusal(kind, item, query) {
    const invalid = (reason) =>
      kind === "shares"
        ? fault(403, "forbidden", `Invalid share: ${reason}.`)
        : fault(400, "badRequest", `Invalid share snapshot: ${reason}.`);
    if (item.share_group_id && query.get("share_group_id") !== item.share_group_id) {
      return fault(
        400,
        "badRequest",
        "Must provide 'share_group_id' as a request parameter when deleting a share in a share group.",
      );
    }
    if (item.lock) return invalid(`Resource lock/s [${item.lock}] prevent delete action`);
    if (!["available", "error"].includes(item.status)) return invalid("Share status must be one of available, error");
    const dependents = [...stores.snapshots.values()].filter(({ share_id }) => share_id === item.id).length;
    return dependents > 0 && invalid(`Share still has ${dependents} dependent snapshots`);
  }
  return {
    rows: () =>
      Object.entries(stores).flatMap(([kind, store]) => [...store.keys()].map((id) => [`manila-${kind}`, id])),
    /** A share's `access` are the addresses that its rules admit. */
    add(kind, fields) {
      const item = { id: randomUUID(), created_at: `${now()}.000000`, status: "available", metadata: {}, ...fields };
      stores[kind].set(item.id, item);
      return item;
    },
    serve({ method, path, query, headers }) {
      const asked = headers["x-openstack-manila-api-version"] ?? "2.0";
      const version = Number(asked.split(".")[1]);
      if (version > newest) {
        const message = `Version ${asked} is not supported by the API. Minimum is 2.0 and maximum is 2.${newest}.`;
        return fault(406, "computeFault", message);
      }
      const [, project, kind, id] = /^\/v2\/(\w+)\/([\w-]+)(?:\/([^/]+))?$/.exec(path) ?? [];
      if (kind === "share-access-rules" && version >= 45) {
        const share = stores.shares.get(query.get("share_id"));
        if (!share) return fault(400, "badRequest", `Share ${query.get("share_id")} not found.`);
        const rule = (access_to) => ({ id: randomUUID(), access_type: "ip", access_to, state: "active" });
        return { status: 200, body: { access_list: (share.access ?? []).map(rule) } };
      }
      const own = [...(stores[kind]?.values() ?? [])].filter((one) => one.project_id === project);
      const offset = Number(query.get("offset"));
      if (method === "GET" && id === "detail") {
        return {
          status: 200,
          body: { [kind]: own.slice(offset, offset + PAGE).map((one) => view(kind, one, version)) },
        };
      }
      const item = own.find((one) => one.id === id);
      if (!item || method !== "DELETE") return missing;
      const refused = refusal(kind, item, query);
      if (refused) return refused;
      item.status = "deleting";
      setTimeout(() => (item.stuck ? (item.status = "error_deleting") : stores[kind].delete(id)), DELETION_MS);
      return { status: 202 };
    },
  };
}
