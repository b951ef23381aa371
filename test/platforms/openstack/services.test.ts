/** All that needs the real services, which start once. Each part leaves the cloud as it found it. */
import { afterAll, beforeAll, beforeEach, describe, jest } from "@jest/globals";
import { conformance } from "../../conformance/openstack.js";
import { describeOn } from "../../support/rigs.js";
import { blockers } from "./parts/blockers.js";
import { bootstrap } from "./parts/bootstrap.js";
import { credentials } from "./parts/credentials.js";
import { deprovision } from "./parts/deprovision.js";
import { users } from "./parts/users.js";
import { whole } from "./parts/whole.js";
import { startCloud } from "./support/cloud.js";
import { maker, metadataOf, seedCloud, seedCluster } from "./support/seed.js";

const ID = "demo-x7k2p";
jest.setTimeout(600_000);

describeOn("openstack", "on OpenStack's real services", () => {
  const world = { ID };

  beforeAll(async () => {
    const cloud = await startCloud();
    const dir = cloud.dirOf(metadataOf(ID));
    Object.assign(world, {
      cloud,
      dir,
      make: maker(cloud, cloud.demo, ID),
      user: maker(cloud, cloud.demo),
      destroy: (...flags) => cloud.run(["destroy", "cluster", "--dir", dir, ...flags]),
    });
    await seedCloud(cloud);
    const twin = maker(cloud, cloud.other, ID);
    const [volume, container] = await Promise.all([
      world.user.volume(`${ID}-backup`),
      world.user.container(`${ID}-notes`, ["a"]),
      seedCluster(cloud, cloud.demo, `${ID}-b2c4d`, 1),
      world.user.serverGroup(`${ID}2-master`),
      twin.routedNetwork().then(async ({ network }) => twin.address(await twin.port("api-port", network))),
      twin.server("master-0", {}),
      twin.group("master"),
      twin.serverGroup("master"),
      twin.image("rhcos", { visibility: "community" }),
      twin.volume(`${ID}-master-0`),
      twin.container("image-registry", ["a"]),
    ]);
    world.namesakes = [volume, container];
  });
  afterAll(() => world.cloud?.stop());
  beforeEach(async () => {
    world.before = await world.cloud.inventory();
    world.cloud.proxy.reset();
  });

  conformance(world);
  describe("a cluster", () => whole(world));
  describe("what must stay", () => blockers(world));
  describe("what is served from afar", () => users(world));
  describe("destroy bootstrap", () => bootstrap(world));
  describe("credentials", () => credentials(world));
  describe("a ClusterDeprovision", () => deprovision(world));
});
