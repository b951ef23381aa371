import { randomUUID } from "node:crypto";
import { expect, test } from "@jest/globals";
import { idsIn } from "../support/run.js";

const addressOf = ({ fixed_ips: [{ ip_address, subnet_id }] }) => ({ address: ip_address, subnet_id });

/** What serves or points at something, with no port in a network of the cluster's to show it. */
export function users(world) {
  const { ID } = world;

  test("a balancer, address or image that serves a stranger stays, and what only points at the cluster is named", async () => {
    const { cloud, make, user, destroy } = world;
    const { demo, other, octavia } = cloud;
    const service = `kube_service_${ID}_shop_web`;
    const [{ network, subnet, router }, image, address, contested] = await Promise.all([
      user.routedNetwork("10.3.0.0/24"),
      make.image("rhcos"),
      make.address(),
      user.group(`lb-sg-${randomUUID()}-shop-web`),
    ]);
    const device = (id) => ({ device_owner: "compute:nova", device_id: id });
    const [node, database, heir, wiki, serving, stale, proxy] = await Promise.all([
      make.port("master-0", network, [contested]),
      user.port("database", network, [], device("database")),
      user.port("heir", network, [], device("heir")),
      user.port("wiki", network, [contested], device("wiki")),
      make.balancer(subnet, { name: service }),
      make.balancer(subnet, { name: `${service}2` }),
      user.balancer(subnet, { name: "proxy" }),
    ]);
    const listen = (balancer, ...members) => octavia.listen(balancer, {}, { members });
    listen(serving, addressOf(node), addressOf(database));
    listen(stale, addressOf(node), { ...addressOf(heir), created_at: "2020-01-01T00:00:00" });
    listen(proxy, addressOf(node));
    const forwarding = {
      internal_port_id: wiki.id,
      internal_ip_address: addressOf(wiki).address,
      internal_port: 80,
      external_port: 80,
      protocol: "tcp",
    };
    await demo.glance("POST", `images/${image.id}/members`, { member: other.project });
    await Promise.all([
      demo.neutron("POST", `floatingips/${address.id}/port_forwardings`, { port_forwarding: forwarding }),
      other.glance("PUT", `images/${image.id}/members/${other.project}`, { status: "accepted" }),
      user.route(router, "10.128.0.0/23", addressOf(node).address),
    ]);

    const { report } = await destroy();
    expect(idsIn(report.deleted)).toEqual(idsIn([node, stale]));
    const left = Object.fromEntries(report.remaining.map((one) => [one.id, one]));
    expect(left).toEqual({
      [serving.id]: expect.objectContaining({ blockedBy: [expect.objectContaining({ id: "database" })] }),
      [address.id]: expect.objectContaining({ blockedBy: [expect.objectContaining({ id: wiki.id })] }),
      [image.id]: expect.objectContaining({ reason: expect.stringContaining(other.project) }),
    });
    const route = { id: `${router.id}:10.128.0.0/23:${addressOf(node).address}` };
    expect(idsIn(report.related)).toEqual(idsIn([proxy, contested, route, ...world.namesakes]));
    expect(cloud.proxy.calls.filter(({ status }) => status === 409)).toEqual([]);

    // With the strangers gone and the rest marked, all of it goes.
    for (const { id } of [database, wiki]) await demo.neutron("DELETE", `ports/${id}`);
    await demo.neutron("PUT", `ports/${heir.id}`, { port: { device_id: "", device_owner: "" } });
    await demo.glance("DELETE", `images/${image.id}/members/${other.project}`);
    const mark = `openshiftClusterID=${ID}`;
    proxy.tags.push(mark);
    for (const path of [`networks/${network.id}`, `routers/${router.id}`, `security-groups/${contested.id}`]) {
      await demo.neutron("PUT", `${path}/tags/${mark}`);
    }
    expect((await destroy()).code).toBe(0);
    expect(await cloud.inventory()).toEqual(world.before);
  });

  test("a network that a failed install never tagged goes, a user's port in it never passes for its part, and old versions go", async () => {
    const { cloud, make, user, destroy } = world;
    const { neutron, swift } = cloud.demo;
    const name = `k8s-clusterapi-cluster-openshift-cluster-api-guests-${ID}`;
    const [network, , container] = await Promise.all([
      user.network(name),
      user.neutron("router", { name }),
      make.container("image-registry", ["older"]),
    ]);
    const vip = await user.port("vip", network, [], {}, [`${ID}-dual-stack-vips-port`]);
    await swift("POST", container.id, undefined, { "x-versions-enabled": "true" });
    for (const object of ["a", "a", "b"]) await swift("PUT", `${container.id}/${object}`, "data");
    await swift("DELETE", `${container.id}/b`);

    const { report } = await destroy("--keep", network.id);
    expect(report.deleted.map(({ kind }) => kind).sort()).toEqual(["neutron:router", "swift:container"]);
    expect((await destroy()).report.remaining).toContainEqual(
      expect.objectContaining({ id: network.id, blockedBy: [expect.objectContaining({ id: vip.id })] }),
    );
    await neutron("DELETE", `ports/${vip.id}`);
    expect((await destroy()).code).toBe(0);
    expect(await cloud.inventory()).toEqual(world.before);
  });
}
