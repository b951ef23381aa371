/** The Sweep resource, on a real control plane with Hive's and Cluster API's CRDs. */
import { afterEach, expect, test } from "@jest/globals";
import { scratch, until } from "../../support/command.js";
import { condition, deprovision, secret, untilStatus } from "../../support/operator.js";
import { createVolume, ownerTag, smallCluster } from "../cli/fixtures.js";
import { pendingPod, runPod } from "./pod.js";
import { ACCOUNT, AWS, OTHER_ACCOUNT_KEYS, reasonIs, SPEC, useWorld } from "./world.js";

const SWEEPS = "sweeps.teardown.dev";
const OTHER = { account: "222222222222", region: "us-west-2" };
const folder = scratch();
const world = useWorld(async (world) => {
  world.requestTypes = `${SWEEPS},tcd`;
  for (const group of ["hive.openshift.io", "cluster.x-k8s.io"]) await world.kube.installUpstream(group);
  await world.aws.configure({ regions: ["us-east-1", "us-west-2"] });
});
afterEach(async () => {
  await world.kube.kubectl("delete", "clusterdeployments,clusters.cluster.x-k8s.io,nodes", "--all", "-A");
  folder.remove();
});

const apply = (spec) =>
  world.kube.apply({
    apiVersion: "teardown.dev/v1alpha1",
    kind: "Sweep",
    metadata: { namespace: world.ns, name: "nightly" },
    spec: { schedule: "0 0 1 1 *", match: ["ci-*"], olderThan: "2d", places: [AWS], ...spec },
  });
const status = (test) => untilStatus(world.kube, world.ns, "nightly", test, SWEEPS);
const message = (object) => condition(object, "Ready").message;
const requests = async () => (await world.kube.get("tcd", "-n", world.ns))?.items ?? [];
const verdicts = ({ status }) =>
  Object.fromEntries(status.clusters.map((one) => [one.infraID, `${one.decision}: ${one.reason}`]));
const exists = async (id) => (await world.aws.inventory()).some((line) => line.includes(id));

/** Makes a sweep due, as if no operator had run since a time of the schedule. The next leader finds it so. */
const overdue = () =>
  world.kube.kubectl(
    "patch",
    SWEEPS,
    "nightly",
    "-n",
    world.ns,
    "--subresource=status",
    "--type=merge",
    "-p",
    `{"status":{"lastSweepTime":"2020-06-01T00:00:00Z"}}`,
  );

async function leaked(infraID, tags = {}, where = {}) {
  const cluster = await smallCluster(world.aws, folder.dir, infraID, tags, where);
  await world.aws.backdate(cluster.volume, 3);
  return cluster;
}

const deployment = (name, spec) =>
  world.kube.apply({
    apiVersion: "hive.openshift.io/v1",
    kind: "ClusterDeployment",
    metadata: { namespace: "default", name },
    spec: { baseDomain: "example.com", clusterName: name, platform: SPEC.platform, ...spec },
  });
const installed = (infraID) => ({
  clusterMetadata: { infraID, clusterID: "c0ffee", adminKubeconfigSecretRef: { name: "admin" } },
});

test("it sweeps on its schedule across a failover, with one request a cluster, and spares what is in use", async () => {
  const { kube, aws, ns } = world;
  const both = async () => [await aws.inventory(), await aws.inventory(OTHER.region, OTHER.account)];
  await deployment("hive", installed("ci-hive-x7k2p"));
  await leaked("ci-hive-x7k2p");
  await leaked("ci-locked-x7k2p", { "teardown.dev/protect": "" }, OTHER);
  await smallCluster(aws, folder.dir, "ci-young-x7k2p");
  const kept = await createVolume(aws, { ...ownerTag("ci-1-x7k2p"), "teardown.dev/kept": "true" });
  const before = await both();
  await leaked("ci-1-x7k2p");
  await leaked("ci-2-x7k2p", {}, OTHER);
  await kube.apply(secret(ns, "other", OTHER_ACCOUNT_KEYS));
  const places = [
    AWS,
    { aws: { region: "us-east-1", credentialsSecretRef: { name: "other" } }, regions: [OTHER.region] },
  ];

  await world.stall();
  const first = await world.start("--lease-duration", "10s");
  await apply({ schedule: "* * * * *", timeZone: "Europe/Berlin", dryRun: false, places });
  await until("both requests", async () => (await requests()).length === 2, 150_000);
  await first.stop("SIGKILL");
  await overdue();
  const second = await world.start();
  const again = await status(({ lastSweepTime }) => !lastSweepTime.startsWith("2020"));
  expect(verdicts(again)).toEqual({
    "ci-1-x7k2p": expect.stringMatching(/^requested: its request is/),
    "ci-2-x7k2p": expect.stringMatching(/^requested: its request is/),
    "ci-hive-x7k2p": "spared: a ClusterDeployment on this hub names it",
    "ci-locked-x7k2p": expect.stringContaining("teardown.dev/protect"),
    "ci-young-x7k2p": expect.stringMatching(/^spared: it is only/),
  });

  await aws.calm();
  const done = await status(({ removed }) => removed === 2);
  expect(done.status).toMatchObject({ active: 0, nextSweepTime: expect.stringMatching(/:00Z$/) });
  expect([await both(), await exists(kept)]).toEqual([before, true]);
  expect(
    kube.writes().filter(({ verb, resource }) => verb === "create" && resource === "clusterdeprovisions"),
  ).toHaveLength(2);
  await world.event("Removed", "2 in all");
  await until("the metric", async () => (await second.metric("teardown_sweep_clusters", 'state="removed"')) === 2);
  expect(await kube.kubectl("get", SWEEPS, "-n", ns)).toMatch(
    /FOUND +SPARED +ACTIVE +REMOVED +NEXT[^]*false +\d +\d +0 +2 +2\d{3}-/,
  );
}, 400_000);

test("by default it only says what it would do, at once, and spares whatever this hub names or runs on", async () => {
  const { kube, aws } = world;
  for (const name of ["ci-leaked-x7k2p", "ci-new-x7k2p", "ci-capi", "ci-hub-x7k2p"]) await leaked(name);
  await deployment("ci-new", {});
  await kube.apply(
    {
      apiVersion: "cluster.x-k8s.io/v1beta2",
      kind: "Cluster",
      metadata: { namespace: "default", name: "ci-capi" },
      spec: { paused: false },
    },
    { apiVersion: "v1", kind: "Node", metadata: { name: "ci-hub-x7k2p-master-0" } },
  );
  await world.start();
  await apply({});
  const sweep = await status(reasonIs("Planned"));
  expect(verdicts(sweep)).toEqual({
    "ci-leaked-x7k2p": "planned: it would be destroyed",
    "ci-new-x7k2p": "spared: a ClusterDeployment on this hub may be installing it",
    "ci-capi": "spared: a Cluster API Cluster on this hub names it",
    "ci-hub-x7k2p": "spared: the operator runs in it",
  });
  expect(sweep.status).toMatchObject({
    found: 4,
    spared: 3,
    clusters: expect.arrayContaining([expect.objectContaining({ account: ACCOUNT })]),
  });

  await apply({ dryRun: false });
  expect(message(await status(reasonIs("Scheduled")))).toMatch(/It sweeps at \d{4}-01-01T00:00:00Z/);
  expect([await aws.writes(), await requests()]).toEqual([[], []]);
});

test("a request asks again at each attempt, in a Job too, and waits for its approval", async () => {
  const { kube, aws, ns } = world;
  const { vpc, subnet } = await leaked("ci-1-x7k2p");
  await apply({ dryRun: false, approval: "Manual", runner: "Job", historyLimit: 0 });
  await overdue();
  await world.start("--job-image", "registry.example/teardown:test");
  const { request } = (await status(({ active }) => active === 1)).status.clusters[0];
  const ofRequest = (test) => untilStatus(kube, ns, request, test);
  const { planID } = (await ofRequest(reasonIs("Planned"))).status;

  await deployment("adopted", installed("ci-1-x7k2p"));
  await world.patch("tcd", request, { spec: { approvedPlan: planID } });
  expect(message(await ofRequest(reasonIs("Refused")))).toContain("a ClusterDeployment on this hub names it");
  await kube.kubectl("delete", "clusterdeployment", "adopted");
  const pod = await pendingPod(world);
  const expiry = { Resources: [subnet], Tags: [{ Key: "teardown.dev/expires", Value: "2999-01-01" }] };
  await aws.api("ec2").create_tags(expiry);
  expect((await runPod(world, pod)).stdout).toContain("The sweep spares this cluster");
  expect(await aws.writes()).toEqual([]);

  await aws.api("ec2").delete_tags(expiry);
  await runPod(world, await pendingPod(world));
  await status(({ removed, pruned }) => removed === 1 && pruned === 1);
  expect([await exists(vpc), await requests()]).toEqual([false, []]);
}, 400_000);

test("a request is withdrawn when the rules change or its cluster is spared, and nobody's is made twice", async () => {
  const { kube, aws, ns } = world;
  const [, { subnet }] = [await leaked("ci-1-x7k2p"), await leaked("ci-2-x7k2p"), await leaked("ci-3-x7k2p")];
  const spec = { ...SPEC, infraID: "ci-3-x7k2p", approval: "Manual" };
  await kube.apply(deprovision(ns, "by-hand", spec));
  const about = async () => (await requests()).map(({ spec }) => spec.infraID).sort((a, b) => a.localeCompare(b));
  const rules = { dryRun: false, approval: "Manual" };
  await apply(rules);
  await overdue();
  await world.start();
  expect(verdicts(await status(({ active }) => active === 2))["ci-3-x7k2p"]).toMatch(/^spared: .* by-hand/);

  await aws.api("ec2").create_tags({ Resources: [subnet], Tags: [{ Key: "teardown.dev/protect", Value: "" }] });
  await overdue();
  await apply({ ...rules, historyLimit: 5 });
  await world.event("Withdrawn", "teardown.dev/protect");
  expect(await about()).toEqual(["ci-1-x7k2p", "ci-3-x7k2p"]);

  await apply({ ...rules, keep: ["ec2:volume"] });
  await world.event("Withdrawn", "rules have changed");
  expect([await about(), await aws.writes()]).toEqual([["ci-3-x7k2p"], []]);
});

test("with a grace it tags first, and past maxClusters it does nothing", async () => {
  for (const name of ["ci-1-x7k2p", "ci-2-x7k2p"]) await leaked(name);
  await apply({ dryRun: false, grace: "1d", maxClusters: 1 });
  await overdue();
  const first = await world.start();
  expect(message(await status(reasonIs("Refused")))).toContain("2 clusters would go, and spec.maxClusters is 1");
  expect(await world.aws.writes()).toEqual([]);
  await first.stop();
  await apply({ dryRun: false, grace: "1d" });
  await overdue();
  await world.start();
  await world.event("Marked", "ci-2-x7k2p: it is tagged teardown.dev/sweep-after");
  expect([new Set((await world.aws.writes()).map(({ action }) => action)), await requests()]).toEqual([
    new Set(["ec2:CreateTags"]),
    [],
  ]);
});

test("a spec that is wrong, suspended or without credentials of its own calls no cloud", async () => {
  await world.start();
  const cases = [
    [{ schedule: "nightly" }, "InvalidSpec", "five fields"],
    [{ timeZone: "Mars/Olympus" }, "InvalidSpec", "not a time zone"],
    [{ match: ["*"] }, "InvalidSpec", "spec.match * matches every name"],
    [{ places: [{ libvirt: { uri: "qemu:///system" } }], grace: "1d" }, "InvalidSpec", "spec.grace needs tags"],
    [{ suspend: true }, "Suspended", "spec.suspend"],
    [{ places: [{ aws: { region: "us-east-1" } }] }, "Refused", "--ambient-credentials-namespaces"],
    [{ places: [{ aws: { ...AWS.aws, credentialsSecretRef: { name: "absent" } } }] }, "AuthenticationFailed", "absent"],
  ];
  for (const [spec, reason, text] of cases) {
    await apply(spec);
    expect(message(await status(reasonIs(reason)))).toContain(text);
  }
  expect(await world.aws.calls()).toEqual([]);
});
