/** The routes of Azure Resource Manager. */
import { Deletions, failure } from "./deletions.js";
import { allows, Buckets } from "./rights.js";
import { kindOf, lower, same, shouted, Store, typeOf, within } from "./store.js";

/** The first pattern that fits a type gives its versions. */
const VERSIONS = [
  [/^microsoft.compute\/(disks|snapshots)/, ["2022-07-02"]],
  [/^microsoft.compute\/galleries/, ["2022-03-03"]],
  [/^microsoft.compute\//, ["2022-08-01", "2022-11-01"]],
  [/^microsoft.network\/dnszones/, ["2018-05-01"]],
  [/^microsoft.network\/privatednszones/, ["2018-09-01", "2020-06-01"]],
  [/^microsoft.network\//, ["2022-01-01", "2022-07-01", "2024-05-01"]],
  [/^microsoft.storage\//, ["2022-09-01"]],
  [/^microsoft.managedidentity\//, ["2018-11-30", "2021-09-30-preview"]],
  [/^microsoft.authorization\/locks/, ["2016-09-01"]],
  [/^microsoft.authorization\//, ["2022-04-01"]],
  [/^microsoft.resources\//, ["2019-11-01", "2021-01-01", "2021-04-01", "2022-09-01"]],
  [/^microsoft.dbforpostgresql\//, ["2023-06-01-preview", "2022-12-01"]],
];
const versionsOf = (type) => VERSIONS.find(([pattern]) => pattern.test(lower(type)))?.[1] ?? [];
const ok = (body) => ({ status: 200, body });
const READ_ONLY = ["ipConfigurations", "privateEndpoints"];
const writable = (properties) =>
  Object.fromEntries(Object.entries(properties).filter(([name]) => !READ_ONLY.includes(name)));
const GROUP_TYPE = "Microsoft.Resources/subscriptions/resourceGroups";
const rightType = (id) => (kindOf(id) === "resourcegroups" ? GROUP_TYPE : typeOf(id));

export class Arm {
  store = new Store();
  deletions = new Deletions(this.store);
  buckets = new Buckets();
  /** By ID, their names. */
  subscriptions = new Map();
  /** The caller's roles, each with a `scope`. Those on a group end with it. */
  grants = [];
  /** The most items in a page. */
  page = 8;
  /** The IDs of VMs that are deallocated. */
  stopped = new Set();

  private may(verb, id, type = rightType(id)) {
    const live = this.grants.filter(({ scope }) => !/resourcegroups/i.test(scope) || this.store.get(scope));
    return allows(live, `${type}/${verb}`, id);
  }

  private denial(verb, id, type = rightType(id)) {
    const text = `The client does not have authorization to perform action '${type}/${verb}' over scope '${id}' or the scope is invalid.`;
    return this.may(verb, id, type) ? undefined : failure(403, "AuthorizationFailed", text);
  }

  /** A list that takes several pages begins with an empty one. */
  private paged({ url }, all) {
    const token = url.searchParams.get("$skiptoken");
    const from = Number(token);
    const value = token === null && all.length > this.page ? [] : all.slice(from, from + this.page);
    const next = new URL(url);
    next.searchParams.set("$skiptoken", String(from + value.length));
    const nextLink = from + value.length < all.length ? `${url.origin}:443${next.pathname}${next.search}` : undefined;
    return ok({ value, nextLink });
  }

  /** It leaves out, with no error, what the caller may not read. */
  private list(call, items, shape = (item) => this.store.view(item)) {
    const reply = this.paged(
      call,
      items.filter(({ id }) => this.may("read", id)),
    );
    return ok({ ...reply.body, value: reply.body.value.map(shape) });
  }

  private tagFilter({ url }) {
    const filter = url.searchParams.get("$filter");
    if (!filter) return undefined;
    const [, name, value] = /^tagName eq '((?:[^']|'')*)'(?: and tagValue eq '((?:[^']|'')*)')?$/i.exec(filter);
    return ({ tags = {} }) => Object.entries(tags).some(([key, text]) => same(key, name) && text === (value ?? text));
  }

  serve(call) {
    const { method, url } = call;
    const path = decodeURIComponent(url.pathname).replace(/\/$/, "");
    const [, subscription, group, rest = ""] = /^(\/subscriptions\/[^/]+)?(\/resourcegroups\/[^/]+)?(.*)$/i.exec(path);
    const verb = { GET: "read", POST: "read", DELETE: "delete" }[method] ?? "write";
    if (!this.buckets.take(verb))
      return failure(429, "SubscriptionRequestsThrottled", "Too many requests.", { "retry-after": "1" });
    const type = /\/providers\/[^/]+\//i.test(path) ? typeOf(path) : GROUP_TYPE;
    if (!versionsOf(type).includes(url.searchParams.get("api-version")))
      return failure(400, "InvalidApiVersionParameter", `The versions of ${type} are ${versionsOf(type).join()}.`);
    if (same(path, "/subscriptions")) return this.paged(call, this.visibleSubscriptions());
    if (!this.subscriptions.has(lower(subscription ?? "")))
      return failure(404, "SubscriptionNotFound", `The subscription '${subscription}' could not be found.`);
    const scope = subscription + (group ?? "");
    if (group && !this.store.get(scope))
      return (
        this.denial("read", scope) ??
        failure(404, "ResourceGroupNotFound", `Resource group '${scope}' could not be found.`)
      );
    const [, results, operation] = /^\/operation(result)?s\/(.+)$/.exec(rest) ?? [];
    if (operation) return this.deletions.report(operation, results);
    const [, on, extension] =
      /^(.*)\/providers\/(microsoft.authorization\/\w+|microsoft.resources\/tags\/default)$/i.exec(path) ?? [];
    if (on) return this.extension(call, on, lower(extension.split("/")[1]));
    if (same(rest, "/resourcegroups"))
      return this.list(
        call,
        this.store
          .all("resourcegroups")
          .filter(({ id }) => within(id, scope))
          .filter(this.tagFilter(call) ?? Boolean),
      );
    if (same(rest, "/resources")) return this.generic(call, scope);
    if (/^\/providers\/[^/]+$/i.test(rest)) return this.provider(rest.split("/")[2]);
    return rest.split("/").length % 2 === 0 ? this.collection(call, path, scope) : this.single(call, path);
  }

  private visibleSubscriptions() {
    return [...this.subscriptions]
      .filter(([id]) => this.grants.some(({ scope }) => within(scope, id)))
      .map(([id, { displayName, tenantId }]) => ({
        id,
        subscriptionId: id.split("/")[2],
        displayName,
        tenantId,
        state: "Enabled",
      }));
  }

  private provider(namespace) {
    const known = [...this.store.items.values(), ...this.store.stale.values()].map(({ type }) => type);
    const resourceTypes = [...new Set(known)]
      .filter((type) => within(type, namespace))
      .map((type) => ({ resourceType: type.slice(namespace.length + 1), apiVersions: versionsOf(type) }));
    return ok({ namespace, registrationState: "Registered", resourceTypes });
  }

  /** A cache of the resources that have a location. With a filter of tags, it gives no tags. */
  private generic(call, scope) {
    const { items, stale, unindexed } = this.store;
    const filter = this.tagFilter(call);
    const all = [...new Map([...stale, ...items]).values()].filter(
      (item) =>
        item.location &&
        item.id.includes("/providers/") &&
        within(item.id, scope) &&
        !unindexed.has(item.id) &&
        (filter?.(item) ?? true),
    );
    const head = ({ id, type, location, tags }) => {
      const name = id
        .split(/\/providers\/[^/]+\//)[1]
        .split("/")
        .filter((_, index) => index % 2)
        .join("/");
      return {
        id: type.startsWith("Microsoft.Compute") ? shouted(id) : id,
        name,
        type,
        location,
        tags: filter ? undefined : tags,
      };
    };
    return this.list(call, all, head);
  }

  private extension(call, scope, name) {
    const { store } = this;
    const related = (to) => within(to, scope) || within(scope, to);
    if (name === "permissions")
      return this.paged(
        call,
        this.grants
          .filter((grant) => within(scope, grant.scope))
          .map(({ actions, notActions }) => ({ actions, notActions })),
      );
    if (name === "tags") return this.tags(call, scope);
    const denial = this.denial("read", scope, `Microsoft.Authorization/${name}`);
    const [, principal] = /^principalId eq '(.*)'$/.exec(call.url.searchParams.get("$filter") ?? "") ?? [];
    const all = store
      .all(name)
      .filter(
        ({ id, properties }) =>
          related(id.split(/\/providers\/Microsoft.Authorization/i)[0]) &&
          (!principal || properties.principalId === principal),
      );
    return denial ?? this.paged(call, all);
  }

  private tags({ method, body }, scope) {
    const item = this.store.get(scope);
    if (!item) return failure(404, "ResourceNotFound", `${scope} was not found.`);
    const refusal = this.denial("write", scope, "Microsoft.Resources/tags") ?? this.deletions.lockOn(scope, false);
    if (refusal || method !== "PATCH") return refusal ?? failure(405, "MethodNotAllowed", method);
    const given = Object.entries(body.properties.tags);
    if (given.some(([key]) => /[<>%&\\?/]/.test(key)))
      return failure(400, "InvalidTagNameCharacters", "The tag names have reserved characters '<,>,%,&,\\,?,/'.");
    const hit = ([key, value]) =>
      given.some(([name, text]) => same(name, key) && (body.operation === "Merge" || text === value));
    const others = body.operation === "Replace" ? [] : Object.entries(item.tags ?? {}).filter((pair) => !hit(pair));
    item.tags = Object.fromEntries([...others, ...(body.operation === "Delete" ? [] : given)]);
    return ok({ id: `${scope}/providers/Microsoft.Resources/tags/default`, properties: { tags: item.tags } });
  }

  private collection(call, path, scope) {
    const { store } = this;
    const parent = path.slice(0, path.lastIndexOf("/")).replace(/\/blobServices\/default$/i, "");
    const nested = !/\/providers\/[^/]+$/i.test(parent);
    if (nested && !store.get(parent)) return failure(404, "ParentResourceNotFound", `${parent} was not found.`);
    if (/\/listAssociatedResources$/i.test(path)) {
      const users = store
        .all("virtualmachines")
        .filter((vm) => Object.keys(vm.identity?.userAssignedIdentities ?? {}).some((id) => same(id, parent)));
      return (
        this.denial("listAssociatedResources/action", parent) ??
        this.paged(
          call,
          users.map(({ id, name, type }) => ({ id, name, type })),
        )
      );
    }
    if (call.method !== "GET") return failure(405, "MethodNotAllowed", call.method);
    if (/\/dnszones\/[^/]+\/(all|recordsets)$/i.test(path))
      return this.list(
        call,
        store.under(parent).filter(({ etag }) => etag),
      );
    const items = store.under(nested ? parent : scope).filter(({ type }) => same(type, typeOf(path)));
    if (call.url.searchParams.get("statusOnly") !== "true") return this.list(call, items);
    return this.list(call, items, ({ id, name, type, location }) => {
      const statuses = [
        { code: "ProvisioningState/succeeded" },
        { code: `PowerState/${this.stopped.has(id) ? "deallocated" : "running"}` },
      ];
      return { id: shouted(id), name, type, location, properties: { instanceView: { statuses } } };
    });
  }

  private single({ method, body, headers, url }, path) {
    const { store, deletions } = this;
    const item = store.get(path) ?? store.embedded(path).item;
    const denial = this.denial({ GET: "read", DELETE: "delete" }[method] ?? "write", path);
    if (denial) return denial;
    if (!item)
      return method === "DELETE"
        ? { status: 204 }
        : failure(404, "ResourceNotFound", `The resource '${path}' was not found.`);
    if (method === "GET") return ok(store.view(item));
    if (headers["if-match"] !== undefined && headers["if-match"] !== item.etag)
      return failure(412, "PreconditionFailed", "The entity tag does not match.");
    if (method === "DELETE") return deletions.delete(item, url.origin);
    // A resource takes the letter case of the last write.
    item.id = path;
    const update = (change) => {
      const reply =
        deletions.lockOn(path, false) ?? deletions.begin(item.id, url.origin, 200, undefined, () => void change());
      return { body: store.view(item), ...reply };
    };
    // What a PUT leaves out is gone.
    if (method === "PUT" && kindOf(path) === "subnets")
      return update(() =>
        Object.assign(item, {
          properties: { ...writable(body.properties), provisioningState: "Succeeded" },
          etag: store.etag(),
        }),
      );
    if (method === "PATCH" && kindOf(path) === "virtualmachines")
      return update(() => {
        for (const [name, profile] of Object.entries(body.properties)) Object.assign(item.properties[name], profile);
      });
    return failure(405, "MethodNotAllowed", method);
  }
}
