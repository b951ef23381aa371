/** GCP through both runners, Hive's requests, a Sweep, and a running cluster's API. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "@jest/globals";
import { teardown } from "../../support/command.js";
import { Gcp, PROJECT } from "../../support/gcp/index.js";
import { startKube } from "../../support/kube.js";
import { condition, deprovision, secret, startOperator, untilStatus } from "../../support/operator.js";
import { asOpenShift, clear, HIVE, hiveRequest, makeOverdue, retainedVolume, SWEEPS } from "./platforms.js";
import { pendingPod, runPod } from "./pod.js";
import { configMap, holds, reasonIs } from "./world.js";

const ID = "alpha-x7k2p";
const REF = { credentialsSecretRef: { name: "login" } };

let kube, kubeconfig, gcp, operator, ns, before, cluster;
let count = 0;
const start = async (...flags) => (operator = await startOperator(kubeconfig, { flags, env: gcp.env }));
const login = (key) => kube.apply(secret(ns, "login", { "osServiceAccount.json": JSON.stringify(key) }));
const status = (test, type?, name = "demo") => untilStatus(kube, ns, name, test, type);
const metadata = () => readFileSync(join(cluster.dir, "metadata.json"), "utf8");

beforeAll(async () => {
  kube = await startKube();
  kubeconfig = await kube.install();
  await kube.installUpstream("hive.openshift.io");
}, 400_000);
beforeEach(async () => {
  gcp = await Gcp.start();
  ns = `tenant-${++count}`;
  gcp.cluster("bravo-b4c5d", { masters: 1, workers: 1 });
  before = gcp.inventory();
  cluster = gcp.cluster(ID, { shared: true });
  await kube.apply({ apiVersion: "v1", kind: "Namespace", metadata: { name: ns } });
  await login(gcp.key);
}, 400_000);
afterEach(async () => {
  const log = (await operator?.stop())?.stderr;
  const written = await clear(kube, ns);
  gcp.stop();
  expect(log + written).not.toContain(gcp.key.private_key.split("\n")[2]);
  expect([...kube.refusals(), ...gcp.server.faults]).toEqual([]);
});
afterAll(() => kube?.stop());

test("a tenant cannot name a file, a universe or the operator's identity, and with its own key it completes", async () => {
  const says = (text) => status((_, object) => condition(object, "Ready")?.message.includes(text));
  await login({ type: "external_account", credential_source: { file: join(gcp.dir, "key.json") } });
  await kube.apply(
    deprovision(ns, "demo", { infraID: ID, platform: { gcp: REF } }),
    deprovision(ns, "ambient", { infraID: ID, platform: { gcp: {} } }),
  );
  await start();
  await says("is not of the type service_account");
  await status(reasonIs("Refused"), undefined, "ambient");
  await login({ ...gcp.key, universe_domain: "example.test" });
  await says("universe_domain");
  expect(gcp.server.calls).toEqual([]);
  await login(gcp.key);
  expect((await status(holds("Completed"))).status.target).toMatchObject({ account: PROJECT });
  expect(gcp.inventory()).toEqual(before);
});

test("a Job destroys the cluster of a metadata.json", async () => {
  const spec = { runner: "Job", metadataConfigMapRef: { name: "metadata" }, platform: { gcp: REF } };
  await kube.apply(configMap(ns, "metadata", { "metadata.json": metadata() }), deprovision(ns, "demo", spec));
  await start("--job-image", "registry.example/teardown:test");
  expect((await runPod({ kube, ns }, await pendingPod({ kube, ns }), gcp.route)).code).toBe(0);
  await status(holds("Completed"));
  expect(gcp.inventory()).toEqual(before);
});

test("Hive's request completes", async () => {
  const deployed = { ...REF, region: "us-east1" };
  await hiveRequest(kube, ns, metadata(), { gcp: { ...deployed, networkProjectID: "corp-host" } }, { gcp: deployed });
  await start("--watch-hive");
  await status(({ completed }) => completed, HIVE);
  expect(gcp.inventory()).toEqual(before);
});

test("a Sweep removes the leak", async () => {
  const spec = { schedule: "* * * * *", match: ["alpha-*"], olderThan: "1ms", dryRun: false, places: [{ gcp: REF }] };
  await kube.apply({
    apiVersion: "teardown.dev/v1alpha1",
    kind: "Sweep",
    metadata: { namespace: ns, name: "demo" },
    spec,
  });
  await makeOverdue(kube, ns);
  await start();
  await status(({ removed }) => removed === 1, SWEEPS);
  expect(gcp.inventory()).toEqual(before);
});

test("the command reads a running cluster, whose retained disk stays for good", async () => {
  const platformStatus = { type: "GCP", gcp: { projectID: PROJECT, region: "us-east1" } };
  const [disk] = cluster.volumes;
  await asOpenShift(kube, metadata(), { status: { platformStatus } });
  await kube.apply(retainedVolume("orders", "pd.csi.storage.gke.io", disk));
  for (const flags of [
    ["--kubeconfig", kube.kubeconfig, "--yes"],
    ["--dir", cluster.dir],
  ]) {
    const { code, stderr } = await teardown(["destroy", "cluster", ...flags], { env: gcp.env });
    expect({ code, stderr }).toEqual({ code: 0, stderr });
    expect(new Set(gcp.inventory())).toEqual(new Set([...before, disk.replace(`projects/${PROJECT}/`, "")]));
  }
});
