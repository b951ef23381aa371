/** What the node of the Pod suite cannot bring about. The tests write the Pod's status as the kubelet does. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { obstacleTo, obstacleToRemoval } from "../../../src/controllers/deprovision/jobs/obstacles.js";
import { teardown, until } from "../../support/command.js";
import { condition, deprovision, secret, startOperator, untilStatus } from "../../support/operator.js";
import { pendingPod, runPod, setPodStatus } from "./pod.js";
import { configMap, holds, pause, reasonIs, SPEC, useWorld } from "./world.js";

const JOB_FLAGS = ["--runner", "Job", "--job-image", "registry.example/teardown:test"];
const world = useWorld();
const apply = (name = "demo") => world.kube.apply(deprovision(world.ns, name, SPEC));
const status = (test, name = "demo") => untilStatus(world.kube, world.ns, name, test);
const inTenant = (...args) => world.kube.kubectl("-n", world.ns, ...args);
const degraded = async (text, name) => {
  const says = (_, one) => holds("Degraded")(_, one) && condition(one, "Degraded").message.includes(text);
  return condition(await status(says, name), "Degraded");
};

async function podOf(name) {
  await apply(name);
  await status(reasonIs("JobRunning"), name);
  const isIts = ({ metadata }) => metadata.name.startsWith(`${name}-teardown-`);
  return until("its Pod", async () => (await world.kube.get("pods", "-n", world.ns))?.items.find(isIts));
}

async function expectToClear() {
  await setPodStatus(world, await pendingPod(world), "Running", { running: {} });
  await status((_, one) => reasonIs("JobRunning")(_, one) && !holds("Degraded")(_, one));
}

/** Refuses the creation of these in the test's namespace, and resolves to the function that ends that. */
async function forbid(resource, ...creation) {
  const apiVersion = "admissionregistration.k8s.io/v1";
  const metadata = { name: world.ns };
  const resourceRules = [{ apiGroups: ["*"], apiVersions: ["v1"], operations: ["CREATE"], resources: [resource] }];
  const validations = [{ expression: `request.namespace != '${world.ns}'`, message: `no ${resource} here` }];
  await world.kube.apply(
    {
      apiVersion,
      kind: "ValidatingAdmissionPolicy",
      metadata,
      spec: { matchConstraints: { resourceRules }, validations },
    },
    {
      apiVersion,
      kind: "ValidatingAdmissionPolicyBinding",
      metadata,
      spec: { policyName: world.ns, validationActions: ["Deny"] },
    },
  );
  await until("the policy", () =>
    inTenant("create", ...creation, "--dry-run=server").then(
      () => false,
      () => true,
    ),
  );
  return () => inTenant("delete", "validatingadmissionpolicybinding", world.ns);
}

test("each way in which a Pod dies is named, with no pointer to its log", async () => {
  const lost = { terminated: { exitCode: 137, reason: "ContainerStatusUnknown", message: "It could not be located" } };
  const heap =
    "<--- Last few GCs --->\nFATAL ERROR: Reached heap limit - JavaScript heap out of memory\n 1: 0xe40d24\n";
  const deaths = {
    oom: [
      /OOMKilled, exit code 137, after: Deleted a volume\. .* InProcess/,
      { terminated: { exitCode: 137, reason: "OOMKilled", message: 'ed"}\n{"msg":"Deleted a volume"}\n' } },
    ],
    heap: [
      /exit code 134, after: FATAL ERROR: Reached heap limit.* InProcess/,
      { terminated: { exitCode: 134, message: heap } },
    ],
    runtime: [
      /StartError, exit code 128, after: exec format error/,
      { terminated: { exitCode: 128, reason: "StartError", message: "exec format error" } },
    ],
    evicted: [
      /\(Evicted\): The node was low on resource: memory\. The next/,
      lost,
      { reason: "Evicted", message: "The node was low on resource: memory. " },
    ],
    rejected: [
      /\(OutOfcpu\): Pod was rejected/,
      undefined,
      { reason: "OutOfcpu", message: "Pod was rejected: Node didn't have enough resource: cpu" },
    ],
  };
  await world.seedVpc();
  await world.start(...JOB_FLAGS);
  await Promise.all(
    Object.entries(deaths).map(async ([name, [pattern, state, more]]) => {
      await setPodStatus(world, await podOf(name), "Failed", state, more);
      const { message } = await world.event(more ? "Cancelled" : "Error", `Job ${name}-teardown-`);
      expect(message).toMatch(pattern);
      expect(message).not.toMatch(/\blog\b/);
    }),
  );
});

test("a result counts although a sidecar keeps the Pod running, and a success although the Pod is gone", async () => {
  await world.seedVpc();
  const first = await world.start(...JOB_FLAGS);
  const terminated = { exitCode: 0, message: JSON.stringify({ outcome: "Completed", message: "1 resource deleted." }) };
  await setPodStatus(world, await podOf("meshed"), "Running", { terminated }, { sidecar: { running: {} } });
  await status(holds("Completed"), "meshed");
  const message = JSON.stringify({
    outcome: "Incomplete",
    message: "sts: self-signed certificate in certificate chain.",
  });
  await setPodStatus(
    world,
    await podOf("tls"),
    "Running",
    { terminated: { exitCode: 3, message } },
    { sidecar: { running: {} } },
  );
  await world.event("Incomplete", "--job-ca-bundle");

  const pod = await podOf("demo");
  await first.stop();
  await runPod(world, pod);
  await inTenant("wait", "--for=condition=Complete", "job", pod.metadata.ownerReferences[0].name);
  await inTenant("delete", "pod", pod.metadata.name);
  await world.start(...JOB_FLAGS);
  expect((await status(holds("Completed"))).status.progress).toEqual({ total: 3, deleted: 3, remaining: 0 });
});

test("an image that cannot be pulled is written once, however the kubelet words it, and named at the deadline", async () => {
  await world.seedVpc();
  await world.start(...JOB_FLAGS);
  const pod = await podOf("demo");
  const failure = (port) => ({
    reason: "ErrImagePull",
    message: `read udp 10.1.0.4:${port}->10.0.0.10:53: i/o timeout`,
  });
  await setPodStatus(world, pod, "Pending", { waiting: failure(40_001) });
  expect(await degraded("cannot get its image: read udp")).toMatchObject({ reason: "JobBlocked" });
  await world.event("JobBlocked");
  world.kube.forgetAudit();
  for (const waiting of [{ reason: "ImagePullBackOff", message: "Back-off pulling image" }, failure(52_117)]) {
    await setPodStatus(world, pod, "Pending", { waiting });
    await pause(1000);
  }
  expect(world.kube.writes()).toEqual([]);
  world.kube.forgetAudit();
  await pause(4000);
  expect(world.kube.audit().filter(({ namespace }) => namespace === world.ns)).toEqual([]);
  await inTenant("patch", "job", pod.metadata.ownerReferences[0].name, "-p", '{"spec":{"activeDeadlineSeconds":1}}');
  expect((await world.event("Incomplete")).message).toMatch(/deadline before its Pod had started.*image: read udp/);
  await expectToClear();
});

test("a Pod that gets nowhere is reported in the end, even if Kubernetes gives no cause", async () => {
  const [now, longAgo] = [0, 600_000].map((ms) => new Date(Date.now() - ms).toISOString());
  const obstacle = (creationTimestamp, pod, events = []) => {
    const live = pod && { spec: {}, ...pod, metadata: { name: "p", creationTimestamp, ...pod.metadata } };
    return obstacleTo({ job: { metadata: { name: "j", creationTimestamp } }, pod: live }, live, async () => events);
  };
  const placed = { spec: { nodeName: "n1" } };
  const event = (reason, message, lastTimestamp) => ({ reason, message, lastTimestamp, metadata: {} });
  const pulling = [event("Pulling", "Pulling image", now), event("FailedMount", "MountVolume.SetUp failed", longAgo)];
  expect(await obstacle(now)).toBeUndefined();
  expect(await obstacle(now, placed, pulling)).toBeUndefined();
  expect(await obstacle(now, placed, [event("FailedCreatePodSandBox", "no IP addresses", now)])).toContain("no IP");
  expect(await obstacle(longAgo)).toContain("has no Pod");
  expect(await obstacle(longAgo, {})).toContain("no Node");
  expect(await obstacle(longAgo, placed, pulling)).toContain("slow to start on the Node n1: Pulling image");
  expect(await obstacle(longAgo, { ...placed, metadata: { deletionTimestamp: longAgo } })).toContain("not confirmed");
  const held = { metadata: { name: "j" } };
  expect(obstacleToRemoval(held, [], 30_000)).toBeUndefined();
  expect(obstacleToRemoval(held, [], 61_000)).toMatch(/^The Job j .* does not go.* finalizers/);
});

test("an obstacle is the same one while only the counts of Nodes, or a quota's use, change", async () => {
  const job = { metadata: { name: "j", creationTimestamp: new Date().toISOString() } };
  const unscheduled = (message, obstacle) => {
    const pod = { ...job, spec: {}, status: { conditions: [{ type: "PodScheduled", status: "False", message }] } };
    return obstacleTo({ job, pod, obstacle }, pod, async () => []);
  };
  const full = await unscheduled("0/9 nodes are available: 3 Too many pods, 6 Insufficient cpu.");
  expect(await unscheduled("0/12 nodes are available: 2 Too many pods, 10 Insufficient cpu.", full)).toBe(full);
  expect(await unscheduled("0/9 nodes are available: 9 Insufficient memory.", full)).toContain("memory");
  const refused = (used, obstacle) => {
    const message = `exceeded quota: q, requested: cpu=100m, used: cpu=${used}, limited: cpu=2`;
    return obstacleTo({ job, obstacle }, undefined, async () => [{ ...job, reason: "FailedCreate", message }]);
  };
  expect(await refused("1950m", await refused("2"))).toContain("used: cpu=2,");
});

test("neither a Pod that only has the Job's labels, nor an exit 0 with no deletion, passes for success", async () => {
  await world.seedVpc();
  await world.start(...JOB_FLAGS);
  const exit = (outcome) => ({
    terminated: { exitCode: 0, message: outcome && JSON.stringify({ outcome, message: "." }) },
  });
  const [pod, silent, planned] = await Promise.all(["demo", "silent", "planned"].map(podOf));
  const labels = { "controller-uid": pod.metadata.labels["controller-uid"] };
  const copy = {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "copy", namespace: world.ns, labels },
    spec: pod.spec,
  };
  await world.kube.apply(copy);
  await setPodStatus(world, copy, "Running", exit("Completed"), { sidecar: { running: {} } });
  await setPodStatus(world, pod, "Failed", { terminated: { exitCode: 137, reason: "OOMKilled" } });
  await setPodStatus(world, silent, "Succeeded", exit());
  await setPodStatus(world, planned, "Succeeded", exit("Planned"));
  await world.event("Error", "OOMKilled");
  for (const { metadata } of [silent, planned])
    await world.event("Error", `${metadata.ownerReferences[0].name} exited 0, but did not report a deletion`);
  expect(JSON.stringify(world.kube.writes())).not.toContain('"completed":true');
});

test("nothing starts while an earlier Pod is on a dead Node or has outlived its Job, and the status says so", async () => {
  const { kube, ns } = world;
  await world.seedVpc();
  const first = await world.start(...JOB_FLAGS);
  const [stranded, orphan] = await Promise.all(["stranded", "orphan"].map(podOf));
  const target = { kind: "Node", name: "dead" };
  const binding = { apiVersion: "v1", kind: "Binding", metadata: { name: stranded.metadata.name }, target };
  await kube.apply({ apiVersion: "v1", kind: "Node", metadata: { name: "dead" } });
  writeFileSync(join(kube.dir, "binding.json"), JSON.stringify(binding));
  await inTenant("create", "-f", join(kube.dir, "binding.json"));
  await first.stop();
  await inTenant("delete", "job", orphan.metadata.ownerReferences[0].name, "--cascade=orphan");
  await world.patch("tcd", "stranded", { spec: { timeout: "20m" } });
  kube.forgetAudit();
  await world.start(...JOB_FLAGS);
  expect(await degraded("the Node dead has not confirmed", "stranded")).toMatchObject({ reason: "JobBlocked" });
  await degraded(`${orphan.metadata.name} of an earlier attempt has outlived its Job`, "orphan");
  await world.patch("tcd", "orphan", { spec: { suspend: true } });
  await degraded("has outlived its Job", "orphan");
  expect(kube.writes().filter(({ verb, resource }) => verb === "create" && resource === "jobs")).toEqual([]);

  await kube.kubectl("delete", "pods", "--all", "--force", "-n", ns);
  expect(condition(await status(reasonIs("Suspended"), "orphan"), "Degraded").status).toBe("False");
  expect(condition(await status(reasonIs("JobRunning"), "stranded"), "Degraded").status).toBe("False");
  await kube.kubectl("delete", "node", "dead");
});

test("creating a Secret that a flag names ends the wait for the next attempt", async () => {
  await world.seedVpc();
  const flags = [...JOB_FLAGS, "--job-proxy-secret=proxy"];
  const first = await world.start(...flags);
  await apply();
  await degraded("Secret proxy");
  await first.stop();
  // The next leader waits for minutes after a failure as old as this.
  const { conditions } = (await status(() => true)).status;
  const old = conditions.map((one) => ({ ...one, lastTransitionTime: "2020-01-01T00:00:00Z" }));
  const patch = JSON.stringify({ status: { conditions: old } });
  await inTenant("patch", "tcd", "demo", "--subresource=status", "--type=merge", "-p", patch);
  const second = await world.start(...flags);
  await until("a failed attempt", () => second.metric("teardown_runs_total"));
  await world.kube.apply(secret(world.ns, "proxy", { HTTPS_PROXY: "http://127.0.0.1:1" }));
  await until("a Job", () => world.kube.get("jobs", "-n", world.ns), 100_000);
  await expectToClear();
});

test("under the first release's roles a Job still runs, the operator stays ready, and it warns once", async () => {
  const { kube } = world;
  const { rules } = await kube.get("clusterrole", "teardown-deprovision");
  const setRules = (rules) =>
    kube.kubectl("patch", "clusterrole", "teardown-deprovision", "-p", JSON.stringify({ rules }));
  const added = { pods: "watch", events: "list" };
  const released = rules.map((rule) => ({
    ...rule,
    verbs: rule.verbs.filter((verb) => verb !== added[rule.resources[0]]),
  }));
  await world.seedVpc();
  await setRules(released.filter(({ verbs }) => verbs.length > 0));
  try {
    const operator = await world.start(...JOB_FLAGS);
    await runPod(world, await podOf("demo"));
    expect((await status(holds("Completed"))).status.progress).toEqual({ total: 3, deleted: 3, remaining: 0 });
    await until("a second try", () => kube.refusals().filter(({ verb }) => verb === "watch").length > 1);
    expect((await operator.fetch("/readyz")).status).toBe(200);
    expect((await operator.stop()).stderr.match(/Cannot watch.*/g)).toEqual([
      expect.stringContaining("Apply the roles"),
    ]);
  } finally {
    await setRules(rules);
    kube.forgetAudit();
  }
});

test("a Job that is itself refused, and each fault in what the flags refer to, is reported by name", async () => {
  const { kube, ns } = world;
  await world.seedVpc();
  const first = await world.start(
    ...JOB_FLAGS,
    "--job-pull-secret=aws",
    "--job-ca-bundle=trust:ca.pem",
    "--job-proxy-secret=aws",
  );
  await kube.apply(
    configMap(ns, "trust", { "ca.pem": "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n" }),
  );
  await apply();
  expect(await degraded("--job-pull-secret")).toMatchObject({
    reason: "InvalidInput",
    message: expect.stringMatching(
      /Secret aws, .* type Opaque.* ConfigMap trust, .* damaged .* neither the key HTTPS_PROXY/,
    ),
  });
  await first.stop();
  const allow = await forbid("jobs", "job", "probe", "--image=none");
  await world.start(...JOB_FLAGS);
  expect(await degraded("no jobs here")).toMatchObject({
    reason: "Refused",
    message: expect.stringMatching(/^The Job demo-teardown-\w+ cannot be created/),
  });
  expect(await world.aws.writes()).toEqual([]);
  await allow();
  await expectToClear();
});

test("the operator's proxy password stays out of a Job, and the status says so unless a Secret replaces it", async () => {
  const { kube, ns } = world;
  await world.seedVpc();
  const env = { ...world.aws.env, https_proxy: "http://me:hunter2@127.0.0.1:1", NO_PROXY: "example.com" };
  const under = async (flags, name) => {
    const operator = await startOperator(world.kubeconfig, { flags: [...JOB_FLAGS, ...flags], env });
    const pod = await podOf(name).finally(() => operator.stop());
    return { spec: pod.spec, warnings: (await status(() => true, name)).status.warnings };
  };
  const bare = await under([], "bare");
  expect(bare.warnings).toEqual([expect.stringMatching(/without the operator's https_proxy.*--job-proxy-secret/)]);
  await world.event("SettingWithheld", "https_proxy");

  await kube.apply(secret(ns, "proxy", { HTTPS_PROXY: "http://you:secret@127.0.0.1:1", NODE_OPTIONS: "--inspect" }));
  const { spec, warnings = [] } = await under(
    ["--job-proxy-secret=proxy", "--job-toleration=*,a.example/b:noexecute"],
    "given",
  );
  expect(warnings).toEqual([]);
  expect(spec.containers[0].env.filter(({ name }) => !name.startsWith("AWS_"))).toEqual([
    { name: "NO_PROXY", value: "example.com" },
    { name: "HTTPS_PROXY", valueFrom: { secretKeyRef: { name: "proxy", key: "HTTPS_PROXY" } } },
  ]);
  expect(spec.tolerations.slice(0, 2)).toEqual([
    { operator: "Exists" },
    { key: "a.example/b", operator: "Exists", effect: "NoExecute" },
  ]);
  expect(await inTenant("get", "tcd,jobs,events", "-o", "json")).not.toContain("hunter2");
});

test.each([
  ["--job-pull-secret=teardown-system/pull", "a name alone"],
  ["--job-toleration=dedicated:Never", "NoSchedule"],
  ["--job-toleration=a=b=c", "KEY[=VALUE][:EFFECT]"],
  ["--job-node-selector=pool", "KEY=VALUE"],
  ["--job-node-selector=pool=a,pool=b", "two values"],
  ["--job-ca-bundle=trust:../key", "CONFIGMAP:KEY"],
  ["--job-proxy-secret=Proxy", "lower case"],
])("%s is refused at the start", async (flag, advice) => {
  expect(await teardown(["operator", flag])).toMatchObject({ code: 2, stderr: expect.stringContaining(advice) });
});

describe("for Hive", () => {
  test("a missing ServiceAccount shows in DeprovisionFailed and as an event, and clears", async () => {
    const { kube, ns: namespace } = world;
    const apiVersion = "hive.openshift.io/v1";
    const failure = async (status) => {
      const is = (_, one) => condition(one, "DeprovisionFailed")?.status === status;
      const type = "clusterdeprovisions.hive.openshift.io";
      return condition(await untilStatus(kube, namespace, "demo", is, type), "DeprovisionFailed");
    };
    await Promise.all([world.seedVpc(), kube.installUpstream("hive.openshift.io")]);
    const allow = await forbid("serviceaccounts", "serviceaccount", "probe");
    await inTenant("delete", "serviceaccount", "default");
    const metadata = { namespace, name: "demo" };
    const { infraID: _, ...spec } = SPEC;
    await kube.apply({
      apiVersion,
      kind: "ClusterDeployment",
      metadata: { ...metadata, finalizers: ["hive.openshift.io/deprovision"] },
      spec,
    });
    const { uid } = (await kube.get("clusterdeployment", "demo", "-n", namespace)).metadata;
    await inTenant("delete", "clusterdeployment", "demo", "--wait=false");
    const ownerReferences = [{ apiVersion, kind: "ClusterDeployment", name: "demo", uid, controller: true }];
    await kube.apply({
      apiVersion,
      kind: "ClusterDeprovision",
      metadata: { ...metadata, ownerReferences },
      spec: SPEC,
    });
    await world.start(...JOB_FLAGS, "--watch-hive");

    expect((await failure("True")).message).toMatch(/cannot create its Pod: .*serviceaccount "default" not found/);
    await world.event("JobBlocked", "serviceaccount");
    await allow();
    await pendingPod(world);
    await failure("False");
  });
});
