/** The stand-in and the client, before a client and documents that Google wrote. */
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "@jest/globals";
import { googleHome, identify } from "../../support/gcp/discovery.js";
import { HOST, PROJECT } from "../../support/gcp/index.js";
import { ID, useGcp } from "./world.js";

const world = useGcp();

async function gcloud(line) {
  const { gcp } = world;
  const settings = {
    CONFIG: join(gcp.dir, "gcloud"),
    AUTH_ACCESS_TOKEN_FILE: gcp.file("token", gcp.iam.issue("user").access_token),
    CORE_PROJECT: PROJECT,
    CORE_CUSTOM_CA_CERTS_FILE: join(gcp.dir, "ca.pem"),
    CORE_CHECK_GCE_METADATA: "false",
    CORE_DISABLE_USAGE_REPORTING: "true",
    COMPONENT_MANAGER_DISABLE_UPDATE_CHECK: "true",
    PYTHON: join(googleHome(), "bin/python3"),
  };
  const own = Object.fromEntries(Object.entries(settings).map(([name, value]) => [`CLOUDSDK_${name}`, value]));
  const env = { ...gcp.route, ...own, GCE_METADATA_HOST: "127.0.0.1:1", HOME: gcp.dir, PATH: "/usr/bin:/bin" };
  const { stdout } = await promisify(execFile)(
    join(googleHome(), "bin/gcloud"),
    [...line.split(" "), "--format=json", "--quiet"],
    { env },
  );
  return JSON.parse(stdout);
}

test("gcloud sees the same before a cluster and after its destruction", async () => {
  const lines = [
    ...["instances", "disks", "forwarding-rules", "backend-services"].map((type) => `compute ${type} list`),
    `compute firewall-rules list --project=${HOST}`,
    "dns record-sets list --zone=public",
    `projects get-iam-policy ${HOST}`,
  ];
  async function inventory() {
    const lists = [];
    for (const line of lines) lists.push(await gcloud(line));
    return lists.map((list) => list.bindings ?? list);
  }
  const before = await inventory();
  const cluster = world.gcp.cluster(ID, { shared: true });
  expect((await gcloud("compute instances list")).map(({ name }) => name)).toContain(`${ID}-master-0`);
  world.expectClean(await world.destroy(cluster));
  expect(await inventory()).toEqual(before);
}, 600_000);

test("a wrong order fails the check that teardown passes", async () => {
  world.gcp.cluster(ID);
  await expect(gcloud(`compute health-checks delete ${ID}-apiserver --global`)).rejects.toThrow(
    "is already being used by",
  );
  await expect(gcloud(`compute networks delete ${ID}-network`)).rejects.toThrow("is already being used by");
  expect(() => world.expectClean({ code: 0, message: "" })).toThrow(/resourceInUseByAnotherResource.*RESOURCE_IN_USE/s);
}, 400_000);

test.each([
  ["DELETE", "/compute/v1/projects/fleet-ci/global/disks/a", undefined, "is no method"],
  ["GET", "/compute/v1/projects/fleet-ci/global/networks?pageSize=1", undefined, "pageSize is not a parameter"],
  [
    "POST",
    "/compute/v1/projects/fleet-ci/zones/z/instances/a/setDiskAutoDelete?autoDelete=no",
    undefined,
    "autoDelete cannot be no",
  ],
  ["POST", "/compute/v1/projects/fleet-ci/zones/z/disks/a/setLabels", { label: {} }, "request.label is not a field"],
])("the documents refuse %s %s", (method, target, body, fault) => {
  expect(identify("compute", { method, target, url: new URL(target, "https://host"), body }).faults[0]).toContain(
    fault,
  );
});
