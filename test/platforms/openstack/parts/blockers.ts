import { expect, test } from "@jest/globals";
import { idsIn } from "../support/run.js";
import { maker } from "../support/seed.js";

const rowsOf = (inventory, ...things) => inventory.filter((row) => things.some(({ id }) => row.split(" ")[1] === id));

export function blockers(world) {
  const { ID } = world;

  test("a foreign server on the cluster's network is named, and keeps its subnet, router, group and address", async () => {
    const { cloud, make, user, destroy } = world;
    const [{ network, subnet, router }, group] = await Promise.all([make.routedNetwork(), make.group("worker")]);
    const port = await user.port("jenkins", network, [group]);
    const [jenkins] = await Promise.all([
      user.server("jenkins", { ports: [port] }),
      make.address(port),
      make.route(router, "192.168.0.0/24", "10.0.9.9"),
    ]);
    const needed = await cloud.inventory();
    const [extra] = await Promise.all([make.network("extra"), make.port("api-port", network), make.group("master")]);
    await make.join(router, await make.subnet(extra, "10.2.0.0/24"));

    const { code, report } = await destroy();
    expect({ code, outcome: report.outcome }).toEqual({ code: 3, outcome: "Incomplete" });
    expect(await cloud.inventory()).toEqual(needed);
    expect(idsIn(report.remaining)).toEqual(expect.arrayContaining([network.id, subnet.id, router.id, group.id]));
    for (const { blockedBy } of report.remaining)
      expect(blockedBy).toMatchObject([{ id: jenkins.id, name: "jenkins" }]);
    expect(cloud.proxy.calls.filter(({ status }) => status === 409)).toEqual([]);

    await cloud.demo.nova("DELETE", `servers/${jenkins.id}`);
    expect((await destroy()).code).toBe(0);
    expect(await cloud.inventory()).toEqual(world.before);
  });

  test("another cluster's tag, another project's port and a user's load balancer each hold the network", async () => {
    const { cloud, make, user, destroy } = world;
    const { network, subnet } = await make.routedNetwork();
    async function expectHeldBy(blocker) {
      const { report } = await destroy();
      expect(report.remaining.map(({ kind }) => kind).sort()).toEqual(
        ["network", "router", "router-interface", "subnet"].map((kind) => `neutron:${kind}`),
      );
      for (const { blockedBy } of report.remaining) expect(blockedBy).toContainEqual(expect.objectContaining(blocker));
      expect(cloud.proxy.writes()).toEqual([]);
    }

    const loan = `networks/${network.id}/tags/guest-q4w5z-primaryClusterNetwork`;
    await cloud.demo.neutron("PUT", loan);
    await expectHeldBy({ kind: "cluster", id: "guest-q4w5z" });
    await cloud.demo.neutron("DELETE", loan);

    const port = await maker(cloud, cloud.admin, ID).port("master-0", network);
    await expectHeldBy({ id: port.id });
    await cloud.admin.neutron("DELETE", `ports/${port.id}`);

    const balancer = await user.balancer(subnet, { name: "proxy", description: `in front of ${ID}` });
    await expectHeldBy({ kind: "octavia:load-balancer", id: balancer.id });

    // As the cloud provider leaves it where the cluster has no name.
    balancer.name = "kube_service_kubernetes_shop_web";
    balancer.description = "Kubernetes external service shop/web from cluster kubernetes";
    await user.address({ id: balancer.vip_port_id }, `Floating IP for ${balancer.description}`);
    expect((await destroy()).code).toBe(0);
    expect(await cloud.inventory()).toEqual(world.before);
  });

  test("a lock holds everything, and once it is lifted no kept or claimed thing goes with the server", async () => {
    const { cloud, make, user, destroy } = world;
    const { demo } = cloud;
    const csi = { "cinder.csi.openstack.org/cluster": ID };
    const [{ network }, kept, claimed, copied, backedUp] = await Promise.all([
      make.routedNetwork(),
      make.volume("", { "teardown.dev/keep": "" }),
      make.volume("theirs", { "cinder.csi.openstack.org/cluster": "guest-q4w5z" }),
      make.volume(""),
      make.volume("pvc-1", csi),
      make.image("rhcos", { protected: true }),
    ]);
    const [copy, backup] = await Promise.all([
      user.snapshot(copied),
      make.snapshot(backedUp, { ...csi, "velero.io/backup": "nightly" }),
    ]);
    const server = await make.server("master-0", { networks: [network], cascade: [kept, claimed, copied] });
    const [port] = (await demo.neutron("GET", `ports?device_id=${server.id}`)).ports;
    await demo.nova("POST", `servers/${server.id}/action`, { lock: null });

    const locked = await destroy();
    expect(locked.code).toBe(3);
    expect(locked.report.remaining).toContainEqual(
      expect.objectContaining({ id: server.id, reason: expect.stringMatching(/lock.*--lift-protection/) }),
    );
    expect(cloud.proxy.writes()).toEqual([]);

    const { report } = await destroy("--lift-protection", "--keep", port.id);
    const after = await cloud.inventory();
    expect(rowsOf(after, server)).toEqual([]);
    for (const thing of [kept, claimed, copied, copy, backedUp, backup, port, network])
      expect(rowsOf(after, thing)).not.toEqual([]);
    expect(idsIn(report.kept)).toEqual(expect.arrayContaining([kept.id, backup.id, backedUp.id, port.id]));
    expect(report.remaining).toMatchObject([{ id: copied.id, blockedBy: [{ id: copy.id }] }]);

    // The server that was the evidence for the copied volume is gone, and that is still found.
    await demo.cinder("DELETE", `snapshots/${copy.id}`);
    await demo.cinder("DELETE", `volumes/${claimed.id}`);
    await demo.cinder("PUT", `volumes/${kept.id}/metadata`, { metadata: { openshiftClusterID: ID } });
    expect((await destroy("--delete-backups")).code).toBe(0);
    expect(await cloud.inventory()).toEqual(world.before);
  });

  test("a failing service is unchecked and holds what it may use, while a missing one is empty", async () => {
    const { cloud, make, destroy } = world;
    const { proxy } = cloud;
    const [network, image] = await Promise.all([make.network("openshift"), make.image("rhcos")]);
    const failing = { "load-balancer": 501, "object-store": 403 };
    proxy.intercept = ({ service }) => failing[service] && { status: failing[service] };
    const { code, report } = await destroy();
    expect(code).toBe(3);
    expect(report.unchecked).toEqual([
      { kind: "octavia:load-balancer", reason: expect.stringContaining("501") },
      { kind: "swift:container", reason: expect.stringMatching(/403.*role/) },
    ]);
    expect([idsIn(report.deleted), idsIn(report.remaining)]).toEqual([[image.id], [network.id]]);
    expect((await cloud.run(["scan", "--platform", "openstack", "--cloud", "openstack"])).code).toBe(3);

    proxy.intercept = async (call) => {
      if (call.service !== "identity") return failing[call.service] && { status: failing[call.service] };
      const reply = await cloud.serve(call, proxy);
      reply.body.token.catalog = reply.body.token.catalog.filter(({ type }) => type !== "load-balancer");
      return reply;
    };
    const rest = await destroy("--skip-kind", "swift:container");
    expect(rest.report).toMatchObject({ outcome: "Completed", unchecked: [{ kind: "swift:container" }] });
    expect(await cloud.inventory()).toEqual(world.before);
  });
}
