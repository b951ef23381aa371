/** Azure through both runners, Hive's requests, a Sweep, and a running cluster's API. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "@jest/globals";
import { hex } from "../../support/azure/cluster.js";
import { SECRET } from "../../support/azure/entra.js";
import { Azure, PRINCIPAL, SUBSCRIPTION } from "../../support/azure/index.js";
import { teardown } from "../../support/command.js";
import { startKube } from "../../support/kube.js";
import { condition, deprovision, secret, startOperator, untilStatus } from "../../support/operator.js";
import { asOpenShift, clear, HIVE, hiveRequest, makeOverdue, retainedVolume, SWEEPS } from "./platforms.js";
import { pendingPod, runPod } from "./pod.js";
import { configMap, holds, reasonIs } from "./world.js";

const ID = "alpha-x7k2p";
const REF = { credentialsSecretRef: { name: "login" } };

let kube, kubeconfig, azure, operator, ns, before, cluster;
let count = 0;
const start = async (...flags) => (operator = await startOperator(kubeconfig, { flags, env: azure.env }));
const login = (principal) => kube.apply(secret(ns, "login", { "osServicePrincipal.json": JSON.stringify(principal) }));
const status = (test, type?, name = "demo") => untilStatus(kube, ns, name, test, type);
const metadata = () => readFileSync(join(cluster.dir, "metadata.json"), "utf8");

beforeAll(async () => {
  kube = await startKube();
  kubeconfig = await kube.install();
  await kube.installUpstream("hive.openshift.io");
}, 400_000);
beforeEach(async () => {
  azure = await Azure.start();
  ns = `tenant-${++count}`;
  azure.cluster("bravo-b4c5d", { masters: 1, workers: 0 });
  before = azure.inventory();
  cluster = azure.cluster(ID, { brought: true });
  await kube.apply({ apiVersion: "v1", kind: "Namespace", metadata: { name: ns } });
  await login(PRINCIPAL);
});
afterEach(async () => {
  const log = (await operator?.stop())?.stderr;
  const written = await clear(kube, ns);
  azure.stop();
  expect([log + written, kube.refusals()]).toEqual([expect.not.stringContaining(SECRET), []]);
});
afterAll(() => kube?.stop());

test("a tenant cannot name a certificate, an endpoint or the operator's identity, and with its own secret it completes", async () => {
  const file = { infraID: ID, azure: { armEndpoint: "https://127.0.0.1:1" } };
  await login({ ...PRINCIPAL, clientCertificate: "/etc/hostname" });
  await kube.apply(
    configMap(ns, "metadata", { "metadata.json": JSON.stringify(file) }),
    deprovision(ns, "demo", { infraID: ID, platform: { azure: REF } }),
    deprovision(ns, "endpoint", { metadataConfigMapRef: { name: "metadata" }, platform: { azure: REF } }),
    deprovision(ns, "ambient", { infraID: ID, platform: { azure: {} } }),
  );
  await start();
  const says = (text, name?) =>
    status((_, object) => condition(object, "Ready")?.message.includes(text), undefined, name);
  await says("would read a local file");
  await says("armEndpoint", "endpoint");
  await status(reasonIs("Refused"), undefined, "ambient");
  await login({ ...PRINCIPAL, clientSecret: "" });
  await says("own identity");
  expect(azure.server.calls).toEqual([]);
  await login(PRINCIPAL);
  expect((await status(holds("Completed"))).status.target).toMatchObject({
    cloudName: "AzurePublicCloud",
    account: SUBSCRIPTION,
  });
  expect(azure.inventory()).toEqual(before);
});

test("a Job destroys the cluster of a metadata.json", async () => {
  const spec = { runner: "Job", metadataConfigMapRef: { name: "metadata" }, platform: { azure: REF } };
  await kube.apply(configMap(ns, "metadata", { "metadata.json": metadata() }), deprovision(ns, "demo", spec));
  await start("--job-image", "registry.example/teardown:test");
  expect((await runPod({ kube, ns }, await pendingPod({ kube, ns }), azure.route)).code).toBe(0);
  await status(holds("Completed"));
  expect(azure.inventory()).toEqual(before);
});

test("Hive's request completes", async () => {
  const groups = { resourceGroupName: "Team-alpha", baseDomainResourceGroupName: "DNS-Zones" };
  const block = { ...REF, ...groups, cloudName: "" };
  await hiveRequest(kube, ns, metadata(), { azure: block }, { azure: { ...REF, region: "eastus" } });
  await start("--watch-hive");
  await status(({ completed }) => completed, HIVE);
  expect(azure.inventory()).toEqual(before);
});

test("a Sweep removes the leak", async () => {
  const spec = { schedule: "* * * * *", match: ["alpha-*"], olderThan: "1ms", dryRun: false, places: [{ azure: REF }] };
  await kube.apply({
    apiVersion: "teardown.dev/v1alpha1",
    kind: "Sweep",
    metadata: { namespace: ns, name: "demo" },
    spec,
  });
  await makeOverdue(kube, ns);
  await start();
  await status(({ removed }) => removed === 1, SWEEPS);
  expect(azure.inventory()).toEqual(before);
});

test("the command reads a running cluster, whose retained disk and file share stay for good", async () => {
  const name = `f${hex(22)}`;
  const account = cluster.group.with({ "k8s-azure-created-by": "azure" }).account(name);
  const platformStatus = { type: "Azure", azure: { cloudName: "AzurePublicCloud", resourceGroupName: "Team-alpha" } };
  await asOpenShift(kube, metadata(), { status: { platformStatus } });
  await kube.apply(
    retainedVolume("orders", "disk.csi.azure.com", cluster.volumes[0]),
    retainedVolume("shared", "file.csi.azure.com", `Team-alpha#${name}#pvc-1###shop`),
  );
  for (const flags of [
    ["--kubeconfig", kube.kubeconfig, "--yes"],
    ["--dir", cluster.dir],
  ]) {
    const { code, stderr } = await teardown(["destroy", "cluster", ...flags], { env: azure.env });
    expect({ code, stderr }).toEqual({ code: 0, stderr });
    expect(new Set(azure.store.under(cluster.group.id).map(({ id }) => id))).toEqual(
      new Set([account, cluster.volumes[0]]),
    );
  }
});
