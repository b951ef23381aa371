import { hostname } from "node:os";
import { expect, test } from "@jest/globals";
import { until } from "../../support/command.js";
import { OPERATOR_NAMESPACE } from "../../support/kube.js";
import { condition, deprovision, secret, untilStatus } from "../../support/operator.js";
import { pendingPod, runPod, setPodStatus } from "./pod.js";
import { AWS, configMap, holds, INFRA_ID, KEYS, pause, reasonIs, SECRET_KEY, SPEC, useWorld } from "./world.js";

const IMAGE = "registry.example/teardown:test";
const world = useWorld();
const start = (...flags) => world.start("--job-image", IMAGE, ...flags);
const apply = (spec, name = "demo") => world.kube.apply(deprovision(world.ns, name, { runner: "Job", ...spec }));
const status = (test, name = "demo") => untilStatus(world.kube, world.ns, name, test);
const message = (object) => condition(object, "Ready").message;
const jobs = async () => (await world.kube.get("jobs", "-n", world.ns))?.items ?? [];
const created = () => world.kube.writes().filter(({ verb, resource }) => verb === "create" && resource === "jobs");
const noPods = () =>
  until("no Job or Pod", async () => !(await world.kube.get("jobs,pods", "-n", world.ns))?.items.length, 120_000);

test("there is exactly one Job across an operator restart, and its command destroys the cluster", async () => {
  const { kube, aws, ns } = world;
  await kube.kubectl("label", "namespace", ns, "pod-security.kubernetes.io/enforce=restricted");
  const metadata = JSON.stringify({ ...JSON.parse(await world.seed()), password: SECRET_KEY });
  await kube.apply(secret(ns, "metadata", { "file.json": metadata }));
  const first = await start();
  await apply({ metadataJSONSecretRef: { name: "metadata", key: "file.json" }, platform: AWS, timeout: "30m" });
  const pod = await pendingPod(world);
  expect((await status(reasonIs("JobRunning"))).status.phase).toBe("Running");
  expect((await jobs())[0].spec.activeDeadlineSeconds).toBe(2400);
  expect(pod.spec).toMatchObject({
    automountServiceAccountToken: false,
    containers: [{ image: IMAGE, resources: { requests: { memory: "192Mi" }, limits: { memory: "512Mi" } } }],
  });

  await first.stop();
  // The first release's Jobs have no more than this in their annotation.
  const [job] = await jobs();
  const ticket = JSON.parse(job.metadata.annotations["teardown.dev/attempt"]);
  const released = JSON.stringify(ticket, ["apiVersion", "name", "revision", "inputs"]);
  await kube.kubectl("annotate", "job", job.metadata.name, "-n", ns, "--overwrite", `teardown.dev/attempt=${released}`);
  await aws.forgetCalls();
  const second = await start();
  await pause(2000);
  expect(await aws.calls()).toEqual([]);
  expect((await runPod(world, pod)).code).toBe(0);
  await world.expectOnlyNeighbour();
  const { progress, plan } = (await status(holds("Completed"))).status;
  expect(progress.deleted).toBe(plan.reduce((sum, { count }) => sum + count, 0));
  expect(progress.remaining).toBe(0);
  expect(await second.metric("teardown_resources_deleted_total")).toBe(progress.deleted);
  expect(created()).toHaveLength(1);
});

test("a Job's blockers reach the status, and the retry is a new Job in its place", async () => {
  const ec2 = world.aws.api("ec2");
  const VpcId = await world.seedVpc();
  const { SubnetId } = (await ec2.create_subnet({ VpcId, CidrBlock: "10.9.1.0/24" })).Subnet;
  const [{ InstanceId }] = (await ec2.run_instances({ ImageId: "ami-12345678", MinCount: 1, MaxCount: 1, SubnetId }))
    .Instances;
  await start("--runner", "Job");
  await apply({ ...SPEC, runner: undefined });
  expect((await runPod(world, await pendingPod(world))).code).toBe(3);
  await ec2.terminate_instances({ InstanceIds: [InstanceId] });
  expect((await world.event("Incomplete")).message).toContain(InstanceId);
  const written = world.kube
    .writes()
    .flatMap(({ subresource, body }) => (subresource === "status" ? body.at(-1).value : []));
  expect(written.find(({ phase }) => phase === "Blocked").blockers).toContainEqual(
    expect.objectContaining({ id: SubnetId, blockedBy: [expect.objectContaining({ id: InstanceId })] }),
  );
  const pod = await pendingPod(world);
  expect(await jobs()).toHaveLength(1);
  await runPod(world, pod);
  await status(holds("Completed"));
  await world.expectOnlyNeighbour();
});

test("a Job holds what is mounted to the pinned target and to the rules for Secrets", async () => {
  const { kube, aws, ns } = world;
  await world.seedVpc();
  const setMetadata = (text) => kube.apply(configMap(ns, "metadata", { "metadata.json": text }));
  const metadata = JSON.stringify({ infraID: INFRA_ID, aws: { region: "us-east-1" } });
  await setMetadata(metadata);
  await start("--ambient-credentials-namespaces", "*");
  await apply({ metadataConfigMapRef: { name: "metadata" }, platform: AWS });
  const pod = await pendingPod(world);
  await aws.forgetCalls();
  let tries = 0;
  const refusal = async () => {
    // The Pod of the real Job stays pending; a copy of it takes the status.
    const copy = { ...pod, metadata: { name: `copy-${++tries}`, namespace: ns }, status: undefined };
    await kube.apply(copy);
    const { code, stdout } = await runPod(world, await kube.get("pod", copy.metadata.name, "-n", ns));
    expect(code).toBe(5);
    return JSON.parse(stdout).message;
  };
  await setMetadata(world.neighbourMetadata());
  expect(await refusal()).toContain("pinned");
  await setMetadata(metadata);
  await world.setKeys({ ...KEYS, aws_config: "[default]\ncredential_process = /bin/true\n" });
  expect(await refusal()).toContain("credential_process");
  await world.setKeys({
    aws_config: "[default]\nrole_arn = arn:aws:iam::123456789012:role/r\ncredential_source = Environment\n",
  });
  expect(await refusal()).toContain("own identity");
  expect(await aws.calls()).toEqual([]);
});

test("a Pod that cannot start or that dies is explained, and never passes for success", async () => {
  await world.seedVpc();
  const first = await start();
  await apply(SPEC);
  const pod = await pendingPod(world);
  await setPodStatus(world, pod, "Pending", {
    waiting: { reason: "ImagePullBackOff", message: "Back-off pulling image" },
  });
  await first.stop();
  await start();
  await status((_, object) => message(object).includes("Back-off pulling image"));
  const claim = JSON.stringify({ outcome: "Completed", message: "Done." });
  await setPodStatus(world, pod, "Failed", { terminated: { exitCode: 137, reason: "OOMKilled", message: claim } });
  await world.event("Error", "OOMKilled, exit code 137");
  expect((await status(holds("Degraded"))).status.completed).toBe(false);
});

test("suspending or deleting the resource stops its Job", async () => {
  const vpc = await world.seedVpc();
  await start();
  await apply(SPEC);
  await pendingPod(world);
  const [{ apiVersion, kind, metadata, spec }] = await jobs();
  await world.patch("tcd", "demo", { spec: { suspend: true } });
  await status(reasonIs("Suspended"));
  expect(await jobs()).toEqual([]);
  // As if its creation had been on its way when the spec changed.
  const { name, namespace, labels, annotations } = metadata;
  const template = { spec: spec.template.spec };
  await world.kube.apply({ apiVersion, kind, metadata: { name, namespace, labels, annotations }, spec: { template } });
  await noPods();
  await world.patch("tcd", "demo", { spec: { suspend: false } });
  await pendingPod(world);
  // The garbage collector leaves an orphan alone, so it is the operator that stops it.
  await world.kube.kubectl("delete", "tcd", "demo", "-n", world.ns, "--cascade=orphan", "--wait=false");
  await noPods();
  await world.event("Abandoned", vpc, OPERATOR_NAMESPACE);
  expect(await world.aws.writes()).toEqual([]);
});

test("no Job is made for a dry run, without a Secret, or without an image", async () => {
  await world.seedVpc();
  await world.start("--ambient-credentials-namespaces", "*");
  await apply({ ...SPEC, dryRun: true }, "plan");
  await apply({ ...SPEC, platform: { aws: { region: "us-east-1" } } }, "bare");
  await apply(SPEC);
  await status(reasonIs("Planned"), "plan");
  expect(message(await status(reasonIs("Refused"), "bare"))).toContain("no identity but the Secret's");
  expect(message(await status(reasonIs("Refused")))).toContain("--job-image");
  expect(created()).toEqual([]);
  expect(await world.aws.writes()).toEqual([]);
});

test("no Job is made from a plan that could not see whether the machines are the operator's own Nodes", async () => {
  await world.seedVpc();
  const denial = { action: "ec2:DescribeInstances$", rate: 1, code: "UnauthorizedOperation", status: 403 };
  await world.aws.configure({ faults: [denial] });
  await start();
  await apply(SPEC);
  const object = await status(({ phase }, object) => phase === "Blocked" || reasonIs("JobRunning")(phase, object));
  expect(created()).toEqual([]);
  expect(object.status.unchecked).toContainEqual(expect.objectContaining({ kind: "ec2:instance" }));
});

test("in a Pod, the operator gives its Jobs its own image", async () => {
  const containers = [{ name: "operator", image: "registry.example/teardown:own" }];
  await world.kube.apply({ apiVersion: "v1", kind: "Namespace", metadata: { name: "own" } });
  await until("a ServiceAccount", () => world.kube.get("serviceaccount", "default", "-n", "own"));
  const shipped = await world.kube.get("role,rolebinding", "-n", OPERATOR_NAMESPACE);
  await world.kube.apply(
    ...shipped.items.map((item) => ({ ...item, metadata: { name: item.metadata.name, namespace: "own" } })),
    {
      apiVersion: "v1",
      kind: "Pod",
      metadata: { name: hostname().toLowerCase(), namespace: "own" },
      spec: { containers },
    },
  );
  await world.start("--namespace", "own");
  await apply(SPEC);
  expect((await pendingPod(world)).spec.containers[0].image).toBe(containers[0].image);
});
