/** Compute Engine. A resource is known by its path, from `projects/` on, and holds each one that its body links to. */
import { failure, notFound, ok, paged } from "./replies.js";

export const link = (path, version = "v1") => path && `https://www.googleapis.com/compute/${version}/${path}`;
export const pathOf = (text) => /projects\/.*/.exec(text)?.[0];
export const collectionOf = (path) => path.split("/").at(-2);
const scopeOf = (path) => path.split("/").slice(2, -2).join("/");
/** These links hold nothing. */
const LOOSE = ["selfLink", "instances", "sourceDisk", "sourceSnapshot", "sourceImage"];
const linksIn = (value) =>
  typeof value === "string"
    ? (value.startsWith("https://") && pathOf(value)) || []
    : Object.entries(value ?? {}).flatMap(([name, inner]) => (LOOSE.includes(name) ? [] : linksIn(inner)));
const KINDS = { addresses: "address", targetTcpProxies: "targetTcpProxy" };
const kindOf = (collection) => `compute#${KINDS[collection] ?? collection.slice(0, -1)}`;

export class Compute {
  items = new Map();
  /** By group, the paths of its instances. */
  members = new Map();
  /** Scopes such as `zones/us-east1-b` that do not answer. */
  unreachable = new Set<string>();
  /** By path: the errors with which its next operations end. */
  failures = new Map();
  /** By cluster: what hears of each path that has gone. */
  listeners = new Map();
  /** The refusals that came inside an operation. */
  refusedLater = [];
  private readonly operations = new Map();
  private readonly byRequest = new Map();
  private readonly busy = new Set();
  private count = 1000;

  constructor(private readonly cloud) {}

  put(path, body = {}) {
    const [kind, name] = scopeOf(path).split("/");
    const place =
      kind === "global" ? {} : { [kind.slice(0, -1)]: link(`projects/${path.split("/")[1]}/${kind}/${name}`) };
    const head = {
      kind: kindOf(collectionOf(path)),
      id: String(++this.count),
      name: path.split("/").at(-1),
      creationTimestamp: new Date().toISOString(),
    };
    this.items.set(path, { ...head, ...place, selfLink: link(path), ...body });
    return path;
  }

  all(collection, project?) {
    return [...this.items].filter(
      ([path]) =>
        collectionOf(path) === collection && path.startsWith(`projects/${project ?? ""}${project ? "/" : ""}`),
    );
  }

  private usersOf(path) {
    const { address } = this.items.get(path);
    const isUser = ([other, body]) =>
      linksIn(body).includes(path)
        ? !body.name.startsWith("default-route-")
        : address &&
          other !== path &&
          (body.network === undefined) === !this.items.get(path).subnetwork &&
          JSON.stringify(body).includes(`"${address}"`) &&
          other.split("/")[1] === path.split("/")[1];
    return [...this.items].filter(isUser).map(([other]) => other);
  }

  private view(path) {
    const body = this.items.get(path);
    const users = ["disks", "addresses"].includes(collectionOf(path))
      ? this.usersOf(path).map((user) => link(user))
      : [];
    return users.length > 0 ? { ...body, users } : body;
  }

  remove(path) {
    const body = this.items.get(path);
    this.items.delete(path);
    for (const { autoDelete, source } of body?.disks ?? []) if (autoDelete) this.items.delete(pathOf(source));
    for (const [route, { network }] of this.all("routes")) if (pathOf(network) === path) this.items.delete(route);
    for (const members of this.members.values()) members.delete(path);
  }

  /** `end` has the effect, or gives an error. */
  private begin(call, path, end, operationType = "update") {
    const requestId = call.url.searchParams.get("requestId");
    if (this.byRequest.has(requestId)) return ok(this.byRequest.get(requestId));
    if (this.busy.has(path)) return failure(400, "resourceNotReady", `The resource '${path}' is not ready`);
    const name = `operation-${++this.count}`;
    const at = `projects/${path.split("/")[1]}/${scopeOf(path)}/operations/${name}`;
    const operation = {
      kind: "compute#operation",
      name,
      operationType,
      status: "RUNNING",
      targetLink: link(path),
      selfLink: link(at),
    };
    if (scopeOf(path) !== "global") operation[scopeOf(path).split("s/")[0]] = link(at.replace(/\/operations.*/, ""));
    this.operations.set(at, operation);
    if (requestId) this.byRequest.set(requestId, operation);
    this.busy.add(path);
    this.cloud.clock.after(operationType === "delete" ? collectionOf(path) : "other", () => {
      this.busy.delete(path);
      const error = this.failures.get(path)?.shift() ?? end();
      if (error) this.refusedLater.push(error.code);
      Object.assign(operation, { status: "DONE" }, error && { error: { errors: [error] }, httpErrorStatusCode: 400 });
    });
    return ok({ ...operation });
  }

  private holderOf(path) {
    const peering = this.items.get(path).peerings?.[0];
    const user = this.usersOf(path)[0] ?? (peering && `peering ${peering.name}`);
    return user && `The ${collectionOf(path)} resource '${path}' is already being used by '${user}'`;
  }

  private delete(call, path) {
    const body = this.items.get(path);
    if (body.deletionProtection)
      return failure(400, "invalidResourceUsage", "Resource cannot be deleted if it's protected against deletion.");
    const held = this.holderOf(path);
    if (held && collectionOf(path) !== "networks" && collectionOf(path) !== "subnetworks")
      return failure(400, "resourceInUseByAnotherResource", held);
    const end = () => {
      if (held) return { code: "RESOURCE_IN_USE_BY_ANOTHER_RESOURCE", message: held };
      this.remove(path);
      for (const listener of this.listeners.values()) listener(path);
    };
    if (body.status === "RUNNING" && !this.failures.get(path)?.length) body.status = "STOPPING";
    return this.begin(call, path, end, "delete");
  }

  private aggregated(call, project, collection) {
    const operations = [...this.operations].filter(
      ([path, { status }]) =>
        path.startsWith(`projects/${project}/`) && !(status === "DONE" && call.url.searchParams.has("filter")),
    );
    const all = collection === "operations" ? operations : this.all(collection, project);
    const away =
      collection === "operations"
        ? []
        : [...this.unreachable].filter((scope) => all.some(([path]) => scopeOf(path) === scope));
    if (away.length > 0 && call.url.searchParams.get("returnPartialSuccess")?.toLowerCase() !== "true")
      return failure(503, "backendError", "A scope is unreachable.");
    const { items = [], nextPageToken } = paged(
      call,
      this.cloud.page,
      all.filter(([path]) => !away.includes(scopeOf(path))),
      ([path]) => path,
    );
    const scopes = {
      "zones/asia-east1-a": { warning: { code: "NO_RESULTS_ON_PAGE", message: "There are no results." } },
    };
    for (const [path, body] of items)
      ((scopes[scopeOf(path)] ??= {})[collection] ??= []).push(collection === "operations" ? body : this.view(path));
    for (const scope of away) scopes[scope] = { warning: { code: "UNREACHABLE", message: `${scope} is unreachable.` } };
    const kind = `compute#${collection === "operations" ? "operation" : kindOf(collection).slice(8)}AggregatedList`;
    return ok({ kind, items: scopes, nextPageToken, unreachables: away.length > 0 ? away : undefined });
  }

  private change(call, path, verb) {
    const { url, body } = call;
    const item = this.items.get(path);
    const asked = (body?.instances ?? []).map(({ instance }) => pathOf(instance));
    const flag = (name) => url.searchParams.get(name) === "true";
    if (verb === "setLabels" && body.labelFingerprint !== item.labelFingerprint)
      return failure(412, "conditionNotMet", "Labels fingerprint either invalid or resource labels have changed");
    if (
      verb === "setLabels" &&
      !Object.entries(body.labels)
        .flat()
        .every((text) => /^[a-z0-9_-]{0,63}$/.test(text))
    )
      return failure(400, "invalid", "Invalid value for field 'labels'.");
    if (verb === "patch" && body.fingerprint !== item.fingerprint)
      return failure(412, "conditionNotMet", "Invalid fingerprint.");
    const effects = {
      setLabels: () => Object.assign(item, { labels: body.labels, labelFingerprint: String(++this.count) }),
      patch: () => Object.assign(item, body, { fingerprint: String(++this.count) }),
      setDeletionProtection: () => (item.deletionProtection = flag("deletionProtection")),
      setDiskAutoDelete: () =>
        (item.disks.find(({ deviceName }) => deviceName === url.searchParams.get("deviceName")).autoDelete =
          flag("autoDelete")),
      removeInstance: () => (item.instances = item.instances.filter((one) => !asked.includes(pathOf(one)))),
      removeInstances: () => asked.forEach((one) => this.members.get(path).delete(one)),
    };
    const effect = effects[verb].bind(null);
    return this.begin(call, path, () => void effect());
  }

  serve(call) {
    const { project } = call.params;
    const verb = call.id.split(".").at(-1);
    const whole = pathOf(decodeURIComponent(call.url.pathname));
    const path = whole.replace(new RegExp(`/${verb}$`), "");
    if (verb === "aggregatedList") return this.aggregated(call, project, whole.split("/").at(-1));
    if (verb === "list") {
      const { items, nextPageToken } = paged(
        call,
        this.cloud.page,
        [...this.items.keys()].filter((one) => one.startsWith(`${whole}/`)),
        String,
      );
      return ok({
        kind: `${kindOf(whole.split("/").at(-1))}List`,
        items: items?.map((one) => this.view(one)),
        nextPageToken,
      });
    }
    if (collectionOf(path) === "operations")
      return this.operations.has(path) ? ok(this.operations.get(path)) : notFound(path);
    const resent = this.byRequest.get(call.url.searchParams.get("requestId"));
    if (resent) return ok(resent);
    if (!this.items.has(path)) return notFound(path);
    if (verb === "get") return ok(this.view(path));
    if (verb === "delete") return this.delete(call, path);
    if (verb !== "listInstances") return this.change(call, path, verb);
    const { items, nextPageToken } = paged(call, this.cloud.page, [...(this.members.get(path) ?? [])], String);
    return ok({
      kind: "compute#instanceGroupsListInstances",
      items: items?.map((one) => ({ instance: link(one) })),
      nextPageToken,
    });
  }
}
