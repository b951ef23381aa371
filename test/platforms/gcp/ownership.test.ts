/** What goes, what stays, and what blocks. */
import { expect, test } from "@jest/globals";
import { start } from "../../support/command.js";
import { hex, label, newAddress, REGION } from "../../support/gcp/cluster.js";
import { link } from "../../support/gcp/compute.js";
import { HOST, PROJECT, shortID } from "../../support/gcp/index.js";
import { failure } from "../../support/gcp/replies.js";
import { blockers, expectEnd, ID, ids, kinds, useGcp } from "./world.js";

const world = useGcp();
const { destroy, left, settle, stays, expectClean } = world;

test("a Service's reserved address, a supplied account and its roles stay, and a left-over address of the Service goes", async () => {
  const { gcp } = world;
  const address = newAddress();
  gcp.user.put(`${REGION}/addresses`, "shop", { address });
  const account = gcp.iam.account(PROJECT, `${ID}-w2`, `${ID}-worker-node`);
  gcp.iam.grant(PROJECT, "roles/compute.viewer", `serviceAccount:${account}`);
  settle();
  const cluster = gcp.cluster(ID);
  const { make, workers, labels, services } = cluster;
  make.service(ID, workers, { IPAddress: address });
  make.put(`${REGION}/addresses`, services[1].name, { address: services[1].IPAddress });
  make.instance(`${ID}-infra-b2c4d`, { labels, account });
  expectClean(await destroy(cluster));
});

test("a Service's evidence outlasts it, so a run that is killed at each of its deletions still finds the rest", async () => {
  const { gcp } = world;
  const { dir, services } = gcp.cluster(ID);
  const done = new Set();
  for (let code; code !== 0; ) {
    const run = start(["destroy", "cluster", "--dir", dir], { env: gcp.env });
    gcp.server.gate = ({ method, path, id }) => {
      if (method !== "DELETE" || !path.includes(services[0].name) || done.has(id)) return;
      done.add(id);
      run.child.kill("SIGKILL");
    };
    ({ code } = await run.done);
    expect([0, null]).toContain(code);
    await gcp.clock.idle();
  }
  expect([done.size, left()]).toEqual([4, []]);
});

test("a foreign machine holds the pool that serves it and the account that it has", async () => {
  const { gcp } = world;
  const cluster = gcp.cluster(ID);
  const { name } = cluster.services[1];
  stays(() => {
    const instance = gcp.user.instance("jenkins", { account: cluster.accounts[1] });
    gcp.compute.items.get(`projects/${PROJECT}/${REGION}/targetPools/${name}`).instances.push(link(instance));
  });
  const result = await destroy(cluster);
  expect([result.code, blockers(result)]).toEqual([3, ["us-east1-b/jenkins"]]);
  expect(ids(result.remaining)).toEqual(
    expect.arrayContaining([
      `us-east1/${name}`,
      cluster.accounts[1],
      `${PROJECT}/serviceAccount:${cluster.accounts[1]}`,
    ]),
  );
  expect(left()).toContain(`${REGION}/forwardingRules/${name}`);
});

test("a peering, and a foreign Filestore, hold the network", async () => {
  const { gcp } = world;
  const cluster = gcp.cluster(ID);
  stays(() =>
    gcp.filestore.instance(`projects/${PROJECT}/locations/us-east1-b/instances/shared`, cluster.make.network),
  );
  gcp.compute.items.get(cluster.make.network).peerings.push({ name: "to-corp", network: link(gcp.hosted.network) });
  expect(blockers(await destroy(cluster))).toEqual([`${HOST}/corp`, "us-east1-b/instances/shared"]);
  expect(world.refusals()).toEqual([]);
});

test("what is kept or foreign is taken out of an instance's cascade, and kept data is marked", async () => {
  const { gcp } = world;
  const foreign = stays(() => gcp.user.disk("archive"));
  const cluster = gcp.cluster(ID);
  const { make, labels, masters, registry } = cluster;
  const volumes = [{ backup: "true" }, { "teardown-dev-keep": "" }, {}].map((more) =>
    make.attach(masters[0], make.volume({ ...labels, ...more }), true),
  );
  make.attach(masters[1], foreign, true);
  const backup = `projects/${PROJECT}/locations/us-east1/backups/nightly`;
  gcp.filestore.items.set(backup, { name: backup, labels });
  const result = await destroy(cluster, "--keep", "tag:backup=true", "--keep", registry);
  expectEnd(result, 0);
  expect(ids(result.kept)).toEqual(
    [registry, "us-east1/backups/nightly", ...volumes.slice(0, 2).map(shortID)].sort((a, b) => (a < b ? -1 : 1)),
  );
  expect([left().length, ids(result.related)]).toEqual([4, [shortID(foreign)]]);
  for (const { labels: now } of [gcp.compute.items.get(volumes[0]), gcp.storage.buckets.get(registry).body])
    expect(now).toMatchObject({ "teardown-dev-kept": "true" });
  expectClean(
    await destroy(cluster, "--delete-backups", "--keep", volumes[1].split("/").at(-1)).then(
      (last) => (gcp.compute.remove(volumes[1]), last),
    ),
  );
});

test("the account as which the run signs in stays, with its roles", async () => {
  const { gcp } = world;
  const cluster = gcp.cluster(ID);
  const env = { ...gcp.route, GOOGLE_CREDENTIALS: JSON.stringify(gcp.keyOf(cluster.accounts[3])) };
  const result = await world.run(["destroy", "cluster", "--dir", cluster.dir], { env });
  expect([result.code, kinds(result.kept), left().length]).toEqual([0, ["iam-binding", "service-account"], 2]);
});

test("with Unmanaged firewalls no rule is read or touched", async () => {
  const { gcp } = world;
  gcp.cluster(ID, { shared: true });
  gcp.allows = (permission) => !permission.startsWith("compute.firewalls.");
  expectEnd(
    await destroy({
      dir: gcp.metadata(ID, { projectID: PROJECT, networkProjectID: HOST, firewallRulesManagement: "Unmanaged" }),
    }),
    0,
  );
  expect(left().filter((line) => !line.includes("/firewalls/"))).toEqual([]);
});

test("what ccoctl made is named, and goes with its name", async () => {
  const { gcp } = world;
  function ccoctl(name) {
    const displayName = `${name}-openshift-ingress-gcp`;
    const email = gcp.iam.account(
      PROJECT,
      `${name}-openshift-i-${hex(5)}`,
      displayName,
      `Created By OpenShift ccoctl for service account ${displayName}`,
    );
    gcp.iam.grant(PROJECT, "roles/dns.admin", `serviceAccount:${email}`);
    const pool = `projects/${PROJECT}/locations/global/workloadIdentityPools/${name}`;
    gcp.iam.pools.set(pool, { name: pool, state: "ACTIVE", description: "Created By OpenShift ccoctl" });
    gcp.storage.bucket(PROJECT, `${name}-oidc`, undefined, ["keys.json"]);
    return email;
  }
  stays(() => ccoctl("alpha-2"));
  const [email, cluster] = [ccoctl("alpha"), gcp.cluster(ID)];
  expect((await destroy(cluster, "--dry-run")).related).toMatchObject([
    { id: email, reason: expect.stringContaining("--ccoctl-name alpha") },
  ]);
  expectClean(await destroy(cluster, "--ccoctl-name", "alpha"));
});

test("scan does not take a user's names for a cluster's", async () => {
  const { gcp } = world;
  gcp.user.firewall("shop-admin-api", ["shop-admin-worker"]);
  gcp.user.put("global/networks", "shop-admin-network");
  gcp.user.service("shop-admin", []);
  const cluster = gcp.cluster(ID, { old: true });
  const { clusters } = await world.run(["scan", "--platform", "gcp"]);
  expect(clusters.map(({ infraID }) => infraID)).toEqual([ID, `${ID}-b4n9q`]);
  const { planned } = await destroy(cluster, "--dry-run");
  expect(Object.values(clusters[0].counts).reduce((a, b) => a + b)).toBe(
    planned.filter(({ kind }) => kind !== "gcp:iam-binding").length,
  );
});

test("a disk that two clusters have labelled stays", async () => {
  const cluster = world.gcp.cluster(ID);
  stays(() => cluster.make.volume({ ...label(ID), ...label("beta-b4c5d") }));
  expectEnd(await destroy(cluster), 3, "beta-b4c5d");
  expect(left()).toEqual([]);
});

test("an operation that is done with an error is a failure, and one that may pass is tried again", async () => {
  const { gcp } = world;
  const cluster = gcp.cluster(ID);
  const share = gcp.filestore.instance(`projects/${PROJECT}/locations/us-east1-b/instances/pvc-1`, gcp.user.network, {
    labels: label(ID),
  });
  gcp.filestore.failures.set(share, { code: 9, message: "It has a <replica>." });
  gcp.compute.failures.set(cluster.volumes[1], [{ code: "UNSUPPORTED_OPERATION", message: "It is replicating." }]);
  gcp.compute.failures.set(cluster.masters[0], [{ code: "INTERNAL_ERROR", message: "Try again." }]);
  const result = await destroy(cluster);
  expect([result.code, left().length]).toEqual([3, 2]);
  expect(result.remaining.map(({ reason }) => reason).join()).toMatch(/It is replicating.*It has a <replica>/);
});

test("a 403 that is throttling, lost replies and an expiring token all pass", async () => {
  const { gcp } = world;
  const cluster = gcp.cluster(ID, { shared: true });
  const [throttled, lost] = [new Set(), new Set()];
  gcp.server.gate = ({ id, write }) => {
    if (id && !throttled.has(id) && throttled.add(id)) return failure(403, "rateLimitExceeded", "Quota exceeded.");
    if (!write || lost.has(id)) return undefined;
    if (lost.add(id).size === 1) setImmediate(() => gcp.iam.tokens.clear());
    return "lose";
  };
  expectEnd(await destroy(cluster), 0);
  expect(left()).toEqual([]);
  const sent = world.writes().filter(({ id, status }) => id === "compute.instances.delete" && status === 200);
  expect(new Set(sent.map(({ url }) => url.searchParams.get("requestId"))).size).toBe(4);
});

test.each([
  ["a proxy's 404", { status: 404, body: "<html>Not Found</html>" }],
  ["an object that is no list", { status: 200, body: {} }],
  ["a 404 of the API", failure(404, "notFound", "No.")],
  ["pages in a ring", { status: 200, body: { kind: "compute#networkList", nextPageToken: "a" } }],
])("%s is no empty list", async (_, reply) => {
  const cluster = world.gcp.cluster(ID);
  world.gcp.server.gate = ({ id }) => id === "compute.networks.list" && reply;
  expect(await destroy(cluster, "--dry-run")).toMatchObject({ code: 3, unchecked: [{ kind: "gcp:network" }] });
});
