/** `sweep`, and `scan` over several accounts and regions. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "@jest/globals";
import { startAws } from "../../support/aws.js";
import { scratch, start, teardown, until } from "../../support/command.js";
import { createVolume, onTerminal, ownerTag, smallCluster, tagged } from "./fixtures.js";

const [FIRST, SECOND] = ["123456789012", "222222222222"];
const [EAST, WEST] = ["us-east-1", "us-west-2"];
const ROLE = `arn:aws:iam::${SECOND}:role/sweeper`;
const PLACES = [FIRST, SECOND].flatMap((account) => [EAST, WEST].map((region) => ({ account, region })));
const HERE = ["--platform", "aws", "--region", EAST];
const CHOICE = ["--match", "ci-*", "--older-than", "2d"];
const folder = scratch();
let aws;

const run = (args, env = {}) => teardown([...args, "-o", "json"], { env: { ...aws.env, ...env } });
const sweep = (...flags) => run(["sweep", ...HERE, ...CHOICE, "--yes", ...flags]);
const inventory = async () =>
  (await Promise.all(PLACES.map(({ region, account }) => aws.inventory(region, account)))).flat();
const exists = async (id) => (await aws.inventory()).some((line) => line.includes(id));
const tag = (id, Key, Value = "") => aws.api("ec2").create_tags({ Resources: [id], Tags: [{ Key, Value }] });
const decisions = ({ report }) =>
  Object.fromEntries(report.clusters.map(({ infraID, decision }) => [infraID, decision]));
const reasonFor = ({ report }, id) => report.clusters.find(({ infraID }) => infraID === id).reason;

async function leaked(infraID, tags = {}, where = {}) {
  const cluster = await smallCluster(aws, folder.dir, infraID, tags, where);
  await aws.backdate(cluster.volume, 3);
  return cluster;
}

async function expectUntouched({ code, report }, expectedCode, text) {
  expect({ code, message: report.message }).toEqual({ code: expectedCode, message: expect.stringContaining(text) });
  expect(await aws.writes()).toEqual([]);
}

beforeAll(async () => {
  aws = await startAws();
  await aws.configure({ regions: [EAST, WEST] });
});
afterAll(() => {
  aws.stop();
  folder.remove();
});
beforeEach(() => aws.reset());

test("one command sweeps two accounts and two regions, and only what has leaked goes", async () => {
  await leaked("ci-locked-x7k2p", { "teardown.dev/protect": "" }, PLACES[3]);
  await smallCluster(aws, folder.dir, "ci-young-x7k2p", {}, PLACES[1]);
  await leaked("city-x7k2p");
  const kept = await leaked("ci-kept-x7k2p");
  const Bucket = "ci-kept-x7k2p-image-registry";
  await aws.api("s3").create_bucket({ Bucket });
  const TagSet = [{ Key: "kubernetes.io/cluster/ci-kept-x7k2p", Value: "owned" }];
  await aws.api("s3").put_bucket_tagging({ Bucket, Tagging: { TagSet } });
  await run(["destroy", "cluster", "--dir", kept.dir, "--keep", "ec2:volume", "--keep", "s3:bucket"]);
  const before = await inventory();
  for (const [index, place] of PLACES.entries()) await leaked(`ci-${index}-x7k2p`, {}, place);

  const record = join(folder.dir, "record.jsonl");
  const flags = ["--region", WEST, "--role", ROLE, "--delete-data", "--record", record];
  const result = await sweep(...flags, "--expect-account", FIRST, "--expect-account", SECOND);
  expect([result.code, result.report.message]).toEqual([0, "7 clusters in 2 accounts: 4 destroyed, 3 spared."]);
  expect(await inventory()).toEqual(before);
  expect(result.report.clusters.filter(({ decision }) => decision === "destroyed")).toMatchObject(
    PLACES.map((place, index) => ({ ...place, infraID: `ci-${index}-x7k2p`, report: { outcome: "Completed" } })),
  );
  expect(reasonFor(result, "ci-kept-x7k2p")).toBe("all that is left of it is kept");
  const lines = readFileSync(record, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(lines.filter(({ type }) => type === "start").map(({ command }) => command)).toEqual(Array(4).fill("sweep"));

  const { clusters } = (await run(["scan", ...HERE, "--match", "ci-kept-*"])).report;
  expect(clusters).toMatchObject([{ kept: { "ec2:volume": 1, "s3:bucket": 1 } }]);
  expect((await run(["destroy", "cluster", "--dir", kept.dir])).report.deleted).toHaveLength(2);
});

test("what would choose too much, or cannot be honoured, is refused before any call", async () => {
  const libvirt = ["--platform", "libvirt", "--libvirt-uri", "qemu+unix:///system?socket=/nonexistent", ...CHOICE];
  const cases = [
    [[...HERE, "--older-than", "2d"], "--match is missing"],
    [[...HERE, "--match", "ci-*"], "--older-than is missing"],
    [[...HERE, ...CHOICE, "--max-clusters", "0"], "1 or more"],
    [["--platform", "aws", ...CHOICE], "--region is missing"],
    [[...libvirt, "--exclude-tag", "hold"], "--exclude-tag needs tags"],
    [[...libvirt, "--role", ROLE], "--role is not for libvirt"],
    [[...libvirt, "--cost"], "--cost needs --prices"],
  ];
  for (const glob of ["*", "**", "*-*", "?*", "[a-z]*", "*-?????"])
    cases.push([[...HERE, "--match", glob, "--older-than", "2d"], "every name"]);
  for (const [flags, text] of cases) {
    const result = await run(["sweep", ...[flags].flat(), "--yes"], { AWS_REGION: EAST });
    await expectUntouched(result, 2, text);
    expect(result.report.clusters).toEqual([]);
  }
  expect(await aws.calls()).toEqual([]);
});

test("too many clusters, another account, a mistyped rule and no terminal each refuse it whole", async () => {
  for (const name of ["a", "b", "c"]) await leaked(`ci-${name}-x7k2p`, { backup: "true" });
  const tooMany = await sweep("--max-clusters", "2");
  await expectUntouched(tooMany, 5, "3 clusters would go, and --max-clusters is 2");
  expect(tooMany.report.clusters).toHaveLength(3);
  await expectUntouched(await sweep("--role", ROLE, "--expect-account", FIRST), 5, `this is AWS account ${SECOND}`);
  await expectUntouched(await sweep("--keep", "vol-typo"), 5, "neither a kind nor");
  await expectUntouched(await sweep("--keep", "tag:backup=True"), 5, "letter case");
  await expectUntouched(await run(["sweep", ...HERE, ...CHOICE]), 5, "no terminal");
  await expectUntouched(await sweep("--deny-account", FIRST), 0, "3 spared");
  const plan = await sweep("--dry-run");
  await expectUntouched(plan, 0, "3 planned");
  expect(plan.report.clusters[0].report.planned).toHaveLength(5);
});

test("tags spare a cluster: an excluded one, and a date that is ahead or cannot be read", async () => {
  const tags = {
    held: { Hold: "yes" },
    expires: { "teardown.dev/expires": "2999-01-31" },
    prow: { expirationDate: "2999-01-31T12:00+00:00" },
    today: { "teardown.dev/expires": new Date().toISOString().slice(0, 10) },
    unclear: { expirationDate: "03/04/2020" },
    blank: { "teardown.dev/expires": "" },
    expired: { expirationDate: "2020-01-31T12:00+00:00", "teardown.dev/expires": "2020-01-31 12:00" },
  };
  for (const [name, more] of Object.entries(tags)) {
    const { subnet } = await leaked(`ci-${name}`);
    for (const [key, value] of Object.entries(more)) await tag(subnet, key, value);
  }
  const result = await sweep("--exclude-tag", "hold");
  expect(Object.entries(decisions(result)).filter(([, decision]) => decision !== "spared")).toEqual([
    ["ci-expired", "destroyed"],
  ]);
  expect(reasonFor(result, "ci-unclear")).toContain("expirationDate=03/04/2020, which is not a date");
});

test("remains that are only data go only with --delete-data, and undated ones with --include-undated", async () => {
  const volume = await createVolume(aws, ownerTag("ci-data"));
  await aws.backdate(volume, 3);
  await aws.api("ec2").delete_volume({ VolumeId: (await leaked("ci-undated")).volume });
  expect(decisions(await sweep())).toEqual({ "ci-data": "spared", "ci-undated": "spared" });
  expect(decisions(await sweep("--delete-data", "--include-undated"))).toEqual({
    "ci-data": "destroyed",
    "ci-undated": "destroyed",
  });
});

test("a run that cannot mark what it keeps says so, and goes on", async () => {
  const { dir, volume } = await leaked("ci-1");
  await aws.configure({ faults: [{ action: "ec2:CreateTags", code: "UnauthorizedOperation", status: 403 }] });
  const { code, report } = await run(["destroy", "cluster", "--dir", dir, "--keep", volume]);
  expect([code, report.warnings]).toEqual([
    0,
    [expect.stringMatching(`${volume} is kept, but is not marked.*ec2:CreateTags`)],
  ]);
});

test("--grace tags a cluster at one sweep and destroys it at a later one, unless its owner has objected", async () => {
  const [quiet, objecting] = [await leaked("ci-quiet"), await leaked("ci-objecting")];
  await expectUntouched(await sweep("--grace", "1h", "--dry-run"), 0, "2 planned");
  expect(decisions(await sweep("--grace", "1h"))).toEqual({ "ci-quiet": "marked", "ci-objecting": "marked" });
  await aws.forgetCalls();
  for (const flags of [["--grace", "1h"], []]) await expectUntouched(await sweep(...flags), 0, "2 spared");

  const { Tags } = await aws
    .api("ec2")
    .describe_tags({ Filters: [{ Name: "key", Values: ["teardown.dev/sweep-after"] }] });
  expect(Math.abs(Date.parse(Tags[0].Value) - Date.now() - 3_600_000)).toBeLessThan(300_000);
  for (const { ResourceId, Key } of Tags) await tag(ResourceId, Key, "2020-01-01T00:00:00Z");
  await tag(objecting.volume, "teardown.dev/expires", "2999-01-01");
  expect(decisions(await sweep("--grace", "1h"))).toEqual({ "ci-quiet": "destroyed", "ci-objecting": "spared" });
  expect([await exists(quiet.vpc), await exists(objecting.vpc)]).toEqual([false, true]);
});

test("it shows each plan and asks, and then checks again: for a lock, and for data that no plan listed", async () => {
  const [plain, locked, grown] = [await leaked("ci-plain"), await leaked("ci-locked"), await leaked("ci-grown")];
  const terminal = onTerminal(["sweep", ...HERE, ...CHOICE], aws.env);
  await until("the question", () => terminal.screen.includes("[y/N]"));
  expect(terminal.screen).toMatch(
    new RegExp(`ci-plain \\(${FIRST}, ${EAST}\\): 5 resources would be deleted.\\s+ec2:volume +${plain.volume}`),
  );
  await tag(locked.subnet, "teardown.dev/expires", "2999-01-01");
  await createVolume(aws, ownerTag("ci-grown"));
  terminal.type("y\n");
  expect(await terminal.exitCode).toBe(3);
  expect(terminal.screen).toMatch(
    /Destroyed:\s+ci-plain[^]*Spared:\s+ci-locked.*yet to come[^]*Failed:\s+ci-grown.*approved plan/,
  );
  expect(await Promise.all([plain, locked, grown].map(({ vpc }) => exists(vpc)))).toEqual([false, true, true]);
});

test("a cluster of which it saw too little is spared", async () => {
  await leaked("ci-1");
  await aws.configure({ faults: [{ action: "ec2:DescribeSnapshots", code: "InvalidParameterValue", status: 400 }] });
  const result = await sweep();
  await expectUntouched(result, 3, "1 spared");
  expect(reasonFor(result, "ci-1")).toContain("too little of it was seen");
});

test("a listing that fails only at the second look is no success", async () => {
  await leaked("ci-1");
  const terminal = onTerminal(["sweep", ...HERE, ...CHOICE], aws.env);
  await until("the question", () => terminal.screen.includes("[y/N]"));
  await aws.configure({ faults: [{ action: "ec2:DescribeSnapshots", code: "InvalidParameterValue", status: 400 }] });
  terminal.type("y\n");
  expect([await terminal.exitCode, await aws.writes()]).toEqual([3, []]);
  expect(terminal.screen).toMatch(/Spared:\s+ci-1.*too little/);
});

test("a new cluster is young, though old remains have its name", async () => {
  const { subnet } = await leaked("ci-again");
  const machine = { ImageId: "ami-12345678", MinCount: 1, MaxCount: 1, SubnetId: subnet };
  await aws.api("ec2").run_instances({ ...machine, ...tagged("instance", ownerTag("ci-again")) });
  await smallCluster(aws, folder.dir, "ci-kept");
  await aws.backdate(await createVolume(aws, { ...ownerTag("ci-kept"), "teardown.dev/kept": "true" }), 9);
  const result = await sweep();
  await expectUntouched(result, 0, "2 spared");
  for (const name of ["ci-again", "ci-kept"])
    expect(reasonFor(result, name)).toMatch(/^it is only .* old, though older remains have its name$/);
});

test.each([[[]], [["--grace", "1h"]]])(
  "a tag that comes during the question spares the cluster in each of its regions, with %j",
  async (flags) => {
    const parts = { "ci-east": PLACES[0], "ci-west": PLACES[1] };
    const subnets = [];
    for (const [name, where] of Object.entries(parts))
      for (const place of PLACES.slice(0, 2)) {
        const { subnet } = await leaked(name, {}, place);
        if (place === where) subnets.push([subnet, where]);
      }
    const terminal = onTerminal(["sweep", ...HERE, "--region", WEST, ...CHOICE, ...flags], aws.env);
    await until("the question", () => terminal.screen.includes("[y/N]"));
    for (const [subnet, where] of subnets)
      await aws
        .api("ec2", where)
        .create_tags({ Resources: [subnet], Tags: [{ Key: "teardown.dev/protect", Value: "" }] });
    terminal.type("y\n");
    expect([await terminal.exitCode, await aws.writes()]).toEqual([0, []]);
    expect(terminal.screen).toContain("4 spared");
  },
);

test("a bucket in another region is said to go with its cluster, and what is kept is not counted as swept", async () => {
  const { volume } = await leaked("ci-1-x7k2p");
  const [s3, Bucket] = [aws.api("s3", PLACES[1]), "ci-1-x7k2p-image-registry"];
  await s3.create_bucket({ Bucket, CreateBucketConfiguration: { LocationConstraint: WEST } });
  const TagSet = [{ Key: "kubernetes.io/cluster/ci-1-x7k2p", Value: "owned" }];
  await s3.put_bucket_tagging({ Bucket, Tagging: { TagSet } });
  const { report } = await sweep("--region", WEST, "--keep", volume);
  expect(report.clusters).toMatchObject([
    { region: EAST, decision: "destroyed", usage: [] },
    { region: WEST, decision: "destroyed", reason: `it goes with the cluster in ${EAST}` },
  ]);
  expect((await s3.list_buckets()).Buckets).toEqual([]);
});

test("a blocked cluster and an account that fails stop no other", async () => {
  const [blocked] = [await leaked("ci-blocked"), await leaked("ci-free"), await leaked("ci-far", {}, PLACES[2])];
  await aws.api("ec2").run_instances({ ImageId: "ami-12345678", MinCount: 1, MaxCount: 1, SubnetId: blocked.subnet });
  const config = join(folder.dir, "config");
  const keys = (key) => `aws_access_key_id = ${key}\naws_secret_access_key = dummy`;
  writeFileSync(
    config,
    `[profile wrong]\n${keys("AKIAINVALID")}\n[profile keys]\n${keys("AKIATEST")}\n[profile far]\nrole_arn = ${ROLE}\nsource_profile = keys\n`,
  );
  const profiles = ["wrong", "absent", "keys", "far"].flatMap((name) => ["--profile", name]);
  const result = await run(["sweep", ...HERE, ...CHOICE, "--yes", ...profiles], { AWS_CONFIG_FILE: config });
  expect([result.code, decisions(result)]).toEqual([
    3,
    { "ci-blocked": "failed", "ci-free": "destroyed", "ci-far": "destroyed" },
  ]);
  expect(result.report.clusters).toHaveLength(3);
  expect(new Set(result.report.unchecked.map(({ account }) => account))).toEqual(
    new Set(["profile wrong", "profile absent"]),
  );
  expect((await run(["sweep", ...HERE, ...CHOICE, "--yes"], { AWS_ACCESS_KEY_ID: "AKIAINVALID" })).code).toBe(4);
});

test("a signal stops every cluster, and the report says how each stands", async () => {
  await leaked("ci-1");
  await aws.configure({ faults: [{ action: "ec2:DeleteVpc$", code: "DependencyViolation", status: 400 }] });
  const { child, done } = start(["sweep", ...HERE, ...CHOICE, "--yes", "-o", "json"], { env: aws.env });
  await until("DeleteVpc", async () => (await aws.writes()).some(({ action }) => action === "ec2:DeleteVpc"));
  child.kill("SIGTERM");
  const { code, stdout } = await done;
  expect([code, JSON.parse(stdout)]).toMatchObject([143, { outcome: "Cancelled", clusters: [{ decision: "failed" }] }]);
});

describe("scan", () => {
  test("lists each account and region that is named, and its metadata refuses other credentials", async () => {
    for (const [index, place] of PLACES.entries()) await leaked(`ci-${index}`, {}, place);
    const dir = join(folder.dir, "found");
    const { code, report } = await run(["scan", ...HERE, "--region", WEST, "--role", ROLE, "--write-metadata", dir]);
    expect([code, report.clusters]).toMatchObject([
      0,
      PLACES.map((place, index) => ({ ...place, infraID: `ci-${index}` })),
    ]);
    await expectUntouched(
      await run(["destroy", "cluster", "--dir", join(dir, "ci-2")]),
      5,
      `Expected account ${SECOND}`,
    );
    await expectUntouched(
      await run(["destroy", "cluster", "--dir", join(dir, "ci-2"), "--expect-account", FIRST]),
      5,
      "the metadata is of",
    );
    await expectUntouched(await run(["scan", ...HERE, "--expect-account", SECOND]), 5, "Expected account");
    expect((await run(["destroy", "cluster", "--dir", join(dir, "ci-1")])).report.outcome).toBe("Completed");
  });
});
