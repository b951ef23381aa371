/** Manual approval, the record and denied accounts in the operator. */
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { describe, expect, test } from "@jest/globals";
import { SEALED_ENV } from "../../support/command.js";
import { condition, deprovision, untilStatus } from "../../support/operator.js";
import { createVolume, ownerTag } from "../cli/fixtures.js";
import { codeBlocks } from "../docs/pages.js";
import { pendingPod, runPod } from "./pod.js";
import { ACCOUNT, holds, INFRA_ID, KEYS, OTHER_ACCOUNT_KEYS, reasonIs, SPEC, useWorld } from "./world.js";

const world = useWorld();
const start = (...flags) => world.start("--job-image", "registry.example/teardown:test", ...flags);
const apply = (spec) => world.kube.apply(deprovision(world.ns, "demo", { ...SPEC, ...spec }));
const status = (test) => untilStatus(world.kube, world.ns, "demo", test);
const planned = () => status(({ phase }) => phase === "Planned");
const change = (spec) => world.patch("tcd", "demo", { spec });
const message = (object) => condition(object, "Ready").message;
const stored = async ({ name }, key) => JSON.parse((await world.kube.get("configmap", name, "-n", world.ns)).data[key]);
const keys = (entries) => entries.map(({ kind, id }): string => `${kind} ${id}`).sort();
const volume = (tags = {}) => createVolume(world.aws, { ...ownerTag(INFRA_ID), ...tags });
const recordIn = (log) =>
  log
    .split("\n")
    .filter(Boolean)
    .flatMap((line) => JSON.parse(line).record ?? []);

describe.each(["InProcess", "Job"])("with the %s runner", (runner) => {
  /** The Job's log, once it has run. */
  const runJob = async () => (runner === "Job" ? (await runPod(world, await pendingPod(world))).stderr : "");

  test("a manual request is planned, approved and completed across a change of leader", async () => {
    const { aws } = world;
    await world.seed();
    const first = await start("--lease-duration", "10s");
    await apply({ runner, approval: "Manual" });
    const { planID, planRef, plan: counts, progress } = (await planned()).status;
    const plan = await stored(planRef, "plan.json");
    expect([plan.id, plan.planned.length]).toEqual([planID, progress.total]);
    const data = counts.slice(
      0,
      counts.findIndex(({ category }) => category !== "data"),
    );
    expect(counts.filter(({ category }) => category === "data")).toEqual(data);
    expect(data.find(({ kind }) => kind === "ec2:volume").sample[0]).toMatchObject({
      pvc: expect.stringContaining("/"),
      sizeBytes: expect.any(Number),
    });

    await first.stop("SIGKILL");
    const second = await start();
    await change({ approvedPlan: "plan-00000000000000000000" });
    const waiting = await status((_, object) => message(object).includes("not the present plan"));
    expect(waiting.status).toMatchObject({ phase: "Planned", planID, completed: false });
    expect(await aws.writes()).toEqual([]);

    await change({ approvedPlan: planID });
    const jobLog = await runJob();
    const { recordRef } = (await status(holds("Completed"))).status;
    await world.expectOnlyNeighbour();
    const { resources } = await stored(recordRef, "record.json");
    expect(keys(resources.filter(({ state }) => state === "deleted"))).toEqual(keys(plan.planned));
    const record = recordIn(jobLog || second.log());
    expect(record[0]).toMatchObject({ type: "start", planID, approval: "plan", account: ACCOUNT });
    expect(record.filter(({ type }) => type === "write")).toHaveLength((await aws.writes()).length);
    expect(record.at(-1)).toMatchObject({ type: "outcome", outcome: "Completed" });
  }, 400_000);

  test("a check that fails refuses the request", async () => {
    await world.seedVpc();
    await start();
    await apply({ runner, requireClean: true, skipKinds: ["s3:bucket"] });
    expect(message(await status(reasonIs("Refused")))).toContain("spec.requireClean is set");
    expect(await world.aws.writes()).toEqual([]);
  });

  test("data that the approved plan lacks is left, and a new plan waits for its own approval", async () => {
    const { aws } = world;
    await world.seedVpc();
    await start();
    await apply({ runner, approval: "Manual" });
    const first = (await planned()).status.planID;
    // For a Job, it comes after the operator's own check.
    const early = runner === "Job" ? undefined : await volume();
    await change({ approvedPlan: first });
    if (!early) await pendingPod(world);
    const id = early ?? (await volume());
    await runJob();
    const again = await status(({ phase, planID }) => phase === "Planned" && planID !== first);
    expect(message(again)).toContain(`does not list ec2:volume ${id}`);
    expect(await aws.writes()).toEqual([]);

    await change({ approvedPlan: again.status.planID });
    await runJob();
    await status(holds("Completed"));
    await world.expectOnlyNeighbour();
  });
});

test("an option that changes what goes voids the approval, and so does an edit of the stored plan", async () => {
  const id = await volume();
  await start();
  await apply({ approval: "Manual", keep: [id] });
  const { planID } = (await planned()).status;
  await change({ approvedPlan: planID, keep: null });
  const { planID: next, planRef } = (await planned()).status;
  expect(next).not.toBe(planID);

  const plan = await stored(planRef, "plan.json");
  const smuggled = await volume();
  plan.planned.push({ ...plan.planned[0], id: smuggled });
  await world.patch("configmap", planRef.name, { data: { "plan.json": JSON.stringify(plan) } });
  await change({ approvedPlan: next });
  expect((await planned()).status.planID).not.toBe(next);
  expect(await world.aws.writes()).toEqual([]);
});

test("a plan that was made with another account's credentials is made again", async () => {
  const vpc = await world.seedVpc();
  await world.setKeys(OTHER_ACCOUNT_KEYS);
  await start();
  await apply({ approval: "Manual" });
  const { planID } = (await planned()).status;
  await world.setKeys(KEYS);
  await change({ approvedPlan: planID });
  const again = await planned();
  expect(message(again)).toContain(`was not made in AWS account ${ACCOUNT}`);
  expect(JSON.stringify(await stored(again.status.planRef, "plan.json"))).toContain(vpc);
  expect(await world.aws.writes()).toEqual([]);
});

test("the summary has what an attempt deleted before it was cut off, and what only a Job saw", async () => {
  const [vpc, early] = [await world.seedVpc(), await volume()];
  await world.stall();
  const first = await start("--lease-duration", "10s");
  await apply({});
  await first.logged(`Deleted ec2:volume ${early}`);
  await first.stop("SIGKILL");
  await world.aws.calm();
  await start("--runner", "Job");
  const pod = await pendingPod(world);
  const late = await volume();
  await runPod(world, pod);
  const { resources } = await stored((await status(holds("Completed"))).status.recordRef, "record.json");
  const states = Object.fromEntries(resources.map(({ id, state }) => [id, state]));
  expect(states).toMatchObject({ [early]: expect.stringMatching(/gone|deleted/), [vpc]: "deleted", [late]: "deleted" });
});

test("a summary that a quota refuses stops nothing, but a plan that it refuses does", async () => {
  const { kube, ns } = world;
  await kube.apply({
    apiVersion: "v1",
    kind: "ResourceQuota",
    metadata: { namespace: ns, name: "none" },
    spec: { hard: { configmaps: "0" } },
  });
  const full = JSON.stringify({ status: { hard: { configmaps: "0" }, used: { configmaps: "0" } } });
  await kube.kubectl("patch", "resourcequota", "none", "-n", ns, "--subresource=status", "--type=merge", "-p", full);
  await world.seedVpc();
  await start();
  await apply({ approval: "Manual" });
  expect(message(await status(reasonIs("Incomplete")))).toMatch(/plan cannot be stored.*quota/);
  expect(await world.aws.writes()).toEqual([]);
  await change({ approval: "Automatic" });
  const { warnings, recordRef } = (await status(holds("Completed"))).status;
  expect([warnings, recordRef]).toEqual([[expect.stringMatching(/summary.*not stored.*quota/)], undefined]);
  kube.forgetAudit();
});

test("a denied account is refused with either runner", async () => {
  await world.seedVpc();
  await start("--deny-account", ACCOUNT);
  for (const runner of ["InProcess", "Job"]) {
    await apply({ runner });
    expect(message(await status(reasonIs("Refused")))).toContain("denied accounts");
  }
  expect([await world.aws.writes(), (await world.kube.get("jobs", "-n", world.ns))?.items ?? []]).toEqual([[], []]);
});

test("the manual's commands review and approve a request, and read its summary", async () => {
  const { kube, ns } = world;
  const vpc = await world.seedVpc();
  await start();
  await apply({ approval: "Manual" });
  const [{ text }] = codeBlocks("sh", ["docs/change-control.md"]).filter((block) => block.text.includes("kubectl"));
  const prelude = `kubectl() { command kubectl --cache-dir "${kube.dir}/cache" -n ${ns} "$@"; }\n`;
  const env = { ...SEALED_ENV, KUBECONFIG: kube.kubeconfig };
  const { stdout } = await promisify(execFile)("bash", ["-e", "-c", prelude + text], { env });
  expect(stdout).toMatch(new RegExp(`"planned": \\[[^]*${vpc}[^]*${vpc}.*"state":"deleted"`));
  await world.expectOnlyNeighbour();
});
