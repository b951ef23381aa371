/** vSphere through both runners, Hive's requests and a Sweep. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "@jest/globals";
import { stringify } from "yaml";
import { teardown } from "../../support/command.js";
import { startKube } from "../../support/kube.js";
import { condition, deprovision, secret, startOperator, untilStatus } from "../../support/operator.js";
import { describeOn } from "../../support/rigs.js";
import { VCenter } from "../../support/vsphere/index.js";
import { asOpenShift, clear, HIVE, hiveRequest, makeOverdue, retainedVolume, SWEEPS } from "./platforms.js";
import { pendingPod, runPod } from "./pod.js";
import { holds, pause, reasonIs } from "./world.js";

const ID = "alpha-x7k2p";
const WRONG = "hunter2-wrong";
const REFS = { credentialsSecretRef: { name: "login" }, certificatesSecretRef: { name: "ca" } };
const metadataIn = (dir) => readFileSync(join(dir, "metadata.json"), "utf8");

describeOn("vsphere", "the operator on vSphere", () => {
  let kube, kubeconfig, vc, ns, before, cluster;
  let operators = [];
  let count = 0;
  async function start(...flags) {
    operators.push(await startOperator(kubeconfig, { flags, env: vc.env }));
    return operators.at(-1);
  }
  const login = (keys) => kube.apply(secret(ns, "login", keys));
  const right = () => login({ username: vc.user, password: `${vc.password}\n` });
  const status = (test, type?, name = "demo") => untilStatus(kube, ns, name, test, type);
  const expectGone = async () => expect([await vc.inventory(), vc.front.sessions.size]).toEqual([before, 0]);

  beforeAll(async () => {
    kube = await startKube();
    kubeconfig = await kube.install();
    await kube.installUpstream("hive.openshift.io");
  }, 400_000);
  beforeEach(async () => {
    vc = await VCenter.start();
    ns = `tenant-${++count}`;
    await vc.cluster("bravo-b4c5d", { workers: 0 });
    before = await vc.inventory();
    cluster = await vc.cluster(ID);
    const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name: ns } };
    await kube.apply(namespace, secret(ns, "ca", { ".cacert": vc.read("ca.pem") }));
  });
  afterEach(async () => {
    const logs = (await Promise.all(operators.map((operator) => operator.stop()))).map(({ stderr }) => stderr);
    operators = [];
    const written = await clear(kube, ns);
    await vc.stop();
    for (const password of [WRONG, vc.password.slice(-16)]) expect([...logs, written].join()).not.toContain(password);
    expect(kube.refusals()).toEqual([]);
  });
  afterAll(() => kube?.stop());

  test("requests that share a wrong password try it once, even across a restart, until the Secret changes", async () => {
    await login({ username: vc.user, password: WRONG });
    const platform = { vsphere: { vCenters: [vc.host], ...REFS } };
    const spec = { infraID: ID, platform };
    await kube.apply(deprovision(ns, "demo", spec), deprovision(ns, "other", { infraID: "gamma-c5d6f", platform }));
    const first = await start();
    for (const name of ["demo", "other"]) await status(reasonIs("AuthenticationFailed"), undefined, name);
    await first.stop();
    await start();
    await pause(8000);
    expect(vc.front.wrongPasswords).toBe(1);
    await kube.kubectl("delete", "tcd", "other", "-n", ns);
    await right();
    expect((await status(holds("Completed"))).status).not.toHaveProperty("rejectedInputs");
    await expectGone();
  });

  test("a Job is not started again for a wrong password, and takes metadata.json and a list of vCenters", async () => {
    const metadata = metadataIn(cluster.dir);
    await kube.apply(secret(ns, "metadata", { "metadata.json": metadata }));
    await login({ vCenters: stringify([vc.entry]) });
    const spec = { runner: "Job", metadataJSONSecretRef: { name: "metadata" }, platform: { vsphere: REFS } };
    await kube.apply(deprovision(ns, "demo", spec));
    await start("--job-image", "registry.example/teardown:test");
    const pod = await pendingPod({ kube, ns });
    vc.front.password = "rotated";
    expect((await runPod({ kube, ns }, pod)).code).toBe(4);
    await status(reasonIs("AuthenticationFailed"));
    await pause(12_000);
    expect(vc.front.wrongPasswords).toBe(1);
    expect(kube.writes().filter(({ verb, resource }) => verb === "create" && resource === "jobs")).toHaveLength(1);

    vc.front.password = undefined;
    await login({ vCenters: JSON.stringify([vc.entry]) });
    expect((await runPod({ kube, ns }, await pendingPod({ kube, ns }))).code).toBe(0);
    expect((await status(holds("Completed"))).status.target).toMatchObject({ vCenters: vc.host, infraID: ID });
    await expectGone();
  });

  test("the operator lends its own password to no request", async () => {
    await kube.apply(deprovision(ns, "demo", { infraID: ID, platform: { vsphere: { vCenter: vc.host } } }));
    await start("--ambient-credentials-namespaces", ns);
    const object = await status(reasonIs("AuthenticationFailed"));
    expect([condition(object, "Ready").message, vc.front.calls]).toEqual([expect.stringContaining("Secret"), []]);
  });

  test("Hive's request, with the older vCenter and its redacted metadata, waits for the Secret and completes", async () => {
    const redacted = vc.metadata(ID, { vCenter: vc.host, username: "REDACTED", password: "REDACTED" });
    await login({ username: vc.user, password: WRONG });
    await hiveRequest(kube, ns, metadataIn(redacted), { vsphere: { vCenter: vc.host, ...REFS } });
    const first = await start("--watch-hive");
    await status((_, object) => condition(object, "AuthenticationFailure")?.status === "True", HIVE);
    await first.stop();
    await start("--watch-hive");
    await pause(5000);
    expect(vc.front.wrongPasswords).toBe(1);
    await right();
    await status(({ completed }) => completed, HIVE);
    await expectGone();
  });

  test("the command reads the vCenters from a running cluster, and a retained volume stays for good", async () => {
    const [volumeHandle] = cluster.volumes;
    const spec = {
      platformSpec: { type: "VSphere", vsphere: { vcenters: [{ server: vc.host, datacenters: ["DC0"] }] } },
    };
    await asOpenShift(kube, metadataIn(cluster.dir), { spec, status: { platformStatus: { type: "VSphere" } } });
    await kube.apply(retainedVolume("orders", "csi.vsphere.vmware.com", volumeHandle));
    for (const flags of [
      ["--kubeconfig", kube.kubeconfig, "--yes"],
      ["--dir", cluster.dir],
    ]) {
      const { code, stderr } = await teardown(["destroy", "cluster", ...flags], { env: vc.env });
      expect({ code, stderr }).toEqual({ code: 0, stderr });
      const left = (await vc.inventory()).filter((line) => /^(vm|file) /.test(line) && !before.includes(line));
      expect(left).toEqual([`file ${volumeHandle}.vmdk`]);
    }
  });

  test("a Sweep tries a wrong password once, and with the right one removes the leak", async () => {
    await login({ username: vc.user, password: WRONG });
    const places = [{ vsphere: { vCenters: [vc.host], ...REFS } }];
    const spec = { schedule: "0 0 1 1 *", match: ["alpha-*"], olderThan: "1s", dryRun: false, places };
    const metadata = { namespace: ns, name: "demo" };
    await kube.apply({ apiVersion: "teardown.dev/v1alpha1", kind: "Sweep", metadata, spec });
    async function sweepAfterRestart() {
      await operators.at(-1)?.stop();
      await makeOverdue(kube, ns);
      await start();
      return status(({ lastSweepTime, found }) => found >= 0 && !lastSweepTime.startsWith("2020"), SWEEPS);
    }
    await sweepAfterRestart();
    expect(condition(await sweepAfterRestart(), "Ready").reason).toBe("AuthenticationFailed");
    expect(vc.front.wrongPasswords).toBe(1);
    await right();
    await sweepAfterRestart();
    await status(({ removed }) => removed === 1, SWEEPS);
    await expectGone();
  });
});
