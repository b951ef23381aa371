import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { describe, expect, test } from "@jest/globals";
import { codeBlocks } from "../docs/pages.js";
import { ROOT, SEALED_ENV, until } from "../../support/command.js";
import { OPERATOR_NAMESPACE, schemalessCrd } from "../../support/kube.js";
import { condition, secret, untilStatus } from "../../support/operator.js";
import { pendingPod, runPod } from "./pod.js";
import {
  ACCOUNT,
  holds,
  INFRA_ID,
  KEYS,
  NEIGHBOUR,
  OTHER_ACCOUNT_KEYS,
  pause,
  SPEC,
  useWorld,
  WRONG_KEYS,
} from "./world.js";

const apiVersion = "hive.openshift.io/v1";
const REQUESTS = "clusterdeprovisions.hive.openshift.io";

const HIVE_CONFIGS = schemalessCrd("hive.openshift.io", "HiveConfig", "hiveconfigs");

describe("Hive's requests", () => {
  const world = useWorld(async (world) => {
    world.requestTypes = REQUESTS;
    await world.kube.apply(HIVE_CONFIGS);
    await world.kube.installUpstream("hive.openshift.io");
  });
  const status = (test, name = "demo") => untilStatus(world.kube, world.ns, name, test, REQUESTS);
  const completed = (name) => status(({ completed }) => completed, name);
  const annotate = (annotations) => world.patch("clusterdeployment", "demo", { metadata: { annotations } });
  const disable = (deprovisionsDisabled) =>
    world.kube.apply({ apiVersion, kind: "HiveConfig", metadata: { name: "hive" }, spec: { deprovisionsDisabled } });

  /** Does what Hive does when a ClusterDeployment is deleted. */
  async function request(name = "demo", { annotations, deployment, spec, alive, owner } = {}) {
    const { kube, ns: namespace } = world;
    const clusterMetadata = { infraID: INFRA_ID, clusterID: "c0ffee", adminKubeconfigSecretRef: { name: "admin" } };
    await kube.apply({
      apiVersion,
      kind: "ClusterDeployment",
      metadata: { namespace, name, annotations, finalizers: ["hive.openshift.io/deprovision"] },
      spec: {
        baseDomain: "example.com",
        clusterName: "demo",
        platform: SPEC.platform,
        installed: true,
        clusterMetadata,
        ...deployment,
      },
    });
    const { uid } = (await kube.get("clusterdeployment", name, "-n", namespace)).metadata;
    if (!alive) await kube.kubectl("delete", "clusterdeployment", name, "-n", namespace, "--wait=false");
    const ownerReferences =
      owner === null ? [] : [{ apiVersion, kind: "ClusterDeployment", name, uid, controller: true, ...owner }];
    await kube.apply({
      apiVersion,
      kind: "ClusterDeprovision",
      metadata: { namespace, name, ownerReferences },
      spec: { ...SPEC, ...spec },
    });
  }

  /** Creates Hive's Job for a request, and returns the way to end it as a kubelet would. */
  async function hiveJob(name) {
    const { kube, ns: namespace } = world;
    const { uid } = (await kube.get(REQUESTS, name, "-n", namespace)).metadata;
    const labels = { "hive.openshift.io/job-type": "deprovision", "hive.openshift.io/uninstall": "true" };
    const ownerReferences = [{ apiVersion, kind: "ClusterDeprovision", name, uid, controller: true }];
    const pod = { restartPolicy: "Never", containers: [{ name: "deprovision", image: "hive" }] };
    await kube.apply({
      apiVersion: "batch/v1",
      kind: "Job",
      metadata: { namespace, name: `${name}-uninstall`, labels, ownerReferences },
      spec: { backoffLimit: 0, template: { spec: pod } },
    });
    return async (phase) => {
      const selector = ["-n", namespace, "-l", `job-name=${name}-uninstall`];
      const podName = await until("its Pod", async () =>
        (await kube.kubectl("get", "pods", ...selector, "-o", "name")).trim(),
      );
      const patch = ["--subresource=status", "-p", JSON.stringify({ status: { phase } })];
      await kube.kubectl("patch", podName, "-n", namespace, ...patch);
    };
  }
  const failsWith = (text, name) =>
    status((_, object) => condition(object, "DeprovisionFailed")?.message.includes(text), name);

  test("a Job of Hive's is waited for, and only its success explains why nothing is found", async () => {
    const ends = {};
    for (const name of ["succeeded", "failed", "running"]) {
      await request(name);
      ends[name] = await hiveJob(name);
    }
    await ends.succeeded("Succeeded");
    await ends.failed("Failed");
    await world.start("--watch-hive");
    await completed("succeeded");
    await failsWith("teardown.dev/expectAccount", "failed");
    await failsWith("Job running-uninstall has not ended", "running");
    await world.kube.kubectl("delete", REQUESTS, "failed", "-n", world.ns);

    // Hive's command exits 0 if it cannot even start.
    await world.seedVpc();
    await world.aws.forgetCalls();
    await pause(2000);
    expect(await world.aws.writes()).toEqual([]);
    await ends.running("Succeeded");
    await completed("running");
    await world.expectOnlyNeighbour();
  });

  test("a manual request is approved through annotations, by a new leader too, and its summary outlives it", async () => {
    const { kube, aws, ns } = world;
    const vpc = await world.seedVpc();
    const first = await world.start("--watch-hive");
    await request("demo", { annotations: { "teardown.dev/approval": "manual" } });
    const noted = async () => (await kube.get(REQUESTS, "demo", "-n", ns)).metadata.annotations ?? {};
    const { message } = await world.event("Planned", "teardown.dev/approvedPlan");
    const { "teardown.dev/plan-id": planID, "teardown.dev/plan": ref } = await noted();
    expect(message).toContain(planID);
    expect((await kube.get("configmap", JSON.parse(ref).name, "-n", ns)).data["plan.json"]).toContain(vpc);
    expect((await kube.get(REQUESTS, "demo", "-n", ns)).status.completed).toBeFalsy();

    await first.stop();
    await aws.forgetCalls();
    await (await world.start("--watch-hive")).logged(planID);
    expect(await aws.calls()).toEqual([]);
    await annotate({ "teardown.dev/approved-plan": planID });
    await completed();
    await world.expectOnlyNeighbour();
    const summary = await kube.get("configmap", JSON.parse((await noted())["teardown.dev/record"]).name, "-n", ns);
    expect(summary.metadata.ownerReferences).toBeUndefined();
    expect(JSON.parse(summary.data["record.json"]).resources).toContainEqual(
      expect.objectContaining({ id: vpc, state: "deleted", planID }),
    );
  });

  test("a fake cluster completes, but the annotation spares nothing of a real one", async () => {
    const annotations = { "hive.openshift.io/fake-cluster": "true" };
    const infraID = "fake-cluster-11111111-2222-4333-8444-555555555555";
    const clusterMetadata = { infraID, clusterID: infraID, adminKubeconfigSecretRef: { name: "admin" } };
    const fake = { deployment: { clusterMetadata }, spec: { infraID, metadataJSONSecretRef: { name: "absent" } } };
    await world.start("--watch-hive");
    await request("planned", { ...fake, annotations: { ...annotations, "teardown.dev/dryRun": "true" } });
    await request("fake", { ...fake, annotations });
    expect((await completed("fake")).status.conditions).toMatchObject([{ message: expect.stringContaining("fake") }]);
    await world.event("Planned", "fake");
    expect((await world.kube.get(REQUESTS, "planned", "-n", world.ns)).status?.completed).toBeFalsy();
    expect(await world.aws.calls()).toEqual([]);

    await request("adopted", { annotations });
    await completed("adopted");
    await world.seedVpc();
    await request("real", { annotations });
    await completed("real");
    await world.expectOnlyNeighbour();
  });

  test("the metadata outranks the names, in a Job too, but not the IDs", async () => {
    const { kube, ns } = world;
    await kube.apply(secret(ns, "metadata", { "metadata.json": await world.seed() }));
    await kube.apply(secret(ns, "mixed", { "metadata.json": world.neighbourMetadata() }));
    await world.start("--watch-hive", "--job-image", "registry.example/teardown:test");
    await request("mixed", { spec: { metadataJSONSecretRef: { name: "mixed" } } });
    await failsWith("hive.openshift.io/legacy-deprovision=true", "mixed");
    await request("demo", {
      annotations: { "teardown.dev/runner": "Job" },
      spec: { clusterName: "mydemo", baseDomain: "example.com", metadataJSONSecretRef: { name: "metadata" } },
    });
    await runPod(world, await pendingPod(world));
    await completed();
    await world.expectOnlyNeighbour();

    await world.seedVpc();
    await kube.kubectl("annotate", REQUESTS, "mixed", "-n", ns, "hive.openshift.io/legacy-deprovision=true");
    await completed("mixed");
    await world.expectOnlyNeighbour();
  });

  test("the manual's switch-over and way back change only the flag", async () => {
    const { kube } = world;
    const deployment = ["deployment/teardown", "-n", OPERATOR_NAMESPACE];
    const podSpec = async () => (await kube.get(...deployment)).spec.template.spec;
    const patch = [
      {
        op: "add",
        path: "/spec/template/spec/containers/0/args/-",
        value: "--ambient-credentials-namespaces=ci-[ab]*,it's",
      },
    ];
    await kube.kubectl("set", "image", ...deployment, "operator=registry.example/mine:1");
    await kube.kubectl("patch", ...deployment, "--type=json", "-p", JSON.stringify(patch));
    await kube.apply({
      apiVersion,
      kind: "HiveConfig",
      metadata: { name: "hive" },
      spec: { disabledControllers: ["metrics"] },
    });
    const before = await podSpec();
    const [container] = before.containers;
    const states = [];
    const env = { ...SEALED_ENV, KUBECONFIG: kube.kubeconfig, KUBECACHEDIR: `${kube.dir}/cache` };
    for (const { text } of codeBlocks("sh", ["docs/hive.md"])) {
      // With no kubelet, no rollout ends.
      await promisify(execFile)("sh", ["-ec", text.replace(/.*rollout status.*/, "")], { cwd: ROOT, env });
      const now = await podSpec();
      const added = now.containers[0].args.slice(container.args.length);
      expect(now).toEqual({ ...before, containers: [{ ...container, args: [...container.args, ...added] }] });
      states.push([...added, ...(await kube.get("hiveconfig", "hive")).spec.disabledControllers].join(" "));
    }
    expect(states.filter((state, index) => state !== states[index - 1])).toEqual([
      "--hive-dry-run metrics",
      "--hive-dry-run metrics clusterDeprovision",
      "--watch-hive metrics clusterDeprovision",
      "metrics clusterDeprovision",
      "metrics",
    ]);

    const flagFirst = { name: "operator", command: ["teardown", "operator"], args: ["--watch-hive", "--runner=Job"] };
    const changed = { spec: { template: { spec: { containers: [flagFirst] } } } };
    await kube.kubectl("patch", ...deployment, "-p", JSON.stringify(changed));
    await promisify(execFile)("scripts/hive-mode.sh", ["off"], { cwd: ROOT, env });
    expect((await podSpec()).containers[0].args).toEqual(["--runner=Job"]);
  });

  test("one completes as Hive expects, after a wrong key too", async () => {
    const metadata = JSON.parse(await world.seed());
    metadata.aws.clusterDomain = "example.com";
    await world.kube.apply(secret(world.ns, "metadata", { "metadata.json": JSON.stringify(metadata) }));
    await world.setKeys(WRONG_KEYS);
    const operator = await world.start("--watch-hive");
    await request("demo", { spec: { metadataJSONSecretRef: { name: "metadata" } } });
    await status(holds("AuthenticationFailure"));
    await world.setKeys(KEYS);
    const object = await completed();
    await world.expectOnlyNeighbour();
    expect(condition(object, "AuthenticationFailure")).toMatchObject({
      status: "False",
      reason: "AuthenticationSucceeded",
    });
    expect(condition(object, "DeprovisionFailed")).toMatchObject({ status: "False", reason: "DeprovisionCompleted" });
    expect(JSON.parse(object.metadata.annotations["teardown.dev/target"])).toMatchObject({
      infraID: INFRA_ID,
      account: ACCOUNT,
    });
    await world.kube.kubectl("delete", REQUESTS, "demo", "-n", world.ns);
    await pause(1000);
    expect(await operator.metric("teardown_abandoned_runs_total")).toBe(0);
  });

  test("one that fails any check is left alone, and is served once it passes", async () => {
    const { kube, aws } = world;
    await world.seedVpc();
    const cases = {
      "no-owner": [{ owner: null }, "no ClusterDeployment controls it"],
      "no-controller": [{ owner: { controller: false } }, "no ClusterDeployment controls it"],
      alive: [{ alive: true }, "is not being deleted"],
      demo: [{ annotations: { "hive.openshift.io/protected-delete": "T" } }, "protected"],
      preserved: [{ deployment: { preserveOnDelete: true } }, "preserveOnDelete"],
      mixed: [{ spec: { infraID: NEIGHBOUR } }, "its infraID"],
    };
    await Promise.all(Object.entries(cases).map(([name, [options]]) => request(name, options)));
    const operator = await world.start("--watch-hive", "--log-level", "debug");
    for (const [name, [, why]] of Object.entries(cases)) {
      await operator.logged(`${world.ns}/${name}"`);
      const lines = operator.log().split("\n");
      expect(lines.find((line) => line.includes(`${world.ns}/${name}"`))).toContain(why);
    }
    await pause(2000);
    expect(kube.writes()).toEqual([]);
    expect(await aws.calls()).toEqual([]);
    await annotate({ "hive.openshift.io/protected-delete": "false" });
    await completed();
    await world.expectOnlyNeighbour();
  });

  test("one for a platform that is not served gets an event, and is counted until it is completed or gone", async () => {
    const platform = { ibmcloud: { baseDomain: "example.com", region: "us-south", credentialsSecretRef: {} } };
    for (const name of ["demo", "other"]) await request(name, { spec: { platform } });
    const operator = await world.start("--watch-hive", "--log-level", "debug");
    const counts = (count) =>
      until(`a count of ${count}`, async () => {
        return (await operator.metric("teardown_hive_requests_unserved", 'platform="ibmcloud"')) === count;
      });
    expect(await world.event("PlatformNotServed", "not ibmcloud")).toMatchObject({
      type: "Warning",
      involvedObject: { apiVersion, kind: "ClusterDeprovision" },
    });
    await counts(2);
    expect((await world.kube.get(REQUESTS, "demo", "-n", world.ns)).status).toBeUndefined();
    const done = ["--subresource=status", "--type=merge", "-p", '{"status":{"completed":true}}'];
    await world.kube.kubectl("patch", REQUESTS, "demo", "-n", world.ns, ...done);
    await counts(1);
    await world.kube.kubectl("delete", REQUESTS, "other", "-n", world.ns);
    await counts(0);
    expect(await world.aws.calls()).toEqual([]);
  });

  test("deprovisionsDisabled stops a run under way, and its end resumes it", async () => {
    await world.seedVpc();
    await world.stall();
    const operator = await world.start("--watch-hive", "--log-level", "debug");
    await request();
    await world.stalled();
    await disable(true);
    try {
      await operator.logged("deprovisionsDisabled");
      await world.expectNoMoreWrites();
    } finally {
      await disable(false);
    }
    await completed();
    await world.expectOnlyNeighbour();
  });

  test("finding nothing of an installed cluster completes only in an expected account", async () => {
    await world.start("--watch-hive");
    await request();
    await request("never-installed", { deployment: { installed: false } });
    const refused = await status(holds("DeprovisionFailed"));
    expect(refused.status.completed).toBe(false);
    expect(condition(refused, "DeprovisionFailed").message).toContain(`teardown.dev/expectAccount to ${ACCOUNT}`);
    await completed("never-installed");
    await annotate({ "teardown.dev/expectAccount": ACCOUNT });
    await completed();
    await world.expectOnlyNeighbour();
  });

  test("options come from the ClusterDeployment, and the pinned account outlives the operator", async () => {
    const vpc = await world.seedVpc();
    const first = await world.start("--watch-hive");
    await request("demo", { annotations: { "teardown.dev/dryrn": "true" } });
    expect(condition(await status(holds("DeprovisionFailed")), "DeprovisionFailed").message).toContain(
      "teardown.dev/dryrn",
    );
    await annotate({ "teardown.dev/dryrn": null, "teardown.dev/dryRun": "true" });
    await world.event("Planned", "1 ec2:vpc");
    await first.stop();

    await world.setKeys(OTHER_ACCOUNT_KEYS);
    await annotate({ "teardown.dev/dryRun": null });
    await world.start("--watch-hive");
    await world.event("Refused", `Expected account ${ACCOUNT}`);
    expect(await world.aws.writes()).toEqual([]);
    await world.aws.api("ec2").delete_vpc({ VpcId: vpc });
    await world.setKeys(KEYS);
    await completed();
  });

  test("--hive-dry-run writes only events with the plan, and with neither flag Hive is not even read", async () => {
    const { kube, aws } = world;
    await world.seedVpc();
    await request("demo", { annotations: { "teardown.dev/dryRun": "false", "teardown.dev/runner": "Job" } });
    const plain = await world.start();
    await pause(2000);
    await plain.stop();
    expect(kube.audit().filter(({ uri }) => uri.includes("hive.openshift.io"))).toEqual([]);
    await world.start("--watch-hive", "--hive-dry-run");
    await world.event("Planned", "1 ec2:vpc");
    expect([...new Set(kube.writes().map(({ resource }) => resource))]).toEqual(["events"]);
    expect(await aws.writes()).toEqual([]);
  });

  test("a Job serves one too, and protection that came while no operator ran stops that Job", async () => {
    const { kube, ns } = world;
    await world.seedVpc();
    const flags = ["--watch-hive", "--runner", "Job", "--job-image", "registry.example/teardown:test"];
    const first = await world.start(...flags);
    await request();
    await pendingPod(world);
    await first.stop();
    await annotate({ "hive.openshift.io/protected-delete": "true" });
    await world.start(...flags);
    await until("the Job to go", async () => !(await kube.get("jobs,pods", "-n", ns))?.items.length, 120_000);
    await annotate({ "hive.openshift.io/protected-delete": null });
    await runPod(world, await pendingPod(world));
    await completed();
    await world.expectOnlyNeighbour();
  });

  test("one whose ClusterDeployment is forced away is cancelled and reported", async () => {
    const vpc = await world.seedVpc();
    await world.stall();
    await world.start("--watch-hive");
    await request();
    await world.stalled();
    await world.patch("clusterdeployment", "demo", { metadata: { finalizers: null } });
    await world.event("Abandoned", vpc, OPERATOR_NAMESPACE);
    await world.expectNoMoreWrites();
  });
});
