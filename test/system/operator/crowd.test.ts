import { once } from "node:events";
import { connect, createServer } from "node:net";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { until } from "../../support/command.js";
import { condition, deprovision, secret, startOperator, untilStatus } from "../../support/operator.js";
import { AWS, holds, INFRA_ID, KEYS, pause, reasonIs, SPEC, useWorld, WRONG_KEYS } from "./world.js";

const world = useWorld();
const status = (name, test, namespace = world.ns) => untilStatus(world.kube, namespace, name, test);
const all = async () => (await world.kube.get("clusterdeprovisions.teardown.dev", "-n", world.ns))?.items ?? [];
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const withSecret = (name) => ({ aws: { ...AWS.aws, credentialsSecretRef: { name } } });

async function seedVolume(infraID) {
  const TagSpecifications = [
    { ResourceType: "volume", Tags: [{ Key: `kubernetes.io/cluster/${infraID}`, Value: "owned" }] },
  ];
  return (await world.aws.api("ec2").create_volume({ AvailabilityZone: "us-east-1a", Size: 1, TagSpecifications }))
    .VolumeId;
}

/** A kubeconfig that leads through a relay, which counts the connections. */
async function countConnections() {
  const text = readFileSync(world.kubeconfig, "utf8");
  const [server, port] = /https:\/\/127\.0\.0\.1:(\d+)/.exec(text);
  const counts = { open: 0, most: 0 };
  const relay = createServer((near) => {
    const far = connect(Number(port), "127.0.0.1").on("error", () => near.destroy());
    counts.most = Math.max(counts.most, ++counts.open);
    near
      .on("error", () => {})
      .pipe(far)
      .pipe(near);
    near.on("close", () => {
      counts.open--;
      far.destroy();
    });
  });
  await once(relay.listen(0, "127.0.0.1").unref(), "listening");
  const kubeconfig = join(world.kube.dir, "relayed.kubeconfig");
  writeFileSync(kubeconfig, text.replace(server, `https://127.0.0.1:${relay.address().port}`));
  return { kubeconfig, counts };
}

test("a crowd of failing requests needs few connections, and a failure that repeats is not written again", async () => {
  const { kube, aws, ns } = world;
  await kube.apply(
    secret(ns, "wrong", WRONG_KEYS),
    ...times(80, (i) =>
      deprovision(ns, `r${i}`, { infraID: `c${i}-x7k2p`, platform: withSecret(i % 2 ? "wrong" : "missing") }),
    ),
  );
  const { kubeconfig, counts } = await countConnections();
  const first = await startOperator(kubeconfig, { env: aws.env });
  try {
    await until("an event for each", async () => (await world.events()).length === 80, 150_000);
    expect((await all()).map((one) => condition(one, "Ready").reason)).toEqual(Array(80).fill("AuthenticationFailed"));
    kube.forgetAudit();
    await until("a retry of each", async () => (await first.metric("teardown_runs_total")) >= 160, 150_000);
  } finally {
    await first.stop();
  }
  // Twelve requests, the watches and the Lease.
  expect(counts.most).toBeLessThanOrEqual(20);
  expect(first.log().match(/"reason":"AuthenticationFailed"/g)).toHaveLength(80);

  const next = await world.start();
  await until("an attempt at each", async () => (await next.metric("teardown_runs_total")) >= 80, 150_000);
  expect(kube.writes()).toEqual([]);
  expect(kube.audit().filter(({ resource }) => resource === "nodes").length).toBeLessThan(5);
});

test("a deletion that is denied again changes no status, and the counts add up once it is allowed", async () => {
  const { kube, aws, ns } = world;
  await world.seedVpc();
  await seedVolume(INFRA_ID);
  await aws.configure({ faults: [{ action: "ec2:DeleteVpc$", rate: 1, code: "UnauthorizedOperation", status: 403 }] });
  const operator = await world.start();
  await kube.apply(deprovision(ns, "demo", SPEC));
  // The second attempt has less to delete than the first, and says so.
  await until("three attempts", async () => (await operator.metric("teardown_runs_total")) >= 3, 150_000);
  kube.forgetAudit();
  await world.setKeys({ ...KEYS, note: "changed" });
  await until("another", async () => (await operator.metric("teardown_runs_total")) >= 4);
  await pause(2500);
  expect(kube.writes()).toEqual([]);
  const { progress, blockers } = (await status("demo", reasonIs("Incomplete"))).status;
  expect(blockers[0].reason).toContain("grant ec2:DeleteVpc");

  await aws.calm();
  await world.setKeys(KEYS);
  const done = await status("demo", holds("Completed"));
  expect(done.status.progress).toEqual({ total: progress.total, deleted: progress.total, remaining: 0 });
  await world.expectOnlyNeighbour();
});

test("runs that wait for a volume hold no turn, and say what they await and since when, under any leader", async () => {
  const { kube, aws, ns } = world;
  await aws.configure({ mishaps: { stuck_volumes: true } });
  const volumes = [];
  for (let i = 0; i < 4; i++) volumes.push(await seedVolume(`stuck${i}-x7k2p`));
  await world.seedVpc();
  const began = Date.now() - 1000;
  const first = await world.start("--concurrency", "2");
  await kube.apply(...times(4, (i) => deprovision(ns, `stuck${i}`, { infraID: `stuck${i}-x7k2p`, platform: AWS })));
  const waiting = await Promise.all(times(4, (i) => status(`stuck${i}`, ({ awaiting }) => awaiting)));
  const [{ since }] = waiting[0].status.awaiting;
  expect(Date.parse(since)).toBeGreaterThan(began);
  expect(waiting.map(({ status }) => status.awaiting)).toEqual(
    volumes.map((id) => [{ kind: "ec2:volume", id, reason: "deleting", since: expect.any(String) }]),
  );
  const message = `Deleting 1 resource. Waiting since ${since} for ec2:volume ${volumes[0]}: deleting.`;
  expect(condition(waiting[0], "Ready").message).toBe(message);
  expect([await first.metric("teardown_runs_active"), await first.metric("teardown_runs_waiting")]).toEqual([0, 4]);

  await kube.apply(deprovision(ns, "healthy", SPEC));
  await status("healthy", holds("Completed"));
  expect((await status("stuck0", holds("Progressing"))).metadata.resourceVersion).toBe(
    waiting[0].metadata.resourceVersion,
  );

  await first.stop();
  await aws.forgetCalls();
  await world.start();
  await until("polls", async () => (await aws.calls()).filter((c) => c.action === "ec2:DescribeVolumes").length > 30);
  await status("stuck0", (_, object) => condition(object, "Ready").message === message);
  await aws.configure({ mishaps: {} });
  for (const VolumeId of volumes) await aws.api("ec2").delete_volume({ VolumeId });
  expect((await status("stuck0", holds("Completed"))).status.awaiting).toBeUndefined();
  await world.expectOnlyNeighbour();
});

test("a namespace whose endpoint never answers does not hold up another's request", async () => {
  const { kube, ns } = world;
  const silent = createServer((socket) => socket.on("error", () => {}).resume());
  await once(silent.listen(0, "127.0.0.1").unref(), "listening");
  const serviceEndpoints = [{ name: "sts", url: `http://127.0.0.1:${silent.address().port}` }];
  const metadata = JSON.stringify({ infraID: "slow-x7k2p", aws: { region: "us-east-1", serviceEndpoints } });
  const spec = { metadataJSONSecretRef: { name: "metadata" }, platform: AWS };
  await kube.apply(
    secret(ns, "metadata", { "metadata.json": metadata }),
    ...times(12, (i) => deprovision(ns, `slow${i}`, spec)),
  );
  await world.seedVpc();
  const operator = await world.start("--concurrency", "2");
  await until("a queue", async () => (await operator.metric("teardown_queue_depth")) === 10);
  await until("its statuses", async () => (await all()).every((one) => one.status.phase));
  expect((await all()).filter((one) => condition(one, "Ready").reason === "Queued")).toHaveLength(10);

  const other = `${ns}-other`;
  await kube.apply({ apiVersion: "v1", kind: "Namespace", metadata: { name: other } }, secret(other, "aws", KEYS));
  await kube.apply(deprovision(other, "demo", SPEC));
  await status("demo", holds("Completed"), other);
  // In the order of their coming, all twelve would have had a turn first.
  expect(await operator.metric("teardown_queue_depth")).toBeGreaterThan(0);
  expect(await operator.metric("teardown_runs_active")).toBe(2);
  await world.expectOnlyNeighbour();
});

test("what went unrecorded around a handover still counts as deleted", async () => {
  const { kube, aws, ns } = world;
  await world.seed();
  await aws.configure({ slow: 0.1 });
  const first = await world.start();
  await kube.apply(deprovision(ns, "demo", SPEC));
  await first.logged("Deleted ");
  await first.stop();
  const { total, deleted } = (await status("demo", ({ progress }) => progress)).status.progress;
  await until("the machines' end", async () => {
    const Filters = [{ Name: "instance-state-name", Values: ["shutting-down"] }];
    return (await aws.api("ec2").describe_instances({ Filters })).Reservations.length === 0;
  });
  const next = await world.start();
  const { progress } = (await status("demo", holds("Completed"))).status;
  expect(deleted + (await next.metric("teardown_resources_deleted_total"))).toBeLessThan(total);
  expect(progress).toEqual({ total, deleted: total, remaining: 0 });
  await world.expectOnlyNeighbour();
});
