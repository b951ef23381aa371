/** Answers that the real services give rarely, or only on other back ends. */
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "@jest/globals";
import { stringify } from "yaml";
import { destroy } from "../../src/index.js";
import { scratch, teardown } from "../support/command.js";
import { manila, octavia } from "./support/stand-ins.js";
import { PROJECT, startStub } from "./support/stub.js";

const ID = "demo-x7k2p";
const ok = (body, headers) => ({ status: 200, headers, body });
let stub;

beforeAll(async () => {
  stub = await startStub();
});
afterAll(() => stub.stop());
beforeEach(() => stub.clear());

function run(options = {}) {
  const access = { secret: { "clouds.yaml": stringify({ clouds: { lab: { auth: stub.auth } } }) }, ambient: false };
  const target = { platform: "openstack", cloud: "lab", infraID: ID, identifiers: [{ openshiftClusterID: ID }] };
  return destroy(target, { access, ...options });
}
const planned = async () => (await run({ dryRun: true })).planned.map(({ id }) => id).sort();
const image = (id, fields) => ({ id, owner: PROJECT, tags: [`openshiftClusterID=${ID}`], ...fields });

describe("a listing", () => {
  test("is checked on the client, whatever the server was asked to filter", async () => {
    const images = [
      image("ours"),
      image("other project", { owner: "another" }),
      image("longer ID", { tags: [`openshiftClusterID=${ID}2`] }),
      image("other case", { tags: [`openshiftclusterid=${ID}`] }),
      image("claimed twice", { tags: [`openshiftClusterID=${ID}`, "openshiftClusterID=guest"] }),
      image("shared", { tags: [`openshiftClusterID=${ID}`, `kubernetes.io/cluster/${ID}=shared`] }),
      image("named, but another's", { name: `${ID}-ignition`, tags: ["openshiftClusterID=guest"] }),
    ];
    stub.services.image = () => ok({ images });
    expect(await planned()).toEqual(["ours"]);
  });

  test("begins again when the item that marks its page is deleted, and stays on its own host", async () => {
    let lost = false;
    stub.services.image = ({ query }) => {
      if (query.has("os_hidden")) return ok({ images: [image("hidden")] });
      const first = lost ? "b" : "a";
      if (!query.has("marker")) return ok({ images: [image(first)], next: `${stub.url}/elsewhere?marker=${first}` });
      lost = true;
      return query.get("marker") === "a" ? { status: 400 } : ok({ images: [image("c")] });
    };
    expect(await planned()).toEqual(["b", "c", "hidden"]);
    expect(stub.calls.map(({ service }) => service)).not.toContain("elsewhere");
  });

  test.each([
    ["a login page", ok("<html>Sign in</html>")],
    ["JSON of another shape", ok({ versions: [] })],
    ["a redirect", { status: 302, headers: { location: "/elsewhere" } }],
    ["404", { status: 404 }],
    ["401 to every token", { status: 401 }],
    ["the same page for ever", ok({ images: [{ id: "a" }], next: "/v2/images?marker=a" })],
  ])("that answers with %s is unchecked, and not empty", async (_, reply) => {
    stub.services.image = () => reply;
    expect(await run()).toMatchObject({ outcome: "Incomplete", unchecked: [{ kind: "glance:image" }] });
  });

  test("is asked for again after throttling and a passing failure", async () => {
    const replies = [{ status: 429 }, { status: 503 }, { status: 429 }];
    stub.services.image = () => replies.pop() ?? ok({ images: [image("ours")] });
    expect(await planned()).toEqual(["ours"]);
  });

  test("gets a new token before the old one has expired", async () => {
    stub.lifetimeMs = 40;
    const tokens = [];
    stub.services.image = async ({ query, headers }) => {
      if (query.has("os_hidden")) return ok({ images: [] });
      tokens.push(headers["x-auth-token"]);
      await new Promise((resolve) => setTimeout(resolve, stub.lifetimeMs));
      return ok({ images: [image(`page ${tokens.length}`)], next: query.has("marker") ? undefined : "?marker=1" });
    };
    await planned();
    expect(new Set(tokens).size).toBe(2);
  });
});

describe("a name", () => {
  test("is evidence for a volume or a server group only as it is generated for exactly this cluster", async () => {
    const ours = {
      volumes: ["master-0", "bootstrap-root", "worker-0-b2c4d-root", `dynamic-pvc-${randomUUID()}`],
      groups: ["master", "worker", "worker-az-1"],
    };
    const foreign = {
      volumes: ["backup", "master-0-copy", "2-master-0", "master-master-0", "dynamic-pvc-old"],
      groups: ["masters", "2-master", "worker-master", "worker-b2c4d-worker-nova", "jumpbox"],
    };
    const all = (kind) => [...ours[kind], ...foreign[kind]].map((name) => ({ id: name, name: `${ID}-${name}` }));
    stub.services = {
      volumev3: () => ok({ volumes: all("volumes"), snapshots: [] }),
      compute: ({ query }) => ok({ servers: [], server_groups: all("groups").slice(Number(query.get("offset"))) }),
    };
    expect(await planned()).toEqual([...ours.volumes, ...ours.groups].sort());
  });
});

test("--keep finds a tag whose key comes twice, and a container's key whatever Swift has made of it", async () => {
  const headers = { "x-container-meta-openshiftclusterid": ID, "x-container-meta-legal-hold": "Yes" };
  stub.services = {
    image: () => ok({ images: [image("twice", { tags: [`openshiftClusterID=${ID}`, "team=a", "team=b"] })] }),
    "object-store": ({ path, query }) => (path ? ok([], headers) : ok(query.get("marker") ? [] : [{ name: "c" }])),
  };
  const kept = async (...keep) => (await run({ dryRun: true, keep })).kept.map(({ id }) => id).sort();
  expect(await kept("tag:team=a", "tag:Legal_Hold=Yes")).toEqual(["c", "twice"]);
  expect(await kept("tag:Team=a", "tag:Legal-Hold=yes")).toEqual([]);
});

test("a scan counts a server that is being built or moved as running", async () => {
  const servers = ["BUILD", "MIGRATING", "SHUTOFF"].map((status) => ({
    id: status,
    status,
    tenant_id: PROJECT,
    metadata: { openshiftClusterID: status.toLowerCase() },
  }));
  stub.services = { compute: () => ok({ servers, server_groups: [] }) };
  const { dir, remove } = scratch();
  const env = { OS_CLIENT_CONFIG_FILE: join(dir, "clouds.yaml") };
  writeFileSync(env.OS_CLIENT_CONFIG_FILE, stringify({ clouds: { lab: { auth: stub.auth } } }));
  const { report } = await teardown(["scan", "--platform", "openstack", "--cloud", "lab", "--output", "json"], { env });
  remove();
  expect(report.clusters.map(({ running }) => running)).toEqual([true, true, false]);
});

describe("Swift", () => {
  function container(objects, bulk) {
    let exists = true;
    stub.services["object-store"] = ({ method, path, query, body }) => {
      const page = (names) => names.filter((name) => name > (query.get("marker") ?? "")).map((name) => ({ name }));
      if (method === "POST")
        return ok({ "Response Status": "200 OK", "Number Not Found": 0, Errors: [], ...bulk(body.split("\n")) });
      if (method === "DELETE") exists = objects.size > 0;
      if (method === "DELETE") return { status: exists ? 409 : 204 };
      return path
        ? ok(page([...objects]), { "x-container-meta-openshiftclusterid": ID })
        : ok(page(exists ? ["c"] : []));
    };
  }

  test("is sent the rest when a bulk deletion stops early", async () => {
    const objects = new Set("abcde");
    container(objects, (paths) => ({
      "Number Deleted": paths.slice(0, 2).filter((path) => objects.delete(path.slice(2))).length,
    }));
    expect((await run()).outcome).toBe("Completed");
    expect(stub.writes().map(({ status }) => status)).toEqual([200, 200, 200, 204]);
  });

  test("has its refusal of one object reported, though it answers 200", async () => {
    container(new Set("a"), () => ({
      "Response Status": "400 Bad Request",
      "Number Deleted": 0,
      Errors: [["c/a", "403 Forbidden"]],
    }));
    expect((await run()).remaining).toMatchObject([
      { id: "c", reason: expect.stringContaining("403 Forbidden for c/a") },
    ]);
  });
});

describe("Octavia and Manila", () => {
  let balancers, shares;
  const balancer = (fields) => balancers.add({ project_id: PROJECT, name: `kube_service_${ID}_shop_web`, ...fields });
  beforeEach(() => {
    [balancers, shares] = [octavia(), manila()];
    stub.services = {
      "load-balancer": (call) => balancers.serve(call),
      sharev2: (call) => shares.serve({ ...call, path: call.path.replace("/v2", `/v2/${PROJECT}`) }),
    };
  });

  test("a balancer is the cluster's by its generated name, description or tag, and not by a mention", async () => {
    const ours = [
      balancer(),
      balancer({ name: "a", description: `Kubernetes external service shop/web from cluster ${ID}` }),
      balancer({ name: "b", description: `openshiftClusterID=${ID}` }),
      balancer({ name: "c", tags: [`kube_service_${ID}_shop_web`] }),
    ];
    balancer({
      name: `kube_service_${ID}-2_shop_web`,
      description: `Kubernetes external service a/b from cluster ${ID}-2`,
    });
    balancer({ name: "d", description: `Kubernetes external service ${ID}/web from cluster guest` });
    balancer({ name: ID, description: ID });
    balancer({ tags: ["kube_service_guest_shop_web"] });
    balancer({ project_id: "another" });
    expect(await planned()).toEqual(ours.map(({ id }): string => id).sort());
  });

  test("a busy balancer is tried again, and one that is on its way out is only waited for", async () => {
    const [busy, leaving] = [
      balancer({ provisioning_status: "PENDING_UPDATE" }),
      balancer({ provisioning_status: "PENDING_DELETE" }),
    ];
    stub.onServed = ({ status }) => {
      if (status === 409) busy.provisioning_status = "ACTIVE";
      if (status === 204) balancers.forget(leaving.id);
    };
    expect((await run()).outcome).toBe("Completed");
    expect(stub.writes().map(({ status, path }) => [status, path.endsWith(busy.id)])).toEqual([
      [409, true],
      [204, true],
    ]);
  });

  test("a deletion that the service gives up on is reported, and not waited for", async () => {
    balancer({ stuck: true });
    shares.add("shares", { project_id: PROJECT, metadata: { "manila.csi.openstack.org/cluster": ID }, stuck: true });
    const { outcome, remaining } = await run();
    expect(outcome).toBe("Incomplete");
    expect(remaining.map(({ reason }) => /gave up.*(ERROR|error_deleting)/.exec(reason)?.[1])).toEqual([
      "ERROR",
      "error_deleting",
    ]);
  });
});
