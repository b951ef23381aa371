import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { idsIn } from "../support/run.js";
import { seedCluster } from "../support/seed.js";

export const kindsIn = (entries) => [...new Set<string>(entries.map(({ kind }) => kind))].sort();

export function whole(world) {
  const { ID } = world;

  test("is planned, scanned and destroyed through pages of two with no refused call, and even an admin changes nothing else", async () => {
    const { cloud, destroy } = world;
    const { proxy, admin, demo } = cloud;
    await seedCluster(cloud, demo, ID);
    const seeded = await cloud.inventory();

    const plan = await destroy("--dry-run");
    expect(plan.report).toMatchObject({ outcome: "Planned", remaining: [], kept: [], unchecked: [], warnings: [] });
    expect(idsIn(plan.report.related)).toEqual(idsIn(world.namesakes));
    expect(kindsIn(plan.report.planned)).toEqual([
      "cinder:snapshot",
      "cinder:volume",
      "glance:image",
      "manila:share",
      "manila:snapshot",
      "neutron:floating-ip",
      "neutron:floating-ip-association",
      "neutron:network",
      "neutron:port",
      "neutron:route",
      "neutron:router",
      "neutron:router-interface",
      "neutron:security-group",
      "neutron:subnet",
      "neutron:trunk",
      "nova:server",
      "nova:server-group",
      "octavia:load-balancer",
      "swift:container",
    ]);

    const found = join(world.dir, "found");
    const scan = await cloud.run([
      "scan",
      "--platform",
      "openstack",
      "--cloud",
      "openstack",
      "--write-metadata",
      found,
    ]);
    expect(scan.report.clusters.map(({ infraID }) => infraID)).toEqual([ID, `${ID}-b2c4d`]);
    const [cluster] = scan.report.clusters;
    const counted = plan.report.planned.filter(({ kind }) => kind !== "neutron:floating-ip-association");
    const counts = kindsIn(counted).map((kind) => [kind, counted.filter((one) => one.kind === kind).length]);
    expect(cluster).toMatchObject({ running: true, counts: Object.fromEntries(counts) });
    expect(Date.now() - Date.parse(cluster.createdAt)).toBeLessThan(3_600_000);
    expect(proxy.writes()).toEqual([]);
    expect(await cloud.inventory()).toEqual(seeded);

    const [role] = (await admin.keystone("GET", "roles?name=admin")).roles;
    await admin.keystone("PUT", `projects/${demo.project}/users/${admin.user}/roles/${role.id}`);
    proxy.pageSize = 2;
    const asAdmin = { ...cloud.password, username: "admin" };
    const { code, report } = await cloud.run(["destroy", "cluster", "--dir", join(found, ID)], asAdmin);
    expect({ code, ...report }).toMatchObject({ code: 0, outcome: "Completed", target: { account: demo.project } });
    expect(await cloud.inventory()).toEqual(world.before);
    expect(idsIn(report.deleted)).toEqual(idsIn(plan.report.planned));
    const writes = proxy.writes();
    expect(writes.filter(({ status }) => status >= 400 && status !== 404)).toEqual([]);
    const deletions = writes.filter(({ method }) => method === "DELETE");
    expect(deletions.slice(0, 2).map(({ service }) => service)).toEqual(["compute", "compute"]);

    const paged = proxy.calls.filter(({ query }) => query.get("marker") || query.get("offset"));
    expect(new Set(paged.map(({ service }) => service)).size).toBe(7);
  });

  test("on the user's network leaves the user's things, less what the cluster put there", async () => {
    const { cloud, make, user, destroy } = world;
    const { neutron } = cloud.demo;
    const [{ network, subnet, router }, office] = await Promise.all([
      user.routedNetwork("10.1.0.0/24"),
      user.group("office"),
    ]);
    const [vip, spare, apiAddress, ingressAddress] = await Promise.all([
      user.port("vip", network, [office]),
      user.port("storage", network, [office]),
      user.address(),
      user.address(),
      user.route(router, "192.168.1.0/24", "10.1.0.99"),
    ]);
    const brought = await cloud.inventory();

    const [group, extra] = await Promise.all([make.group("master"), make.network("extra")]);
    const [ingress, machine, extraSubnet] = await Promise.all([
      make.port("ingress-port", network, [group]),
      make.port("master-0", network, [group]),
      make.subnet(extra, "10.2.0.0/24"),
      ...[vip, spare].map(({ id }) =>
        neutron("PUT", `ports/${id}`, { port: { security_groups: [office.id, group.id] } }),
      ),
      neutron("PUT", `ports/${vip.id}/tags/${ID}-dual-stack-vips-port`),
      neutron("PUT", `networks/${network.id}/tags/${ID}-primaryClusterNetwork`),
      neutron("PUT", `floatingips/${apiAddress.id}`, { floatingip: { port_id: vip.id } }),
      make.admit(office, group),
    ]);
    await Promise.all([
      make.server("master-0", { ports: [machine, spare] }),
      neutron("PUT", `floatingips/${ingressAddress.id}`, { floatingip: { port_id: ingress.id } }),
      make.join(router, extraSubnet).then(() => make.route(router, "192.168.2.0/24", "10.2.0.99")),
    ]);

    // As on a cloud that lacks the extension.
    cloud.proxy.intercept = ({ path }) => (path.endsWith("remove_extraroutes") ? { status: 404 } : undefined);
    const { report } = await destroy();
    expect(report).toMatchObject({
      outcome: "Completed",
      warnings: [expect.stringMatching(/office stays, but loses/)],
    });
    expect(await cloud.inventory()).toEqual(brought);
    expect(cloud.proxy.calls.filter(({ status }) => status === 409)).toEqual([]);
    expect(
      cloud.proxy
        .writes()
        .slice(-2)
        .map(({ path }) => path.includes("/tags/")),
    ).toEqual([true, true]);

    // The same things, once they carry a mark, go too. Neutron cannot search for a tag with a comma.
    const things = {
      networks: [network],
      routers: [router],
      "security-groups": [office],
      floatingips: [apiAddress, ingressAddress],
    };
    for (const [path, items] of Object.entries(things)) {
      for (const { id } of items) await neutron("PUT", `${path}/${id}/tags`, { tags: ["cluster=lab,1", "site=a"] });
    }
    const identifier = { cluster: "lab,1", site: "a" };
    const dir = cloud.dirOf({ infraID: "lab", openstack: { cloud: "openstack", identifier } });
    const rest = await cloud.run(["destroy", "cluster", "--dir", dir]);
    expect(rest.report.deleted).toContainEqual(
      expect.objectContaining({ id: subnet.id, evidence: `subnet of ${network.id}` }),
    );
    expect(await cloud.inventory()).toEqual(world.before);
  });

  test("is found by scan when one address is all that is left", async () => {
    const { cloud, make } = world;
    await make.address();
    const { report } = await cloud.run(["scan", "--platform", "openstack", "--cloud", "openstack", "--match", ID]);
    expect(report.clusters).toHaveLength(1);
    expect(report.clusters[0]).toMatchObject({ infraID: ID, running: false });
    expect(report.clusters[0].counts).toEqual({ "neutron:floating-ip": 1 });
    await cloud.run([
      "destroy",
      "cluster",
      "--platform",
      "openstack",
      "--cloud",
      "openstack",
      "--infra-id",
      ID,
      "--yes",
    ]);
    expect(await cloud.inventory()).toEqual(world.before);
  });
}
