/** Each way in which the installer's destroyer harms, leaks, hangs or claims a false success. */
import { describe, expect, test } from "@jest/globals";
import { label, REGION, ZONE } from "../../support/gcp/cluster.js";
import { link } from "../../support/gcp/compute.js";
import { CONDITION, HOST, PROJECT, shortID } from "../../support/gcp/index.js";
import { failure, notFound } from "../../support/gcp/replies.js";
import { blockers, expectEnd, ID, ids, kinds, useGcp } from "./world.js";

const world = useGcp();
const { destroy, left, settle, stays, expectClean } = world;
const IN_TREE = { description: '{"kubernetes.io/created-for/pv/name":"pvc-1"}' };

describe("harm", () => {
  test("a neighbour whose name holds the infraID loses nothing, and nor does a firewall with one tag of the cluster's", async () => {
    const { gcp } = world;
    for (const infraID of [`${ID}-x`, `${ID}-worker-c5d6f`])
      gcp.cluster(infraID, { masters: 1, workers: 1, old: true });
    gcp.user.firewall(`allow-${ID}-office`, [`${ID}-worker`]);
    gcp.user.firewall(`k8s-fw-a${"0".repeat(31)}`, [`${ID}-worker`, "bastion"]);
    settle();
    expectClean(await destroy(gcp.cluster(ID, { old: true })));
  });

  test("an old volume's name counts only while it holds the whole infraID", async () => {
    const { gcp } = world;
    const [long, other] = ["payments-production-eu-x7k2p".slice(1), "payments-production-eu-c5d6f".slice(1)];
    const volume = (infraID) =>
      gcp.user.disk(`${`${infraID}-dynamic`.slice(0, 22)}-pvc-${crypto.randomUUID()}`, IN_TREE);
    const cut = volume(other);
    gcp.cluster(other, { masters: 1, workers: 1, name: "ayments-production-eu2" });
    settle();
    const result = await destroy(gcp.cluster(long));
    expectClean(result);
    expect(ids(result.related)).toContain(shortID(cut));
    volume(ID);
    expectClean(await destroy(gcp.cluster(ID)));
  });

  test("a zone does not go for its domain, and a shared one loses only the cluster's records and label", async () => {
    const { gcp } = world;
    const { dns, publicZone, corpZone } = gcp;
    const visible = {
      visibility: "private",
      privateVisibilityConfig: { networks: [{ networkUrl: link(gcp.user.network) }] },
    };
    const twin = dns.zone(PROJECT, "elsewhere", "alpha.example.com.", visible);
    gcp.cluster("beta-b4c5d", { shared: true, masters: 1, workers: 1 });
    dns.record(corpZone, "db.alpha.example.com.", "10.9.0.8");
    dns.record(publicZone, "api.alpha.example.com.", '"v=1"', "TXT");
    settle();
    const cluster = gcp.cluster(ID, { shared: true });
    stays(() => {
      dns.record(twin, "api.alpha.example.com.", cluster.api.internalIP);
      dns.record(publicZone, "api.alpha.example.com.", "192.0.2.7");
      dns.record(publicZone, "shop.example.com.", cluster.services[0].IPAddress);
    });
    const result = await destroy(cluster);
    expectClean(result);
    expect(ids(result.related)).toEqual([
      "elsewhere/A/api.alpha.example.com",
      "public/A/api.alpha.example.com",
      "public/A/shop.example.com",
    ]);
  });
});

describe("false success", () => {
  test.each([
    ["iam.projects.serviceAccounts.list", "service-account"],
    ["file.projects.locations.instances.list", "filestore"],
  ])("a denied %s is unchecked", async (method, kind) => {
    const { gcp } = world;
    const cluster = gcp.cluster(ID);
    gcp.server.gate = ({ id }) => id === method && failure(403, "forbidden", "No.");
    const result = await destroy(cluster);
    expect([result.code, kinds(result.unchecked)]).toEqual([3, expect.arrayContaining([kind])]);
  });

  test("a host project's operation is polled there, and one that is not found deletes nothing", async () => {
    const { gcp } = world;
    const cluster = gcp.cluster(ID, { shared: true });
    const firewall = `projects/${HOST}/global/firewalls/${ID}-etcd`;
    gcp.compute.failures.set(
      firewall,
      Array(50).fill({ code: "UNSUPPORTED_OPERATION", message: "An organisation's policy forbids it." }),
    );
    gcp.server.gate = ({ id, params }) =>
      id === "compute.globalOperations.get" && params.project === HOST && notFound("operation");
    const blind = await destroy(cluster, "--timeout", "12s");
    expect([blind.code, ids(blind.deleted)]).toEqual([3, expect.not.arrayContaining([shortID(firewall)])]);
    gcp.server.gate = undefined;
    expectEnd(await destroy(cluster), 3, "An organisation's policy forbids it");
    expect(left()).toEqual([firewall]);
  });
});

describe("leaks", () => {
  test("the driver's snapshots and regional disks go, and any other snapshot stays and is named", async () => {
    const { gcp } = world;
    const cluster = gcp.cluster(ID);
    const { make, volumes, labels } = cluster;
    const OF_DRIVER = { description: "Snapshot created by GCE-PD CSI Driver" };
    make.snapshot("snapshot-1", volumes[0], OF_DRIVER);
    make.snapshot("snapshot-2", volumes[1], { description: '{"storage.gke.io/created-by":"pd.csi.storage.gke.io"}' });
    stays(() => {
      make.snapshot("by-hand", volumes[0]);
      make.snapshot("by-schedule", volumes[0], { labels });
      const { description } = gcp.compute.items.get(volumes[0]);
      make.snapshot("by-tool", volumes[0], { description });
      make.snapshot("handed-over", volumes[0], { ...OF_DRIVER, labels: world.neighbour.labels });
      make.snapshot("of-a-namesake", volumes[0], { ...OF_DRIVER, sourceDiskId: "7" });
      make.snapshot("of-the-neighbour", world.neighbour.volumes[0], OF_DRIVER);
      make.disk("restored", { labels, sourceSnapshot: link(`projects/${PROJECT}/global/snapshots/by-hand`) });
    });
    const result = await destroy(cluster);
    expectClean(result);
    expect(ids(result.related)).toEqual(["by-hand", "by-schedule", "by-tool", "us-east1-b/restored"]);
    const order = world.writes().map(({ path }) => path.split("/").at(-1));
    expect(order.indexOf("snapshot-2")).toBeLessThan(order.indexOf(volumes[1].split("/").at(-1)));
  });

  test("public records go once the private zone has gone", async () => {
    const cluster = world.gcp.cluster(ID);
    world.gcp.dns.zones.delete(`${PROJECT}/${ID}-private-zone`);
    expectClean(await destroy(cluster));
  });

  test("a Service with no backends goes, and so does one whose machines have other names", async () => {
    const { gcp } = world;
    const cluster = gcp.cluster(ID);
    const { make, labels } = cluster;
    make.service(ID, [], { local: true });
    make.service(ID, [], { local: true, internal: true });
    const { name } = make.service(ID, [make.instance("gpu-b2c4d", { labels })], { local: true });
    for (const rule of [`k8s-fw-${name}`, `k8s-${name}-http-hc`])
      gcp.compute.remove(`projects/${PROJECT}/global/firewalls/${rule}`);
    expectClean(await destroy(cluster));
  });

  test("the roles of accounts that were deleted first go, if their emails prove them the cluster's", async () => {
    const { gcp } = world;
    gcp.iam.removeAccount(world.neighbour.accounts[2]);
    settle();
    const cluster = gcp.cluster(ID, { shared: true });
    for (const email of cluster.accounts) gcp.iam.removeAccount(email);
    expectClean(await destroy(cluster));
  });
});

describe("hangs", () => {
  test("a foreign firewall and a custom route on the cluster's network are named at once", async () => {
    const cluster = world.gcp.cluster(ID);
    stays(() => [
      cluster.make.firewall("office", []),
      cluster.make.put("global/routes", "to-vpn", { network: link(cluster.make.network) }),
    ]);
    const result = await destroy(cluster);
    expect([result.code, blockers(result), ids(result.remaining), world.refusals()]).toEqual([
      3,
      ["office", "to-vpn"],
      [`${ID}-network`],
      [],
    ]);
  });

  test("no deletion is refused for its order, with Hive's private link, Filestore and old generations of objects", async () => {
    const { gcp } = world;
    const cluster = gcp.cluster(ID);
    const { make, api, labels } = cluster;
    const subnet = make.put(`${REGION}/subnetworks`, `${ID}-psc`, { network: link(make.network) });
    make.firewall(`${ID}-psc`, [`${ID}-control-plane`]);
    make.put(`${REGION}/serviceAttachments`, `${ID}psc`, {
      targetService: link(api.internal),
      natSubnets: [link(subnet)],
    });
    gcp.filestore.withSnapshots.add(
      gcp.filestore.instance(`projects/${PROJECT}/locations/us-east1-b/instances/pvc-1`, make.network, { labels }),
    );
    gcp.storage.bucket(
      PROJECT,
      `${ID}-loki`,
      labels,
      Array.from({ length: 40 }, (_, n) => `chunk-${n % 15}`),
    );
    expectClean(await destroy(cluster));
  });

  test("protection is a named blocker that one flag lifts", async () => {
    const { gcp } = world;
    const cluster = gcp.cluster(ID);
    gcp.compute.items.get(cluster.masters[0]).deletionProtection = true;
    gcp.filestore.instance(`projects/${PROJECT}/locations/us-east1-b/instances/pvc-1`, cluster.make.network, {
      labels: label(ID),
      deletionProtectionEnabled: true,
    });
    expectEnd(await destroy(cluster), 3, "--lift-protection");
    expect(world.writes()).toEqual([]);
    const toLift = ["compute.instances.setDeletionProtection", "file.instances.update"];
    gcp.allows = (permission) => !toLift.includes(permission);
    const { code, permissions } = await destroy(cluster, "--lift-protection", "--check-permissions");
    expect([code, new Set(permissions.lacking.map(({ action }) => action))]).toEqual([5, new Set(toLift)]);
    gcp.allows = () => true;
    expectClean(await destroy(cluster, "--lift-protection"));
  });

  test("a policy is written with version 3 and its etag, so other members, conditions and a concurrent change survive", async () => {
    const { gcp } = world;
    const cluster = gcp.cluster(ID);
    gcp.iam.grant(PROJECT, "roles/owner", `serviceAccount:${cluster.accounts[0]}`, CONDITION);
    gcp.iam.grant(PROJECT, "projects/fleet-ci/roles/openshift_ingress", `serviceAccount:${cluster.accounts[2]}`);
    let writes = 0;
    gcp.server.gate = ({ id }) => {
      if (id?.endsWith("setIamPolicy") && writes++ === 0)
        stays(() => gcp.iam.grant(PROJECT, "roles/viewer", "group:new@example.com", CONDITION));
    };
    expectEnd(await destroy(cluster), 0);
    expect([left(), world.refusals()]).toEqual([[], [409]]);
    expect(world.before).toContainEqual(expect.stringContaining(`group:on-call@example.com ${CONDITION.expression}`));
  });

  test("an object under a hold ends the run with its cause", async () => {
    const cluster = world.gcp.cluster(ID);
    world.gcp.storage.buckets.get(cluster.registry).objects[0].temporaryHold = true;
    expectEnd(await destroy(cluster), 3, "Temporary hold");
    expect(left()).toEqual([expect.stringContaining(cluster.registry)]);
  });
});

test("a zone that cannot be reached, a disabled API and a wrong project are no success", async () => {
  const { gcp } = world;
  const cluster = gcp.cluster(ID);
  const unchecked = async (...flags) => {
    const result = await destroy(cluster, "--dry-run", ...flags);
    return [result.code, kinds(result.unchecked)];
  };
  gcp.compute.unreachable.add(ZONE);
  gcp.filestore.unreachable = ["us-east1-c"];
  expect(await unchecked()).toEqual([3, ["disk", "filestore", "instance", "instance-group"]]);
  gcp.compute.unreachable.clear();
  gcp.disabled.add("file");
  expect(await unchecked()).toEqual([3, ["filestore"]]);
  expect(await unchecked("--skip-kind", "gcp:filestore")).toEqual([0, ["filestore"]]);
  expectEnd(await destroy({ dir: gcp.metadata(ID, { projectID: "no-such-project" }) }), 3, "does not exist");
  expectEnd(await destroy(cluster, "--network-project", "no-such-project", "--dry-run"), 3, "no-such-project");
  expectEnd(await destroy(cluster, "--expect-account", HOST), 5);
  gcp.projects.set(PROJECT, "DELETE_REQUESTED");
  expectEnd(await destroy(cluster), 5, "DELETE_REQUESTED");
});
