import { expect, test } from "@jest/globals";
import { teardown } from "../../../support/command.js";
import { maker } from "../support/seed.js";
import { kindsIn } from "./whole.js";

export function bootstrap(world) {
  const { ID } = world;
  const destroyBootstrap = (dir) =>
    teardown(["destroy", "bootstrap", "--dir", dir, "--output", "json"], { env: world.cloud.directEnv });

  test("removes exactly the bootstrap's resources, of the Terraform era and of the Cluster API era", async () => {
    const { cloud, make, user, dir } = world;
    const neighbour = maker(cloud, cloud.demo, `${ID}-b2c4d`);
    const role = ["openshiftRole=bootstrap"];
    const [{ network }, masters, shared, image, theirs] = await Promise.all([
      make.routedNetwork(),
      make.group("master"),
      make.group("ssh", role),
      make.image("rhcos"),
      neighbour.group("bootstrap", role),
      make.volume(`${ID}-master-0`),
    ]);
    const [api, port] = await Promise.all([
      make.port("api-port", network),
      make.port("master-0", network, [masters, shared]),
    ]);
    await Promise.all([make.server("master-0", { ports: [port], image }), make.address(api)]);
    const running = await cloud.inventory();

    const [terraformPort, parent, disk] = await Promise.all([
      make.port("bootstrap-port", network, [masters, shared]),
      make.port("bootstrap-1", network),
      make.volume(`${ID}-bootstrap`),
      user.image(`${ID}-ignition`),
    ]);
    await Promise.all([
      make.server("bootstrap", { ports: [terraformPort], image, cascade: [disk] }),
      make.address(terraformPort, `${ID}-bootstrap-fip`),
      make.neutron("trunk", { name: `${ID}-bootstrap-trunk`, port_id: parent.id }),
    ]);
    const terraform = await destroyBootstrap(dir);
    expect(terraform.report).toMatchObject({ outcome: "Completed", kept: [{ id: shared.id }] });
    expect(await cloud.inventory()).toEqual(running);

    const [group] = await Promise.all([make.group("bootstrap", role), make.image("ignition")]);
    const ports = await Promise.all([
      make.port("bootstrap-0", network, [masters, group]),
      make.port("storage", network),
    ]);
    await Promise.all([make.server("bootstrap", { ports, image }), make.address(ports[0], "", role)]);
    expect((await destroyBootstrap(dir)).report.outcome).toBe("Completed");
    expect(await cloud.inventory()).toEqual(running);
    expect(await destroyBootstrap(dir)).toMatchObject({ code: 0, report: { deleted: [] } });

    await cloud.demo.neutron("DELETE", `security-groups/${theirs.id}`);
    expect((await teardown(["destroy", "cluster", "--dir", dir], { env: cloud.directEnv })).code).toBe(0);
    expect(await cloud.inventory()).toEqual(world.before);
  });

  test("finds the machine and the Ignition object of a cluster from 2018", async () => {
    const { cloud, user } = world;
    const identifier = { tectonicClusterID: "11111111-2222-4333-8444-555555555555" };
    const dir = cloud.dirOf({ clusterName: "old", openstack: { cloud: "openstack", region: "regionOne", identifier } });
    await user.container("old", ["master.ign", "bootstrap.ign.bak"], identifier);
    const running = await cloud.inventory();
    await Promise.all([
      user.server("old-bootstrap", { metadata: identifier }),
      cloud.demo.swift("PUT", "old/bootstrap.ign", "{}"),
    ]);

    expect(kindsIn((await destroyBootstrap(dir)).report.deleted)).toEqual(["nova:server", "swift:object"]);
    expect(await cloud.inventory()).toEqual(running);

    // As on a Swift without bulk deletion.
    cloud.proxy.intercept = ({ query }) => (query.has("bulk-delete") ? { status: 204 } : undefined);
    expect((await cloud.run(["destroy", "cluster", "--dir", dir])).code).toBe(0);
    expect(await cloud.inventory()).toEqual(world.before);
  });
}
