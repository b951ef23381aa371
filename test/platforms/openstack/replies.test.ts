/** Answers that the real services give rarely, or only on other back ends. */
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { stringify } from "yaml";
import { scratch, teardown } from "../../support/command.js";
import { ID, idsIn, ok, useStub } from "./support/run.js";
import { PROJECT } from "./support/stub.js";

let stub;
const { run, planned } = useStub((started) => (stub = started));
const image = (id, fields) => ({ id, owner: PROJECT, tags: [`openshiftClusterID=${ID}`], ...fields });
const NO_NETWORKING = {
  networks: [],
  subnets: [],
  ports: [],
  routers: [],
  trunks: [],
  floatingips: [],
  security_groups: [],
};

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

test("a network with the generated name is in the first plan, and does not appear once the marked one has gone", async () => {
  const name = `k8s-clusterapi-cluster-openshift-cluster-api-guests-${ID}`;
  const [marked, untagged] = [[`openshiftClusterID=${ID}`], []].map((tags, n) => ({
    id: `n${n}`,
    name,
    tenant_id: PROJECT,
    tags,
  }));
  stub.services.network = ({ query }) =>
    ok({ ...NO_NETWORKING, networks: query.has("name") ? [marked, untagged] : [marked] });
  expect(await planned()).toEqual(["n0", "n1"]);
});

test("a proxy's 502 to CONNECT is tried again, and its 407 is not", async () => {
  const statuses = [502, 407];
  const proxy = createServer().on("connect", (_, client) => client.end(`HTTP/1.1 ${statuses.shift()} No\r\n\r\n`));
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const { dir, remove } = scratch();
  const env = {
    OS_CLIENT_CONFIG_FILE: join(dir, "clouds.yaml"),
    HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}`,
    NO_PROXY: "",
    no_proxy: "",
  };
  const auth = { ...stub.auth, auth_url: "https://keystone.invalid/v3" };
  writeFileSync(env.OS_CLIENT_CONFIG_FILE, stringify({ clouds: { lab: { auth } } }));
  const target = `--platform openstack --cloud lab --infra-id ${ID} --dry-run --output json`.split(" ");
  const { report } = await teardown(["destroy", "cluster", ...target], { env });
  proxy.close();
  remove();
  expect(report.message).toContain("HTTP 407");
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

async function search(...args) {
  const { dir, remove } = scratch();
  const env = { OS_CLIENT_CONFIG_FILE: join(dir, "clouds.yaml") };
  writeFileSync(env.OS_CLIENT_CONFIG_FILE, stringify({ clouds: { lab: { auth: stub.auth } } }));
  const { report } = await teardown([...args, "--platform", "openstack", "--cloud", "lab", "--output", "json"], {
    env,
  });
  remove();
  return report;
}

test("a sweep heeds each date of a key that comes twice", async () => {
  const tags = ["openshiftClusterID=ci-1", "expirationDate=2999-01-01", "expirationDate=2020-01-01"];
  stub.services = { image: () => ok({ images: [image("twice", { tags })] }) };
  const choice = ["--match", "ci-*", "--older-than", "1s", "--include-undated", "--delete-data", "--dry-run"];
  const { clusters } = await search("sweep", ...choice);
  expect(clusters).toMatchObject([{ decision: "spared", reason: expect.stringContaining("2999-01-01") }]);
});

test("a scan counts a server that is being built or moved as running", async () => {
  const servers = ["BUILD", "MIGRATING", "SHUTOFF"].map((status) => ({
    id: status,
    status,
    tenant_id: PROJECT,
    metadata: { openshiftClusterID: status.toLowerCase() },
  }));
  stub.services = { compute: () => ok({ servers, server_groups: [] }) };
  expect((await search("scan")).clusters.map(({ running }) => running)).toEqual([true, true, false]);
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

  test("stops archiving before the objects go, since each deletion would change the archive", async () => {
    const objects = new Set("a");
    container(objects, () => ({ "Number Deleted": Number(objects.delete("a")) }));
    const headers = { "x-container-meta-openshiftclusterid": ID, "x-history-location": "old" };
    stub.intercept = ({ method, path, query }) => {
      if (path === "/c" && query.has("limit")) return ok([], headers);
      return method === "POST" && path === "/c" ? { status: 204 } : undefined;
    };
    expect((await run()).outcome).toBe("Completed");
    expect(stub.writes()[0]).toMatchObject({ path: "/c", headers: { "x-remove-versions-location": "x" } });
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

describe("what is no answer", () => {
  const PAGE = "<!DOCTYPE html><html>Sign in</html>";
  const LISTED = {
    compute: "nova:server",
    network: "neutron:network",
    volumev3: "cinder:volume",
    image: "glance:image",
    "object-store": "swift:container",
    "load-balancer": "octavia:load-balancer",
    sharev2: "manila:share",
  };
  const uncheckedIn = ({ unchecked }) => Object.fromEntries(unchecked.map(({ kind, reason }) => [kind, reason]));

  test.each([
    [200, PAGE],
    [200, ""],
    [200, { status: "ok" }],
    [302, PAGE],
    [403, PAGE],
    [404, PAGE],
    [407, PAGE],
  ])("%i with %j leaves every service unchecked, with the status and the endpoint", async (status, body) => {
    stub.services = Object.fromEntries(Object.keys(LISTED).map((type) => [type, () => ({ status, body })]));
    const named = expect.stringContaining(`at ${stub.url} answered ${status}`);
    const report = await run();
    expect(report.outcome).toBe("Incomplete");
    expect(uncheckedIn(report)).toMatchObject(Object.fromEntries(Object.values(LISTED).map((kind) => [kind, named])));
    expect(report.message).not.toContain("role");

    stub.intercept = () => ({ status, body });
    expect(await run()).toMatchObject({ outcome: "Incomplete", message: named });
  });

  test("a proxy's page is neither a missing extension nor a container with no mark, and Keystone must give a token", async () => {
    stub.services = {
      network: ({ path }) =>
        path.endsWith("floatingips") ? { status: 404, body: "404 page not found" } : ok(NO_NETWORKING),
      "object-store": ({ path, query }) => (path ? ok(PAGE) : ok(query.get("marker") ? [] : [{ name: "c" }])),
    };
    expect(Object.keys(uncheckedIn(await run()))).toEqual([
      "neutron:floating-ip",
      "neutron:floating-ip-association",
      "swift:container",
    ]);
    stub.intercept = () => ok({ token: { project: { id: PROJECT } } });
    expect((await run()).message).toContain("X-Subject-Token");
  });

  test("is not a deletion", async () => {
    const replies = { page: ok(PAGE), empty: ok(""), json: ok({}), missing: { status: 404, body: PAGE } };
    const images = Object.keys(replies).map((id) => image(id));
    const marked = { "x-container-meta-openshiftclusterid": ID };
    stub.services = {
      image: ({ method, path }) => (method === "GET" ? ok({ images }) : replies[path.split("/").at(-1)]),
      "object-store": ({ method, query }) =>
        ok(method === "GET" ? (query.get("marker") ? [] : [{ name: "c" }]) : "", marked),
    };
    const report = await run();
    expect(report).toMatchObject({ outcome: "Incomplete", deleted: [] });
    expect(idsIn(report.remaining)).toEqual(["c", ...idsIn(images)]);
    expect(stub.writes()).toHaveLength(5);
  });

  test("does not count as having taken a kept volume out of its server's cascade", async () => {
    const attached = { "os-extended-volumes:volumes_attached": [{ id: "data", delete_on_termination: true }] };
    const servers = [
      { id: "s", status: "ACTIVE", tenant_id: PROJECT, metadata: { openshiftClusterID: ID }, ...attached },
    ];
    stub.services = {
      compute: ({ method }) => (method === "GET" ? ok({ servers, server_groups: [] }) : ok(PAGE)),
      volumev3: () =>
        ok({ volumes: [{ id: "data", metadata: { openshiftClusterID: ID } }], snapshots: [], backups: [] }),
    };
    expect((await run({ keep: ["data"], timeoutMs: 60_000 })).outcome).toBe("Incomplete");
    // The POST marks it as kept.
    expect(stub.writes().map(({ method }) => method)).toEqual(["POST", "PUT"]);
  });

  test("pages that go round in a ring, or past a size limit, end the listing by name", async () => {
    const after = (query) => (query.get("marker") === "a" ? "b" : "a");
    const full = Array.from({ length: 1000 }, (_, n) => ({ id: `share-${n}` }));
    stub.services = {
      image: ({ query }) => ok({ images: [], next: `?marker=${after(query)}` }),
      "object-store": ({ path, query }) => ok(path ? [] : [{ name: after(query) }]),
      sharev2: () => ok({ shares: full, snapshots: [] }),
      "load-balancer": () => ok("{", { "content-length": String(2 ** 30) }),
    };
    const repeats = expect.stringContaining(`at ${stub.url} repeats a page`);
    expect(uncheckedIn(await run({ timeoutMs: 60_000 }))).toMatchObject({
      "glance:image": repeats,
      "swift:container": repeats,
      "manila:share": repeats,
      "octavia:load-balancer": expect.stringContaining("larger than 32 MiB"),
    });
  });

  test("one passing 401, of a service and then of Keystone, does not end the run, but a lasting one does", async () => {
    const refuse = (times) => {
      stub.calls.length = 0;
      stub.intercept = (call) => {
        const turn = stub.calls.filter(({ service }) => service === call.service).indexOf(call);
        return (call.service === "identity" ? turn > 0 && turn <= times : turn === 0) ? { status: 401 } : undefined;
      };
    };
    refuse(1);
    expect((await run()).outcome).toBe("NothingFound");
    refuse(Infinity);
    expect((await run()).outcome).toBe("AuthenticationFailed");
  });
});

describe("copies and leftovers", () => {
  const csi = { "cinder.csi.openstack.org/cluster": ID };
  const server = (id, metadata) => ({ id, status: "ACTIVE", tenant_id: PROJECT, metadata });
  function cloud({ servers = [], groups = [], volumes = [], snapshots = [], backups = [] }) {
    stub.services.compute = ({ query }) => ok({ servers, server_groups: query.has("offset") ? [] : groups });
    stub.services.volumev3 = () => ok({ volumes, snapshots, backups });
  }

  test("a volume with a copied mark is a backup, unless one of the cluster's machines has it", async () => {
    const restored = { name: `${randomUUID()}.backup.12`, description: "Velero backup from snapshot", metadata: csi };
    cloud({
      servers: [server("node", { openshiftClusterID: ID }), server("successor", { openshiftClusterID: "new" })],
      volumes: [
        { id: "clone", metadata: { ...csi, "velero.io/backup": "nightly" } },
        { id: "from backup", metadata: { ...csi, src_backup_id: randomUUID() } },
        { id: "restored", ...restored },
        { id: "restored elsewhere", ...restored, attachments: [{ server_id: "successor" }] },
        { id: "restored here", ...restored, attachments: [{ server_id: "node" }] },
      ],
    });
    const report = await run({ dryRun: true });
    expect([idsIn(report.planned), report.remaining]).toEqual([["node", "restored here"], []]);
    expect(idsIn(report.kept)).toEqual(["clone", "from backup", "restored", "restored elsewhere"]);
  });

  test("what is very likely the cluster's is named, and a neighbour's is not", async () => {
    const attachments = [{ server_id: "node" }];
    cloud({
      servers: [server("node", { openshiftClusterID: ID })],
      groups: [
        { id: "custom group", name: `${ID}-infra` },
        { id: "filled group", name: "gpu", members: ["node"] },
        { id: "-", name: `${ID}-b2c4d-infra` },
        { id: "--", name: `${ID}-2-infra` },
      ],
      volumes: [
        { id: "own", metadata: csi },
        { id: "root", name: `${ID}-infra-0-b2c4d-root` },
        { id: "unnamed claim", metadata: { "cinder.csi.openstack.org/cluster": "kubernetes" }, attachments },
        { id: "user's clone", source_volid: "own" },
        { id: "-", name: `${ID}2-data`, attachments },
      ],
      backups: [
        { id: "backup", volume_id: "own" },
        { id: "marked backup", volume_id: "long gone", metadata: csi },
        { id: "-", volume_id: "-" },
      ],
    });
    const copy = (id, fields) => image(id, { tags: [], ...fields });
    const images = [
      copy("snapshot", { name: "golden", instance_uuid: "node" }),
      copy("Velero's image", { name: "own.image.7" }),
      copy("-", { name: `${ID}-master-0-shelved`, instance_uuid: "node" }),
      copy("--", { instance_uuid: "stranger" }),
    ];
    stub.services.image = () => ok({ images });
    const names = ["registry", "registry_segments", "old", "other_segments"].map((name) => ({ name }));
    const marked = { "x-container-meta-openshiftclusterid": ID, "x-versions-location": "old" };
    stub.services["object-store"] = ({ path, query }) =>
      path ? ok([], path === "/registry" ? marked : {}) : ok(query.get("marker") ? [] : names);
    const report = await run({ dryRun: true });
    expect([report.outcome, idsIn(report.planned)]).toEqual(["Planned", ["node", "own", "registry"]]);
    expect(idsIn(report.related)).toEqual([
      "Velero's image",
      "backup",
      "custom group",
      "filled group",
      "marked backup",
      "old",
      "registry_segments",
      "root",
      "snapshot",
      "unnamed claim",
      "user's clone",
    ]);
  });

  test("backups that cannot be listed cost a warning, and a thousand groups that lose a rule cost a few", async () => {
    const group = { id: "own", tenant_id: PROJECT, tags: [`openshiftClusterID=${ID}`] };
    const rules = Array.from({ length: 1000 }, (_, n) => ({
      id: `r${n}`,
      security_group_id: `g${n}`,
      remote_group_id: "own",
    }));
    stub.services = {
      network: () => ok({ ...NO_NETWORKING, security_groups: [group], security_group_rules: rules }),
      volumev3: ({ path }) => (path.includes("backups") ? { status: 403 } : ok({ volumes: [], snapshots: [] })),
    };
    const { outcome, warnings } = await run({ dryRun: true });
    expect([outcome, warnings.length]).toEqual(["Planned", 7]);
    expect(warnings.join("\n")).toMatch(/1000 in all/);
  });

  test("routes and image members that cannot be read cost a warning each", async () => {
    const port = { id: "p", network_id: "users", tenant_id: PROJECT, tags: [`openshiftClusterID=${ID}`] };
    stub.services = {
      network: ({ path, query }) =>
        path.endsWith("routers") && query.size === 1 ? { status: 403 } : ok({ ...NO_NETWORKING, ports: [port] }),
      image: ({ path }) =>
        path.endsWith("members") ? { status: 403 } : ok({ images: [image("i", { visibility: "shared" })] }),
    };
    const { outcome, warnings } = await run({ dryRun: true });
    expect([outcome, ...warnings.sort()]).toEqual([
      "Planned",
      expect.stringMatching(/image.*403/),
      expect.stringMatching(/^Routes.*403/),
    ]);
  });

  test("a server that is stuck in its deletion is deleted again", async () => {
    const servers = [{ ...server("node", { openshiftClusterID: ID }), "OS-EXT-STS:task_state": "deleting" }];
    stub.services.compute = ({ method }) =>
      method === "DELETE" ? (servers.pop(), { status: 204 }) : ok({ servers, server_groups: [] });
    expect((await run({ timeoutMs: 60_000 })).outcome).toBe("Completed");
  });
});
