/** The services take minutes to start, so test/platforms/openstack/services.test.ts calls this with its own. */
import { seedCluster } from "../platforms/openstack/support/seed.js";
import { until } from "../support/command.js";
import { holdsPromises, PAGE } from "./promises.js";

export function conformance(world) {
  let network;
  holdsPromises("openstack", {
    infraID: world.ID,
    machineKind: "nova:server",
    site: () => ["--cloud", "openstack"],
    place: () => world.cloud.demo.project,
    inventory: () => world.cloud.inventory(),
    async seed() {
      ({ network } = await seedCluster(world.cloud, world.cloud.demo, world.ID));
      return world.dir;
    },
    async stranger() {
      const { nova, neutron } = world.cloud.demo;
      const port = await world.user.port("jenkins", network);
      const { id } = await world.user.server("jenkins", { ports: [port] });
      async function remove() {
        await nova("DELETE", `servers/${id}`);
        await until("the server to go", async () => !(await nova("GET", `servers/${id}`)));
        await neutron("DELETE", `ports/${port.id}`);
      }
      return { id, remove };
    },
    // The neighbours have one.
    lookAlike: () => ({ id: world.namesakes[0].id, remove() {} }),
    async volume() {
      const { cinder } = world.cloud.demo;
      const { id } = await world.user.volume("pvc-orders", { "cinder.csi.openstack.org/cluster": world.ID });
      async function remove() {
        await cinder("DELETE", `volumes/${id}`);
        await until("the volume to go", async () => !(await cinder("GET", `volumes/${id}`)));
      }
      return { id, remove };
    },
    seedAnother: () => seedCluster(world.cloud, world.cloud.demo, "beta-b4c5d", 1).then(() => "beta-b4c5d"),
    // Nova takes no slash in a key.
    async protect() {
      const { nova } = world.cloud.demo;
      const { servers } = await nova("GET", "servers/detail");
      const { id } = servers.find(({ metadata }) => metadata.openshiftClusterID === world.ID);
      await nova("POST", `servers/${id}/metadata`, { metadata: { "teardown.dev-protect": "true" } });
      return () => nova("DELETE", `servers/${id}/metadata/teardown.dev-protect`);
    },
    requestID: /^(req-|tx)/,
    proxy(gate) {
      const { proxy } = world.cloud;
      proxy.intercept = async ({ service, method, path }) => {
        const write = service !== "identity" && !["GET", "HEAD"].includes(method);
        const machine = service === "compute" && /\/servers\b/.test(path);
        const verdict = await gate({ write, deletes: method === "DELETE", machine });
        return verdict && (verdict === "page" ? { status: 200, body: PAGE } : { status: 503 });
      };
      return { env: world.cloud.env(), stop: () => proxy.idle().then(() => proxy.reset()) };
    },
  });
}
