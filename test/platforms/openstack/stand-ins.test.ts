/** Octavia and Manila, as the cloud provider, the CSI driver, Velero and users leave them. */
import { randomUUID } from "node:crypto";
import { beforeEach, describe, expect, test } from "@jest/globals";
import { ID, idsIn, ok, useStub } from "./support/run.js";
import { manila, octavia } from "./support/stand-ins.js";
import { PROJECT } from "./support/stub.js";

let stub, balancers, shares;
const { run } = useStub((started) => (stub = started));

beforeEach(() => {
  [balancers, shares] = [octavia(), manila()];
  stub.services = {
    "load-balancer": (call) => balancers.serve(call),
    sharev2: (call) => shares.serve({ ...call, path: call.path.replace("/v2", `/v2/${PROJECT}`) }),
  };
});

const serviceOf = (cluster, name = "web") => `kube_service_${cluster}_shop_${name}`;
const balancer = (fields) => balancers.add({ project_id: PROJECT, name: serviceOf(ID), ...fields });
const share = (fields) =>
  shares.add("shares", { project_id: PROJECT, metadata: { "manila.csi.openstack.org/cluster": ID }, ...fields });

/** As the cloud provider adds a Service to a balancer. */
function expose(on, service, poolName = `pool_0_${service}`) {
  on.tags.push(service);
  return balancers.listen(on, { name: `listener_0_${service}`, tags: [service] }, { name: poolName });
}

describe("a balancer", () => {
  test("is the cluster's by what its maker wrote, and not by a Service's tag or a mention", async () => {
    const described = (cluster) => `Kubernetes external service shop/web from cluster ${cluster}`;
    const ours = [
      balancer(),
      balancer({ name: `a${randomUUID().replaceAll("-", "").slice(0, 31)}`, description: described(ID) }),
      balancer({ name: "b", description: `openshiftClusterID=${ID}` }),
      balancer({ name: `kube_ingress_${ID}_shop_web` }),
      balancer({ description: described("before-renaming") }),
    ];
    const borrowed = balancer({ name: "c", tags: [serviceOf(ID)] });
    const adopted = balancer({ name: "edge", description: described(ID) });
    balancer({ name: serviceOf(`${ID}-2`), description: described(`${ID}-2`) });
    balancer({ name: "", description: `Kubernetes external service ${ID}/web from cluster guest` });
    const namesake = balancer({ name: ID, description: ID });
    balancer({ tags: [serviceOf("my_guest")] });
    balancer({ project_id: "another" });
    const report = await run({ dryRun: true });
    expect(idsIn(report.planned)).toEqual(idsIn([...ours, { id: `${borrowed.id}:tags` }]));
    expect(idsIn(report.related)).toEqual(idsIn([adopted, namesake]));
  });

  test("that the cluster has borrowed loses only the cluster's listeners, pools and tags", async () => {
    const users = balancer({ name: "edge", tags: ["team=a"] });
    const neighbours = balancer({ name: serviceOf(`${ID}-b2c4d`) });
    balancers.listen(users, { name: "ssh" }, { name: "bastions" });
    expose(users, serviceOf("guest"));
    expose(neighbours, neighbours.name);
    const before = JSON.stringify(balancers.rows());
    expose(users, serviceOf(ID));
    expose(users, serviceOf(ID, "mail"));
    expose(neighbours, serviceOf(ID), `pool_0_${neighbours.name}`);
    expect(await run()).toMatchObject({ outcome: "Completed", related: [] });
    expect(JSON.stringify(balancers.rows())).toBe(before);
  });

  test("of the cluster's goes in one cascade, unless that would take a stranger's or a kept listener", async () => {
    const [plain, byUser, byGuest, withKept] = ["a", "b", "c", "d"].map((name) => {
      const one = balancer({ name: serviceOf(ID, name) });
      expose(one, one.name);
      return one;
    });
    balancers.listen(plain, { name: "listener_a1b2_0" });
    expose(plain, serviceOf("kubernetes", "a"));
    const ssh = balancers.listen(byUser, { name: "ssh" }).listener;
    // The cloud provider tags the balancer only after the listener.
    const guests = balancers.listen(byGuest, { tags: [serviceOf("kubernetes")] }).listener;
    const kept = balancers.listen(withKept, { tags: [withKept.name, "teardown.dev/keep"] }).listener;
    const report = await run();
    expect(report.remaining).toMatchObject([
      { id: byUser.id, blockedBy: [{ kind: "octavia:listener", id: ssh.id }] },
      { id: byGuest.id, blockedBy: [{ id: guests.id }] },
    ]);
    expect(idsIn(report.kept)).toEqual(idsIn([withKept, kept]));
    expect(stub.writes().map(({ path }) => path)).toEqual([`/v2/lbaas/loadbalancers/${plain.id}`]);
  });

  test.each([403, 404, 501])("goes with warnings where its listeners and members get %i", async (status) => {
    const one = balancer();
    expose(one, one.name);
    stub.intercept = ({ path }) => {
      if (path.endsWith("/members")) return { status: 403 };
      return path.endsWith("/listeners") ? { status } : undefined;
    };
    const report = await run();
    expect(report).toMatchObject({ outcome: "Completed", deleted: [{ id: one.id }] });
    expect(report.warnings.sort()).toEqual([
      expect.stringMatching(/server behind.*403/),
      expect.stringMatching(`listener.*${status}`),
    ]);
  });

  test("that the cluster has borrowed keeps its tag while the listeners are denied", async () => {
    expose(balancer({ name: "edge" }), serviceOf(ID));
    stub.intercept = ({ path }) => (path.endsWith("/listeners") ? { status: 403 } : undefined);
    expect(await run()).toMatchObject({ outcome: "Incomplete", unchecked: [{ kind: "octavia:listener" }] });
    expect(stub.writes()).toEqual([]);
  });

  test("is held while the listing of listeners is broken, and a skipped Octavia fails no other kind", async () => {
    const one = balancer();
    expose(one, one.name);
    stub.intercept = ({ path }) => (path.endsWith("/listeners") ? ok("<html>") : undefined);
    expect(await run()).toMatchObject({ unchecked: [{ kind: "octavia:listener" }], remaining: [{ id: one.id }] });
    stub.intercept = ({ service }) => (service === "load-balancer" ? { status: 403 } : undefined);
    expect((await run({ skipKinds: ["octavia:load-balancer"] })).outcome).toBe("NothingFound");
  });

  test("is tried again while it is busy, and only waited for if it is on its way out", async () => {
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
});

describe("a share", () => {
  const OF_DRIVER = "snapshotted-by=manila.csi.openstack.org";
  const snapshot = ({ id }, fields) =>
    shares.add("snapshots", { project_id: PROJECT, share_id: id, description: OF_DRIVER, ...fields });

  test("goes with the driver's snapshots, and stays for a kept one, a backup or a user's", async () => {
    const [plain, withKept, withBackup, withUsers] = [share(), share(), share(), share()];
    const own = snapshot(plain);
    const kept = snapshot(withKept, { metadata: { "teardown.dev/keep": "yes" } });
    const backup = snapshot(withBackup, { name: `${withBackup.id}.snap.81`, description: "Velero snapshot" });
    const users = snapshot(withUsers, { description: "before the upgrade" });
    const restored = share({ name: `${randomUUID()}.backup.7`, description: "Velero backup from snapshot" });
    snapshot(share({ metadata: { "manila.csi.openstack.org/cluster": `${ID}-b2c4d` } }));
    const report = await run();
    expect(idsIn(report.deleted)).toEqual(idsIn([plain, own]));
    expect(idsIn(report.kept)).toEqual(idsIn([withKept, kept, withBackup, backup, restored]));
    expect(report.remaining).toMatchObject([{ id: withUsers.id, blockedBy: [{ id: users.id }] }]);
  });

  test.each([99, 51, 42])("in a share group is deleted where the newest microversion is 2.%i", async (newest) => {
    shares = manila(newest);
    snapshot(share({ share_group_id: randomUUID() }));
    expect((await run()).outcome).toBe("Completed");
    expect(shares.rows()).toEqual([]);
  });

  test("stays for a live foreign server that a rule names, but not for a range or an address that nobody has, or rules that are denied", async () => {
    const server = { id: "jenkins", status: "ACTIVE", tenant_id: PROJECT, metadata: {} };
    const servers = [{ ...server, addresses: { office: [{ addr: "10.1.0.7" }] } }];
    stub.services.compute = () => ok({ servers, server_groups: [] });
    const [served, open] = [share({ access: ["10.1.0.7/32"] }), share({ access: ["0.0.0.0/0", "10.1.0.8"] })];
    expect(await run()).toMatchObject({
      deleted: [{ id: open.id }],
      remaining: [{ id: served.id, blockedBy: [{ id: "jenkins" }] }],
    });
    stub.intercept = ({ path }) => (path.endsWith("/share-access-rules") ? { status: 403 } : undefined);
    expect(await run()).toMatchObject({ outcome: "Completed", warnings: [expect.stringMatching(/client.*403/)] });
  });

  test("is only waited for while its deletion is deferred", async () => {
    const leaving = share({ status: "deferred_deleting" });
    stub.onServed = () => stub.calls.length > 12 && (leaving.project_id = "gone");
    expect((await run()).outcome).toBe("Completed");
    expect(stub.writes()).toEqual([]);
  });
});

test("what a service has given up on, or will never allow, is reported and not waited for", async () => {
  balancer({ stuck: true });
  for (const fields of [{ stuck: true }, { status: "error_deleting" }, { lock: "l1" }]) share(fields);
  const { outcome, remaining } = await run({ timeoutMs: 60_000 });
  expect(outcome).toBe("Incomplete");
  expect(remaining.map(({ reason }) => reason)).toEqual([
    expect.stringMatching(/gave up.*ERROR/),
    expect.stringMatching(/gave up.*error_deleting/),
    expect.stringMatching(/error_deleting; have an administrator reset/),
    expect.stringMatching(/Resource lock\/s \[l1\]/),
  ]);
  expect(stub.writes()).toHaveLength(3);
});
