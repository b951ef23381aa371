import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "@jest/globals";
import { address, bucket, named, profile, role, volume } from "./build.js";
import * as world from "./world.js";
import { ACCOUNT, aws, besideNeighbour, destroy, entryOf, expectAsBefore, expectOutcome, ID, ids } from "./world.js";
import { metadataDir, NEIGHBOUR, newFolder, OWNED, OWNER_KEY, run, SMALL } from "./world.js";

world.useAws();

function folderWith(bytes) {
  const dir = newFolder();
  writeFileSync(join(dir, "metadata.json"), bytes);
  return dir;
}

describe("a cluster in three zones whose install failed", () => {
  let before, seeded, dir, text, plan;
  beforeAll(async () => {
    await besideNeighbour("--bootstrap");
    before = await aws.inventory();
    text = readFileSync(join(await aws.seed(ID, "--bootstrap"), "metadata.json"), "utf8");
    seeded = (await aws.inventory()).filter((line) => !before.includes(line));
    // As the kubelet lays out a ConfigMap.
    dir = newFolder();
    mkdirSync(join(dir, "..2026_01_01"));
    writeFileSync(join(dir, "..2026_01_01/metadata.json"), text, { mode: 0o444 });
    symlinkSync("..2026_01_01", join(dir, "..data"));
    symlinkSync("..data/metadata.json", join(dir, "metadata.json"));
  });

  test("a dry run writes nothing, and gives the evidence for each of its resources and no other", async () => {
    plan = expectOutcome(await destroy(dir, "--dry-run", "--expect-account", ACCOUNT), "Planned").planned;
    expect(await aws.writes()).toEqual([]);
    const whole =
      /^(ec2:(?!.*(rule|route |association|attachment|security-group|route-table))|iam:(role|user|instance-profile) |s3:bucket)/;
    const expected = seeded.filter((line) => whole.test(line)).map((line) => line.split(" ")[1]);
    expect(expected.length).toBeGreaterThan(50);
    expect(expected.filter((id) => !entryOf(plan, id))).toEqual([]);
    expect(plan.filter(({ id }) => before.some((line) => line.split(" ")[1] === id))).toEqual([]);
    expect(plan.filter(({ evidence }) => !evidence || evidence.startsWith("no evidence"))).toEqual([]);
    expect(entryOf(plan, await named("master-0"))).toMatchObject({
      kind: "ec2:instance",
      name: `${ID}-master-0`,
      evidence: expect.stringContaining(`${OWNER_KEY}=owned`),
    });
  });

  test("its metadata.json as Windows saves it gives the same plan", async () => {
    const typed = JSON.stringify(JSON.parse(text), null, 2)
      .replace("infraID", "InfraId")
      .replace('"us-east-1"', '" us-east-1 "');
    const saved = Buffer.from(`\ufeff${typed.replaceAll("\n", "\r\n")}`, "utf16le");
    expect(ids(expectOutcome(await destroy(folderWith(saved), "--dry-run"), "Planned").planned)).toEqual(ids(plan));
  });

  test("listings that come in pages of two give the same plan", async () => {
    await aws.configure({ page: 2 });
    const result = await destroy(dir, "--dry-run");
    await aws.calm();
    expect(ids(expectOutcome(result, "Planned").planned)).toEqual(ids(plan));
  });

  test("a broken file is named with its cause before any call", async () => {
    await aws.forgetCalls();
    const broken = folderWith(text.replace('"region":"us-east-1",', ""));
    const { message } = expectOutcome(await destroy(broken), "InvalidInput");
    expect(message).toContain(join(broken, "metadata.json"));
    expect(message).toContain("region");
    expect(await aws.calls()).toEqual([]);
  });

  test("a wrong key fails at once, and is not retried", async () => {
    await aws.forgetCalls();
    const result = await run(["destroy", "cluster", "--dir", dir], { AWS_ACCESS_KEY_ID: "AKIAINVALID" });
    expectOutcome(result, "AuthenticationFailed");
    expect(await aws.calls()).toHaveLength(1);
    expect(result.stdout + result.stderr).not.toContain("dummy-secret-key");
  });

  test("credentials of another account than the expected one are refused", async () => {
    expect(expectOutcome(await destroy(dir, "--expect-account", "999988887777"), "Refused").message).toContain(ACCOUNT);
    expect(await aws.writes()).toEqual([]);
  });

  test("it is gone after a run with slow deletions, which stops the machines first and is refused nothing", async () => {
    await aws.configure({ slow: 0.08 });
    const result = await destroy(dir);
    const report = expectOutcome(result, "Completed");
    await expectAsBefore(before);
    expect(ids(report.deleted)).toEqual(ids(plan));
    expect(report).toMatchObject({
      target: { infraID: ID, account: ACCOUNT },
      kept: [],
      remaining: [],
      unchecked: [],
      warnings: [],
    });
    const writes = await aws.writes();
    expect(writes[0].action).toBe("ec2:TerminateInstances");
    expect(writes.filter((call) => call.status >= 400)).toEqual([]);
    expect(result.stderr).not.toMatch(/error|warn/i);
    expect(readdirSync(dir)).toContain("metadata.json");
  });
});

describe("a cluster in eu-west-1 whose metadata.json is lost", () => {
  const flags = (region) => ["destroy", "cluster", "--platform", "aws", "--region", region, "--infra-id", ID];
  let before;
  beforeAll(async () => {
    await besideNeighbour("--region", "eu-west-1");
    before = await aws.inventory("eu-west-1");
    await aws.seed(ID, "--region", "eu-west-1", "--cluster-api", ...SMALL);
  });

  test("is not destroyed without --yes or a terminal", async () => {
    expect(expectOutcome(await run(flags("eu-west-1")), "Refused").message).toContain("--yes");
    expect(await aws.writes()).toEqual([]);
  });

  test("keeps its roles and zone when the region is wrong, and the right one is named", async () => {
    expect(expectOutcome(await run([...flags("us-east-1"), "--yes"]), "Refused").message).toContain("eu-west-1");
    expect(await aws.writes()).toEqual([]);
  });

  test("is destroyed from flags alone, public records included", async () => {
    expect(await aws.inventory("eu-west-1")).toContainEqual(expect.stringMatching(/record public .* api\.alpha\./));
    expectOutcome(await run([...flags("eu-west-1"), "--yes"]), "Completed");
    await expectAsBefore(before, "eu-west-1");
  });
});

describe("identifiers", () => {
  beforeAll(() => besideNeighbour());

  test("aws-tag-deprovision removes what carries any one of its tags", async () => {
    await volume({ openshiftClusterID: "11111111-2222-4333-8444-555555555556" });
    const before = await aws.inventory();
    await aws.seed(ID, ...SMALL);
    await volume({ openshiftClusterID: "11111111-2222-4333-8444-555555555555" });
    const tags = [`${OWNER_KEY}=owned`, "openshiftClusterID=11111111-2222-4333-8444-555555555555"];
    const hive = [
      "--loglevel",
      "debug",
      "--region",
      "us-east-1",
      "--cluster-domain",
      "alpha.example.com",
      "--creds-dir",
      "/creds",
    ];
    expectOutcome(await run(["aws-tag-deprovision", ...hive, ...tags]), "Completed");
    await expectAsBefore(before);
  });

  test("a file from 2018 finds its cluster by tectonicClusterID", async () => {
    const tags = { tectonicClusterID: "11111111-2222-4333-8444-555555555555" };
    const before = await aws.inventory();
    await volume(tags);
    await bucket("alpha.example.com", tags);
    await profile("alpha-master-profile", await role("alpha-master-role", tags));
    expectOutcome(
      await destroy(metadataDir({ identifier: tags, clusterDomain: undefined }, { infraID: undefined })),
      "Completed",
    );
    await expectAsBefore(before);
  });

  test("--owner-tag reaches what ccoctl made, and only where all its pairs match", async () => {
    const ccoctl = { "openshift.io/cloud-credential-operator/alpha": "owned" };
    await role("alpha-other-team", { ...ccoctl, team: "blue" });
    await address(ccoctl);
    await bucket("alpha-team-red", { team: "red" });
    const before = await aws.inventory();
    const both = { ...ccoctl, team: "red" };
    await role("alpha-openshift-ingress", both);
    await bucket("alpha-oidc", both);
    await address(both);
    await world.iam.create_open_id_connect_provider({
      Url: "https://alpha-oidc.example.com",
      Tags: Object.entries(both).map(([Key, Value]) => ({ Key, Value })),
    });
    const flag = "openshift.io/cloud-credential-operator/alpha=owned,team=red";
    expectOutcome(await destroy(metadataDir(), "--owner-tag", flag), "Completed");
    await expectAsBefore(before);
  });

  test("a tag or name that only resembles the cluster's is no evidence", async () => {
    for (const tags of [
      { [OWNER_KEY]: "Owned" },
      { [OWNER_KEY]: "" },
      { [OWNER_KEY.toUpperCase()]: "owned" },
      { [`${OWNER_KEY}2`]: "owned" },
      { Name: `${ID}-master-0-vol` },
    ]) {
      await volume(tags);
    }
    await role(`${ID}-master-role`);
    await profile(`${ID}-master-profile2`);
    await profile(`${ID}-worker-profile`, undefined, { [`kubernetes.io/cluster/${NEIGHBOUR}`]: "owned" });
    await bucket(`${ID}-image-registry`);
    const before = await aws.inventory();
    await volume(OWNED);
    expect(expectOutcome(await destroy(metadataDir()), "Completed").deleted).toHaveLength(1);
    await expectAsBefore(before);
  });
});
