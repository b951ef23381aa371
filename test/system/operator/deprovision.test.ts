import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { until } from "../../support/command.js";
import { OPERATOR_NAMESPACE } from "../../support/kube.js";
import { condition, deprovision, secret, startOperator, untilStatus } from "../../support/operator.js";
import {
  ACCOUNT,
  AWS,
  configMap,
  holds,
  INFRA_ID,
  KEYS,
  NEIGHBOUR,
  OTHER_ACCOUNT_KEYS,
  pause,
  reasonIs,
  SPEC,
  useWorld,
  WRONG_KEYS,
} from "./world.js";

const world = useWorld();
const apply = (spec, name = "demo") => world.kube.apply(deprovision(world.ns, name, spec));
const status = (test, name = "demo") => untilStatus(world.kube, world.ns, name, test);
const change = (spec) => world.patch("tcd", "demo", { spec });
const message = (object) => condition(object, "Ready").message;
const FROM_CONFIG_MAP = {
  metadataConfigMapRef: { name: "metadata" },
  platform: { aws: { credentialsSecretRef: { name: "aws" } } },
};

test("kubectl apply and kubectl wait destroy a cluster, once, and then the operator writes only its Lease", async () => {
  const { kube, aws, ns } = world;
  await kube.apply(configMap(ns, "metadata", { "metadata.json": await world.seed() }));
  const operator = await world.start();
  await apply(FROM_CONFIG_MAP);
  await kube.kubectl("wait", "--for=condition=Completed", "--timeout=150s", "-n", ns, "tcd/demo");
  await world.expectOnlyNeighbour();

  const object = await status(holds("Completed"));
  const { total } = object.status.progress;
  expect(total).toBeGreaterThan(20);
  expect(object.status).toMatchObject({
    completed: true,
    phase: "Completed",
    target: { platform: "aws", infraID: INFRA_ID, region: "us-east-1", account: ACCOUNT },
    progress: { deleted: total, remaining: 0 },
    blockers: [],
  });
  expect(Object.fromEntries(object.status.conditions.map(({ type, status }) => [type, status]))).toEqual({
    Available: "True",
    Ready: "True",
    Completed: "True",
    Progressing: "False",
    Degraded: "False",
    AuthenticationFailure: "False",
    DeprovisionFailed: "False",
  });
  expect(await kube.kubectl("get", "tcd", "-n", ns)).toMatch(
    new RegExp(`demo +${INFRA_ID} +aws +Completed +${total} +0`),
  );
  await world.event("Completed");
  const writes = kube.writes().filter(({ subresource }) => subresource === "status");
  expect(writes.length).toBeLessThanOrEqual(4 + (writes.at(-1).at - writes[0].at) / 2000);

  expect(await operator.metric("teardown_runs_total", 'outcome="Completed"')).toBe(1);
  expect(await operator.metric("teardown_run_duration_seconds_count")).toBe(1);
  expect(await operator.metric("teardown_resources_deleted_total")).toBe(total);
  expect(await operator.metric("teardown_cloud_calls_total")).toBe((await aws.calls()).length);
  expect(await operator.metric("teardown_leader")).toBe(1);

  await world.seedVpc();
  await aws.forgetCalls();
  await change({ timeout: "2h" });
  expect(condition(await status(holds("Completed")), "Completed").lastTransitionTime).toBe(
    condition(object, "Completed").lastTransitionTime,
  );
  expect((await operator.stop()).code).toBe(0);
  expect((await kube.get("lease", "teardown", "-n", OPERATOR_NAMESPACE)).spec.holderIdentity).toBe("");
  kube.forgetAudit();
  const next = await world.start();
  await pause(4000);
  expect([(await next.fetch("/healthz")).status, (await next.fetch("/readyz")).status]).toEqual([200, 200]);
  expect(kube.writes()).toEqual([]);
  expect(await aws.calls()).toEqual([]);
});

test("while another identity holds the Lease, nothing is written to Kubernetes or the cloud", async () => {
  const { kube, aws } = world;
  await world.seedVpc();
  const holder = await world.start();
  holder.child.kill("SIGSTOP");
  await apply(SPEC);
  kube.forgetAudit();
  const standby = await startOperator(world.kubeconfig, { env: aws.env, lead: false });
  try {
    await standby.logged("Another replica leads");
    await pause(3000);
    expect((await standby.fetch("/readyz")).status).toBe(200);
    expect(await standby.metric("teardown_leader")).toBe(0);
    expect(kube.writes()).toEqual([]);
    expect(await aws.calls()).toEqual([]);
    expect((await kube.get("tcd", "demo", "-n", world.ns)).status).toEqual({ observedGeneration: -1 });
  } finally {
    await standby.stop();
  }
});

test("a missing Secret, then a wrong key, give AuthenticationFailure, and the right key resumes the work", async () => {
  const { kube, aws, ns } = world;
  await world.seedVpc();
  await kube.kubectl("delete", "secret", "aws", "-n", ns);
  const operator = await world.start();
  await apply(SPEC);
  expect(message(await status(holds("AuthenticationFailure")))).toContain("The Secret aws");
  await kube.apply(secret(ns, "aws", WRONG_KEYS));
  const failed = await status((_, object) => !message(object).includes("The Secret aws"));
  expect(failed.status).toMatchObject({ phase: "Blocked", completed: false });
  for (const type of ["AuthenticationFailure", "Degraded", "DeprovisionFailed"]) {
    expect(condition(failed, type)).toMatchObject({ status: "True", reason: "AuthenticationFailed" });
  }

  // By the third try with this key, the next is at least ten seconds away.
  await until("retries", async () => (await aws.calls()).length >= 3);
  expect(await operator.metric("teardown_deprovisions_blocked")).toBe(1);
  expect((await kube.get("tcd", "demo", "-n", ns)).metadata.resourceVersion).toBe(failed.metadata.resourceVersion);
  await aws.forgetCalls();
  await world.setKeys(KEYS);
  await until("the next attempt", async () => (await aws.calls()).length > 0, 9000);
  expect(condition(await status(holds("Completed")), "AuthenticationFailure").status).toBe("False");
  await world.expectOnlyNeighbour();
});

test("a dry run writes the plan and pins the target, and another target or account is then refused", async () => {
  const { kube, aws, ns } = world;
  const metadata = await world.seed();
  const setMetadata = (text) => kube.apply(configMap(ns, "metadata", { "metadata.json": text }));
  await setMetadata(metadata);
  await world.start();
  await apply({ ...FROM_CONFIG_MAP, dryRun: true });
  const planned = await status(holds("Available"));
  expect(planned.status).toMatchObject({ phase: "Planned", completed: false, target: { account: ACCOUNT } });
  const machines = planned.status.plan.find(({ kind }) => kind === "ec2:instance");
  expect(machines.count).toBe(4);
  expect(machines.sample.map(({ evidence }) => evidence)).toEqual(Array(3).fill(expect.stringContaining(INFRA_ID)));
  await world.event("Planned", "4 ec2:instance");

  await setMetadata(world.neighbourMetadata());
  await change({ dryRun: false });
  expect(message(await status(reasonIs("Refused")))).toContain(
    `pinned to ${INFRA_ID} in us-east-1, but its input now gives ${NEIGHBOUR}`,
  );
  await world.setKeys(OTHER_ACCOUNT_KEYS);
  await setMetadata(`\ufeff${JSON.stringify(JSON.parse(metadata), null, 4).replaceAll("\n", "\r\n")}`);
  expect((await status((_, object) => message(object).includes("222222222222"))).status.completed).toBe(false);
  expect(await aws.writes()).toEqual([]);

  await world.setKeys(KEYS);
  await status(holds("Completed"));
  await world.expectOnlyNeighbour();
});

test("suspend cancels a run and holds it, and progress adds up over the attempts", async () => {
  const { aws } = world;
  await world.seedVpc();
  const Tags = [{ Key: `kubernetes.io/cluster/${INFRA_ID}`, Value: "owned" }];
  await aws
    .api("ec2")
    .create_volume({ AvailabilityZone: "us-east-1a", Size: 1, TagSpecifications: [{ ResourceType: "volume", Tags }] });
  await world.stall();
  const operator = await world.start();
  await apply(SPEC);
  const running = await status(({ progress }) => progress?.deleted > 0);
  expect(condition(running, "Progressing").status).toBe("True");
  expect(await operator.metric("teardown_resources_remaining")).toBeGreaterThan(0);
  await expect(change({ runner: "Job" })).rejects.toThrow("cannot change during an attempt");
  await change({ suspend: true });
  expect((await status(reasonIs("Suspended"))).status.phase).toBe("Pending");
  await world.expectNoMoreWrites();
  await change({ suspend: false });
  const { total } = running.status.progress;
  expect((await status(holds("Completed"))).status.progress).toEqual({ total, deleted: total, remaining: 0 });
  await world.expectOnlyNeighbour();
});

test("a protected machine is a named blocker, and the safety options do what their flags do", async () => {
  const { aws } = world;
  const ec2 = aws.api("ec2");
  await world.seed();
  const Filters = [{ Name: "tag:Name", Values: [`${INFRA_ID}-master-0`] }];
  const [{ InstanceId }] = (await ec2.describe_instances({ Filters })).Reservations[0].Instances;
  await ec2.modify_instance_attribute({ InstanceId, DisableApiTermination: { Value: true } });
  const volume = async (...Tags) =>
    (
      await ec2.create_volume({
        AvailabilityZone: "us-east-1a",
        Size: 1,
        TagSpecifications: [{ ResourceType: "volume", Tags }],
      })
    ).VolumeId;
  const owned = { Key: `kubernetes.io/cluster/${INFRA_ID}`, Value: "owned" };
  const kept = await volume(owned, { Key: "data", Value: "precious" });
  await volume({ Key: "openshift.io/cloud-credential-operator/demo", Value: "owned" });
  const snapshot = {
    VolumeId: kept,
    TagSpecifications: [{ ResourceType: "snapshot", Tags: [owned, { Key: "velero.io/backup", Value: "b" }] }],
  };
  await ec2.create_snapshot(snapshot);
  await world.start();

  await apply({ ...SPEC, expectAccount: "999999999999" });
  expect(message(await status(reasonIs("Refused")))).toContain("999999999999");
  await change({ expectAccount: ACCOUNT, keep: ["ec2:volumes"] });
  expect(message(await status(reasonIs("Refused")))).toContain("spec.keep ec2:volumes is neither");
  await change({ keep: [" tag: data = precious "], ownerTags: ["env=prod"] });
  expect(message(await status(reasonIs("InvalidInput")))).toContain("no key that identifies a cluster");
  await change({ ownerTags: ["openshift.io/cloud-credential-operator/demo=owned"] });
  const blocked = await status(reasonIs("Incomplete"));
  expect(blocked.status.phase).toBe("Blocked");
  expect(blocked.status.blockers.length).toBeLessThanOrEqual(20);
  expect(blocked.status.blockers).toContainEqual(
    expect.objectContaining({ id: InstanceId, reason: expect.stringContaining("spec.liftProtection") }),
  );
  expect(blocked.status.warnings.join()).toContain("spec.deleteBackups");
  // The kept volume gets its mark.
  expect(await aws.writes()).toMatchObject([{ action: "ec2:CreateTags" }]);

  await change({ liftProtection: true, deleteBackups: true, skipKinds: ["ec2:key-pair"] });
  const done = await status(holds("Completed"));
  expect(done.status.kept).toMatchObject([{ kind: "ec2:volume", count: 1, sample: [{ id: kept }] }]);
  expect(done.status.unchecked).toMatchObject([{ kind: "ec2:key-pair" }]);
  await ec2.delete_volume({ VolumeId: kept });
  await world.expectOnlyNeighbour();
});

test("finding nothing completes with a warning, and bad input names its cause without a call", async () => {
  const { kube, aws, ns } = world;
  await world.start();
  await kube.apply(configMap(ns, "metadata", { "metadata.json": "{", "other.json": world.neighbourMetadata() }));
  await apply(FROM_CONFIG_MAP, "broken");
  await apply({ ...FROM_CONFIG_MAP, metadataConfigMapRef: { name: "metadata", key: "typo" } }, "no-key");
  await apply({ ...SPEC, metadataConfigMapRef: { name: "metadata", key: "other.json" } }, "disagrees");
  expect(message(await status(reasonIs("InvalidInput"), "broken"))).toContain(
    "metadata.json in the ConfigMap metadata: it is not valid JSON",
  );
  expect(message(await status(reasonIs("InvalidInput"), "no-key"))).toContain("has no key typo");
  expect(message(await status(reasonIs("Refused"), "disagrees"))).toContain(`spec.infraID gives ${INFRA_ID}`);
  expect(await aws.calls()).toEqual([]);

  const Tags = [{ Key: "hypershift.openshift.io/infra-id", Value: INFRA_ID }];
  await aws.api("iam").create_role({ RoleName: "hosted", AssumeRolePolicyDocument: "{}", Tags });
  await apply(SPEC);
  const object = await status(holds("Completed"));
  expect(condition(object, "Completed").reason).toBe("NothingFound");
  const reason = expect.stringContaining(`spec.ownerTags hypershift.openshift.io/infra-id=${INFRA_ID}`);
  expect(object.status).toMatchObject({ related: [{ kind: "iam:role", id: "hosted", reason }], relatedCount: 1 });
  await aws.api("iam").delete_role({ RoleName: "hosted" });
  expect(object.status.target.account).toBeUndefined();
  expect((await world.event("NothingFound", ACCOUNT)).type).toBe("Warning");
  await world.expectOnlyNeighbour();
});

test("the API server refuses a spec that names no one cluster, and any change to what names it", async () => {
  await expect(apply({ platform: AWS })).rejects.toThrow("name the cluster");
  await expect(apply({ ...SPEC, platform: {} })).rejects.toThrow("exactly one");
  await expect(apply({ ...SPEC, platform: { ...AWS, libvirt: { uri: "test:///default" } } })).rejects.toThrow(
    "exactly one",
  );
  await expect(apply({ ...SPEC, platform: { aws: {} } })).rejects.toThrow("region is required");
  await expect(apply({ ...SPEC, timeout: "0s" })).rejects.toThrow("at least 1s");
  await apply(SPEC);
  const changes = [
    { infraID: NEIGHBOUR },
    { baseDomain: null },
    { clusterID: "x" },
    { metadataJSONSecretRef: { name: "m" } },
    { platform: { aws: { region: "eu-west-1" } } },
  ];
  for (const spec of changes) await expect(change(spec)).rejects.toThrow("immutable");
  await change({ dryRun: true, platform: { aws: { credentialsSecretRef: { name: "rotated" } } } });
});

test("an attempt ends at its timeout, and names what it was waiting for", async () => {
  const vpc = await world.seedVpc();
  await world.stall();
  await world.start();
  await apply({ ...SPEC, timeout: "15s" });
  const late = await status(reasonIs("Incomplete"));
  expect(message(late)).toContain("timeout of 15s");
  expect(late.status.awaiting).toMatchObject([{ id: vpc, reason: expect.stringContaining("DependencyViolation") }]);
  await world.aws.calm();
  await change({ timeout: "1h" });
  await status(holds("Completed"));
  await world.expectOnlyNeighbour();
});

test("deleting the resource cancels its run, and what is left is named in the operator's namespace", async () => {
  const vpc = await world.seedVpc();
  await world.stall();
  const operator = await world.start();
  await apply(SPEC);
  await world.stalled();
  await world.kube.kubectl("delete", "tcd", "demo", "-n", world.ns);
  expect((await world.event("Abandoned", `${world.ns}/demo`, OPERATOR_NAMESPACE)).message).toContain(vpc);
  await world.expectNoMoreWrites();
  expect(await operator.metric("teardown_abandoned_runs_total", "ResourceDeleted")).toBe(1);
});

test("deleting the whole namespace lets the attempt under way run to its end", async () => {
  const vpc = await world.seedVpc();
  await world.stall();
  const operator = await world.start();
  await apply(SPEC);
  await world.stalled();
  await world.kube.kubectl("delete", "namespace", world.ns, "--timeout=100s");
  expect(
    (await world.event("Abandoned", `${world.ns}/demo was deleted with its namespace`, OPERATOR_NAMESPACE)).message,
  ).toContain(vpc);
  await world.aws.calm();
  await world.event("Completed", "0 left", OPERATOR_NAMESPACE);
  await world.expectOnlyNeighbour();
  expect(await operator.metric("teardown_abandoned_runs_total", "NamespaceDeleted")).toBe(1);
});

test("a Secret with credential_process is refused in a condition, and nothing runs", async () => {
  const marker = join(world.kube.dir, "ran");
  await world.setKeys({ ...KEYS, aws_config: `[default]\ncredential_process = touch ${marker}\n` });
  await world.start("--ambient-credentials-namespaces", "*");
  await apply(SPEC);
  expect(condition(await status(holds("Degraded")), "Degraded")).toMatchObject({
    reason: "Refused",
    message: expect.stringContaining("credential_process"),
  });
  expect(() => readFileSync(marker)).toThrow("ENOENT");
  expect(await world.aws.calls()).toEqual([]);
});

test("the operator's own identity serves only the listed namespaces, and never a tenant's endpoint", async () => {
  const { kube, aws, ns } = world;
  await world.seedVpc();
  const credentialsAssumeRole = { roleARN: `arn:aws:iam::${ACCOUNT}:role/destroyer` };
  const first = await world.start("--ambient-credentials-namespaces", `tenant,${ns}0,other-*`);
  await apply({ ...SPEC, platform: { aws: { region: "us-east-1" } } }, "bare");
  await apply({
    ...SPEC,
    platform: { aws: { region: "us-east-1", credentialsSecretRef: { name: "" }, credentialsAssumeRole } },
  });
  await world.setKeys({
    aws_config: `[default]\nrole_arn = ${credentialsAssumeRole.roleARN}\ncredential_source = Environment\n`,
  });
  await apply(SPEC, "source");
  for (const name of ["bare", "demo", "source"]) {
    expect(message(await status(reasonIs("Refused"), name))).toContain("--ambient-credentials-namespaces");
  }
  await first.stop();
  await kube.kubectl("delete", "tcd", "-n", ns, "--all");

  await world.start("--ambient-credentials-namespaces", "ops, tenant-*");
  const file = {
    infraID: INFRA_ID,
    aws: { region: "us-east-1", serviceEndpoints: [{ name: "sts", url: aws.endpoint }] },
  };
  await kube.apply(secret(ns, "metadata", { "metadata.json": JSON.stringify(file) }));
  await apply({ metadataJSONSecretRef: { name: "metadata" }, platform: { aws: {} } }, "endpoint");
  expect(message(await status(reasonIs("Refused"), "endpoint"))).toContain("serviceEndpoints");
  expect(await aws.calls()).toEqual([]);

  await apply({ ...SPEC, platform: { aws: { region: "us-east-1", credentialsAssumeRole } } });
  await status(holds("Completed"));
  expect((await aws.calls())[0].action).toContain("AssumeRole");
  await world.expectOnlyNeighbour();
});

test("a target that owns the operator's own Nodes is refused, by a Node's ID or by its name", async () => {
  const { kube, aws } = world;
  const [{ InstanceId }] = (await aws.api("ec2").describe_instances()).Reservations[0].Instances;
  const node = (name, spec) => ({ apiVersion: "v1", kind: "Node", metadata: { name }, spec });
  await kube.apply(
    node("ip-10-0-1-7.ec2.internal", { providerID: `aws:///us-east-1a/${InstanceId}` }),
    node("hub-q2w4r-master-0", {}),
  );
  try {
    await world.seedVpc();
    await world.start();
    await apply({ infraID: NEIGHBOUR, platform: AWS }, "by-id");
    await apply({ infraID: "hub-q2w4r", platform: AWS }, "by-name");
    await apply(SPEC);
    for (const name of ["by-id", "by-name"])
      expect(message(await status(reasonIs("Refused"), name))).toContain("operator's own cluster");
    await status(holds("Completed"));
    await world.expectOnlyNeighbour();
    await kube.kubectl("delete", "tcd", "-n", world.ns, "--all");
  } finally {
    await kube.kubectl("delete", "nodes", "--all");
  }
});
