/** Cloud Storage and Filestore. */
import { failure, notFound, ok, paged, status } from "./replies.js";

export class Storage {
  /** By name, each with its `project`, `body` and `objects`. */
  buckets = new Map();
  private generation = 1_700_000_000_000_000;

  constructor(private readonly cloud) {}

  /** A name that comes twice has an old generation. */
  bucket(project, name, labels?, names = []) {
    const objects = names.map((one, index) => ({
      kind: "storage#object",
      name: one,
      generation: String(++this.generation),
      timeDeleted: names.includes(one, index + 1) ? new Date().toISOString() : undefined,
    }));
    this.buckets.set(name, {
      project,
      objects,
      body: { kind: "storage#bucket", name, labels, timeCreated: new Date().toISOString() },
    });
    return name;
  }

  serve(call) {
    const { searchParams: query } = call.url;
    const { page } = this.cloud;
    if (call.id === "storage.buckets.list") {
      const all = [...this.buckets.values()]
        .filter(({ project }) => project === query.get("project"))
        .map(({ body }) => body);
      return ok({ kind: "storage#buckets", ...paged(call, page, all, ({ name }) => name) });
    }
    const bucket = this.buckets.get(call.params.bucket);
    if (!bucket) return notFound(call.params.bucket);
    switch (call.id) {
      case "storage.buckets.patch":
        bucket.body.labels = { ...bucket.body.labels, ...call.body.labels };
        return ok(bucket.body);
      case "storage.buckets.delete":
        if (bucket.objects.length > 0) return failure(409, "conflict", "The bucket you tried to delete is not empty.");
        this.buckets.delete(call.params.bucket);
        return { status: 204 };
      case "storage.objects.list": {
        const shown = bucket.objects.filter(({ timeDeleted }) => !timeDeleted || query.get("versions") === "true");
        return ok({
          kind: "storage#objects",
          ...paged(call, page, shown, ({ name, generation }) => generation + name),
        });
      }
      case "storage.objects.delete": {
        const wanted = query.get("generation");
        const object = bucket.objects.find(
          ({ name, generation, timeDeleted }) =>
            name === call.params.object && (wanted ? generation === wanted : !timeDeleted),
        );
        if (!object) return notFound(call.params.object);
        if (object.temporaryHold)
          return failure(
            403,
            "forbidden",
            `Object '${object.name}' is under active Temporary hold and cannot be deleted.`,
          );
        if (wanted) bucket.objects.splice(bucket.objects.indexOf(object), 1);
        else object.timeDeleted = new Date().toISOString();
        return { status: 204 };
      }
    }
  }
}

export class Filestore {
  /** Instances and backups, by name. */
  items = new Map();
  withSnapshots = new Set();
  unreachable = [];
  /** By name: the error with which its next operation ends. */
  failures = new Map();
  private readonly operations = new Map();

  constructor(private readonly cloud) {}

  /** Its network has a peering for as long as it has an instance. */
  instance(name, network, more = {}) {
    const fileShares = [{ name: "vol1", capacityGb: "1024" }];
    this.items.set(name, {
      name,
      tier: "BASIC_HDD",
      state: "READY",
      createTime: new Date().toISOString(),
      fileShares,
      networks: [{ network: network.split("/")[1] === name.split("/")[1] ? network.split("/").at(-1) : network }],
      ...more,
    });
    const body = this.cloud.compute.items.get(network);
    if (!body.peerings?.length)
      body.peerings = [
        {
          name: "filestore-peer-1049",
          network: "https://www.googleapis.com/compute/v1/projects/tenant-tp/global/networks/nfs",
        },
      ];
    return name;
  }

  remove(name) {
    this.items.delete(name);
    const used = [...this.items.values()].flatMap(({ networks = [] }) =>
      networks.map(({ network }) => network.split("/").at(-1)),
    );
    for (const [, body] of this.cloud.compute.all("networks"))
      if (!used.includes(body.name))
        body.peerings &&= body.peerings.filter((one) => !one.name.startsWith("filestore-peer-"));
  }

  private begin(name, end) {
    const operation = { name: `${name.split("/", 4).join("/")}/operations/operation-${crypto.randomUUID()}` };
    this.operations.set(operation.name, operation);
    this.cloud.clock.after("filestore", () => {
      const error = this.failures.get(name);
      if (!this.failures.delete(name)) end();
      Object.assign(operation, { done: true, error });
    });
    return ok({ ...operation });
  }

  serve(call) {
    const name = call.url.pathname.slice("/v1/".length);
    const [collection, verb] = call.id.split(".").slice(-2);
    if (collection === "operations") return ok(this.operations.get(name));
    if (verb === "list") {
      const all = [...this.items.values()].filter(
        (one) =>
          one.name.startsWith(`projects/${call.params.projectsId}/`) &&
          one.name.includes(`/${collection}/`) &&
          !this.unreachable.includes(one.name.split("/")[3]),
      );
      const { items, nextPageToken } = paged(call, this.cloud.page, all, (one) => one.name);
      return ok({
        [collection]: items,
        nextPageToken,
        unreachable: this.unreachable.length > 0 ? this.unreachable : undefined,
      });
    }
    const item = this.items.get(name);
    if (!item) return status(404, "NOT_FOUND", `Resource '${name}' was not found`);
    if (verb === "get") return ok(item);
    const field = call.url.searchParams.get("updateMask")?.replace(/_(\w)/g, (_, letter) => letter.toUpperCase());
    if (verb === "patch") return this.begin(name, () => (item[field] = call.body[field]));
    if (item.state === "DELETING") return status(409, "ABORTED", "unable to queue the operation");
    if (
      item.deletionProtectionEnabled ||
      (this.withSnapshots.has(name) && call.url.searchParams.get("force") !== "true")
    )
      return status(400, "FAILED_PRECONDITION", "The instance is protected, or has snapshots.");
    if (!this.failures.has(name)) item.state = "DELETING";
    return this.begin(name, () => this.remove(name));
  }
}
