/** Saved plans, the record and the locks, as a user of the command meets them. */
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "@jest/globals";
import { planIdOf } from "../../../src/operations/plan/format.js";
import { startAws } from "../../support/aws.js";
import { SEALED_ENV, scratch, start, teardown, until } from "../../support/command.js";
import { createVolume, metadataOf, onTerminal, ownerTag, smallCluster, tagged } from "./fixtures.js";

const ID = "prod-live1";
const ACCOUNT = "123456789012";
const NAMED = ["--platform", "aws", "--region", "us-east-1", "--infra-id"];
const folder = scratch();
const [PLAN, RECORD] = [join(folder.dir, "plan.json"), join(folder.dir, "record.jsonl")];
let aws, ec2, prod, neighbour, neighbours;

const run = (flags, env = {}) =>
  teardown(["destroy", "cluster", ...flags, "-o", "json"], { env: { ...aws.env, ...env } });
const destroy = (...flags) => run(["--dir", prod.dir, ...flags]);
const save = (...flags) => destroy("--dry-run", "--out", PLAN, ...flags);
const apply = (...flags) => run(["--plan", PLAN, ...flags]);
const lines = () =>
  readFileSync(RECORD, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
const tag = (id, Key, Value = "") => ec2.create_tags({ Resources: [id], Tags: [{ Key, Value }] });
const untag = (id, Key) => ec2.delete_tags({ Resources: [id], Tags: [{ Key }] });
const exists = async (id) => (await aws.inventory()).some((line) => line.includes(id));

async function expectUntouched({ code, report }, expectedCode, text) {
  expect({ code, message: report.message }).toEqual({ code: expectedCode, message: expect.stringContaining(text) });
  expect(await aws.writes()).toEqual([]);
}

beforeAll(async () => {
  aws = await startAws();
  ec2 = aws.api("ec2");
  await aws.configure({ regions: ["us-east-1"] });
  neighbour = await smallCluster(aws, folder.dir, "test-x7k2p");
  neighbours = await aws.inventory();
});
afterAll(() => {
  aws.stop();
  folder.remove();
});
beforeEach(async () => {
  for (const path of [PLAN, RECORD, join(folder.dir, ID)]) rmSync(path, { recursive: true, force: true });
  prod = await smallCluster(aws, folder.dir, ID);
  await aws.forgetCalls();
});
afterEach(async () => {
  await aws.calm();
  if (String(await aws.inventory()) !== String(neighbours)) await run([...NAMED, ID, "--yes"]);
  expect(await aws.inventory()).toEqual(neighbours);
});

describe("a saved plan", () => {
  test("holds the target, the options and each resource, no secret, and runs from the file alone", async () => {
    const serviceEndpoints = [{ name: "ec2", url: aws.endpoint.replace("//", "//ops:hunter2@") }];
    const metadata = metadataOf(ID);
    writeFileSync(
      join(prod.dir, "metadata.json"),
      JSON.stringify({ ...metadata, password: "hunter2", aws: { ...metadata.aws, serviceEndpoints } }),
    );
    const { report } = await save("--keep", prod.volume);
    const text = readFileSync(PLAN, "utf8");
    expect(text).not.toMatch(new RegExp(`hunter2|${SEALED_ENV.AWS_SECRET_ACCESS_KEY}|${SEALED_ENV.AWS_ACCESS_KEY_ID}`));
    expect(JSON.parse(text)).toMatchObject({
      version: 1,
      id: report.planID,
      target: { platform: "aws", infraID: ID, region: "us-east-1" },
      account: ACCOUNT,
      options: { keep: [prod.volume] },
      planned: expect.arrayContaining(report.planned),
      kept: [{ id: prod.volume, category: "data", sizeBytes: 2 ** 30, evidence: expect.stringContaining(ID) }],
    });
    expect((await save("--keep", prod.volume)).report.planID).toBe(report.planID);

    const done = await apply();
    expect([done.code, done.report.outcome, done.report.planID]).toEqual([0, "Completed", report.planID]);
    expect([await exists(prod.vpc), await exists(prod.volume)]).toEqual([false, true]);
    expect((await apply("--keep", prod.volume, "--region", "us-east-1", "--dir", prod.dir)).code).toBe(0);
  });

  test("refuses each flag that would change what goes, and another cluster's directory", async () => {
    await save();
    const changes = [
      ["--keep", "ec2:volume"],
      ["--skip-kind", "s3:bucket"],
      ["--owner-tag", "kubernetes.io/cluster/test-x7k2p=owned"],
      ["--lift-protection"],
      ["--delete-backups"],
      ["--delete-retained"],
      ["--region", "us-west-2"],
      ["--infra-id", "test-x7k2p"],
    ];
    for (const flags of changes) await expectUntouched(await apply(...flags), 2, flags[0]);
    await expectUntouched(await apply("--dir", neighbour.dir), 2, "is not the plan's");
    await expectUntouched(await apply("--hosted-zone-role", "arn:aws:iam::222222222222:role/dns"), 2, "hostedZoneRole");
  });

  test("takes the directory that it was made from, though flags added to that", async () => {
    await save("--cluster-name", "prod", "--base-domain", "example.com");
    expect((await apply("--dir", prod.dir)).report.outcome).toBe("Completed");
  });

  test("refuses another account", async () => {
    await save();
    const config = join(prod.dir, "config");
    const keys = "aws_access_key_id = AKIATEST\naws_secret_access_key = dummy";
    writeFileSync(
      config,
      `[profile other]\nrole_arn = arn:aws:iam::222222222222:role/r\nsource_profile = keys\n[profile keys]\n${keys}\n`,
    );
    const env = {
      AWS_CONFIG_FILE: config,
      AWS_PROFILE: "other",
      AWS_ACCESS_KEY_ID: undefined,
      AWS_SECRET_ACCESS_KEY: undefined,
    };
    await expectUntouched(
      await run(["--plan", PLAN], env),
      5,
      `made in AWS account ${ACCOUNT}, region us-east-1, but this is AWS account 2222`,
    );
  });

  test("is refused if it is damaged, and not if an editor has only saved it again", async () => {
    await save();
    const text = readFileSync(PLAN, "utf8");
    const damaged = {
      "cut short": text.slice(0, -40),
      "no longer matches its ID": text.replace(prod.volume, neighbour.volume),
      "not version 1": text.replace('"version": 1', '"version": 2'),
      "not a saved plan": JSON.stringify(metadataOf(ID)),
      "kept is missing": text.replace('"kept"', '"held"'),
    };
    for (const [cause, content] of Object.entries(damaged)) {
      writeFileSync(PLAN, content);
      await expectUntouched(await apply(), 2, cause);
    }
    await expectUntouched(await run(["--plan", join(folder.dir, "absent.json")]), 2, "absent.json cannot be read");
    const pretty = JSON.stringify(JSON.parse(text), undefined, "\t").replaceAll("\n", "\r\n");
    for (const content of [`\ufeff${pretty}`, Buffer.from(`\ufeff${text}`, "utf16le")]) {
      writeFileSync(PLAN, content);
      await expectUntouched(await apply("--dry-run"), 0, "would be deleted");
    }
  });

  test("is no evidence, even with a right ID", async () => {
    await save();
    const plan = JSON.parse(readFileSync(PLAN, "utf8"));
    plan.planned.push({ ...plan.planned[0], id: neighbour.volume });
    writeFileSync(PLAN, JSON.stringify({ ...plan, id: planIdOf(plan) }));
    await untag(prod.volume, `kubernetes.io/cluster/${ID}`);
    expect((await apply()).code).toBe(0);
    expect([await exists(neighbour.volume), await exists(prod.volume)]).toEqual([true, true]);
    await ec2.delete_volume({ VolumeId: prod.volume });
  });

  test("covers a new machine with its boot disk, but not with --exact, nor with a second disk", async () => {
    await save();
    const machine = { ImageId: "ami-12345678", MinCount: 1, MaxCount: 1, SubnetId: prod.subnet };
    const [{ InstanceId }] = (await ec2.run_instances({ ...machine, ...tagged("instance", ownerTag(ID)) })).Instances;
    await expectUntouched(await apply("--exact"), 5, InstanceId);
    const VolumeId = await createVolume(aws, ownerTag(ID));
    await ec2.attach_volume({ VolumeId, InstanceId, Device: "/dev/sdf" });
    const refused = await apply();
    await expectUntouched(refused, 5, VolumeId);
    expect(refused.report.unapproved).toHaveLength(1);
    await ec2.detach_volume({ VolumeId, InstanceId, Device: "/dev/sdf" });
    await ec2.delete_volume({ VolumeId });
    const { code, report } = await apply();
    expect(code).toBe(0);
    expect(report.deleted.filter(({ category }) => category === "machines").map(({ kind }) => kind)).toEqual([
      "ec2:instance",
      "ec2:volume",
    ]);
  });

  test("is not written without --dry-run, over another file, or from a partial look", async () => {
    await expectUntouched(await destroy("--out", PLAN), 2, "--out needs --dry-run");
    await expectUntouched(await destroy("--dry-run", "--out", join(prod.dir, "metadata.json")), 2, "not a saved plan");
    await expectUntouched(
      await destroy("--dry-run", "--out", join(prod.dir, "absent/plan.json")),
      2,
      "cannot be written",
    );
    await aws.configure({ faults: [{ action: "ec2:DescribeVolumes", code: "UnauthorizedOperation", status: 403 }] });
    const { code, report } = await save();
    expect([code, existsSync(PLAN)]).toEqual([3, false]);
    expect(report.warnings).toContain(`No plan was saved in ${PLAN}.`);
  });
});

test("a volume that is made while the prompt is open refuses the run", async () => {
  const terminal = onTerminal(["destroy", "cluster", ...NAMED, ID], aws.env);
  await until("the question", () => terminal.screen.includes("[y/N]"));
  const late = await createVolume(aws, ownerTag(ID));
  await new Promise((resolve) => setTimeout(resolve, 2100));
  terminal.type("y\n");
  expect(await terminal.exitCode).toBe(5);
  expect(terminal.screen.split("Not in the approved plan:")[1]).toContain(late);
  expect(await aws.writes()).toEqual([]);
});

describe("the record", () => {
  test("has who, what and why, then each write and its result, then the outcome", async () => {
    const machine = { ImageId: "ami-12345678", MinCount: 1, MaxCount: 1, SubnetId: prod.subnet };
    const [{ InstanceId }] = (await ec2.run_instances({ ...machine, ...tagged("instance", ownerTag(ID)) })).Instances;
    const { planID } = (await save()).report;
    writeFileSync(RECORD, '{"type":"write","tor');
    const reason = 'CHG-1042 "quoted"\n{"type":"outcome"}';
    const { report } = await destroy("--record", RECORD, "--reason", reason);
    const [torn, ...rest] = readFileSync(RECORD, "utf8").trimEnd().split("\n");
    const all = rest.map((line) => JSON.parse(line));
    expect(torn).toBe('{"type":"write","tor');
    expect(all[0]).toMatchObject({
      type: "start",
      version: 1,
      command: "destroy cluster",
      caller: expect.stringContaining(`::${ACCOUNT}:`),
      target: { infraID: ID },
      options: { timeoutMs: 3_600_000 },
      approval: "none",
      planID,
      reason,
    });
    expect(all.at(-1)).toMatchObject({ type: "outcome", outcome: "Completed", deleted: report.deleted.length });
    const ofType = (wanted) => all.filter(({ type }) => type === wanted);
    const answered = ofType("write").map(
      ({ seq, action }) => `${action} ${ofType("result").find((one) => one.seq === seq).requestID}`,
    );
    expect(new Set(answered)).toEqual(new Set((await aws.writes()).map((call) => `${call.action} ${call.requestID}`)));
    expect(ofType("write")[0].resources).toMatchObject([
      {
        id: InstanceId,
        evidence: expect.stringContaining(ID),
        takes: expect.arrayContaining([expect.objectContaining({ kind: "ec2:volume" })]),
      },
    ]);
    expect(ofType("deleted").map(({ resource }) => resource)).toEqual(report.deleted);
  });

  test("has a write that was under way at SIGKILL", async () => {
    await aws.configure({ faults: [{ action: "ec2:DeleteVpc$", hang: 3 }] });
    const running = start(["destroy", "cluster", "--dir", prod.dir, "--record", RECORD], { env: aws.env });
    await until("DeleteVpc", async () => (await aws.writes()).some(({ action }) => action === "ec2:DeleteVpc"));
    running.child.kill("SIGKILL");
    await running.done;
    const sent = lines().filter(({ type }) => type === "write");
    const actions = (calls) => calls.map(({ action }) => action).sort((a, b) => a.localeCompare(b));
    expect(actions(sent)).toEqual(actions(await aws.writes()));
    await until("the VPC to go", async () => !(await exists(prod.vpc)));
  });

  test("that cannot be opened stops the run before it begins", async () => {
    for (const path of [join(folder.dir, "absent/record.jsonl"), folder.dir, "/dev/null", "-"])
      await expectUntouched(await destroy("--record", path), 2, "cannot be written");
    await expectUntouched(await destroy("--reason", "CHG-1042"), 2, "needs --record");
  });

  test("that fails on the way stops it there", async () => {
    await aws.configure({ faults: [{ action: "ec2:DeleteSubnet$", hang: 2 }] });
    const running = destroy("--record", RECORD);
    await until("DeleteSubnet", async () => (await aws.writes()).some(({ action }) => action === "ec2:DeleteSubnet"));
    rmSync(RECORD);
    const { code, report } = await running;
    expect([code, await exists(prod.vpc)]).toEqual([3, true]);
    expect(report.message).toContain("cannot be written: it has been removed. Nothing more was deleted.");
  });

  test("is kept by the other destroying commands too, and has a refusal", async () => {
    const flags = ["--record", RECORD, "--deny-account", ACCOUNT];
    await teardown(["destroy", "bootstrap", "--dir", prod.dir, "--force", ...flags], { env: aws.env });
    await teardown(["aws-tag-deprovision", `kubernetes.io/cluster/${ID}=owned`, ...flags], { env: aws.env });
    expect(lines().map(({ command, outcome }) => command ?? outcome)).toEqual([
      "destroy bootstrap",
      "Refused",
      "aws-tag-deprovision",
      "Refused",
    ]);
  });
});

test("the log is added to the installer's, in its directory alone", async () => {
  const log = join(prod.dir, ".openshift_install.log");
  await destroy("--keep", "ec2:volume", "--keep", "ec2:vpc");
  writeFileSync(join(prod.dir, ".openshift_install_state.json"), "{}");
  await destroy("--dry-run");
  expect(existsSync(log)).toBe(false);
  appendFileSync(log, 'time="2026-01-01T00:00:00Z" level=info msg="Install complete!"\n');
  await tag(prod.volume, "Name", 'two\nlines"');
  expect((await destroy()).code).toBe(0);
  const written = readFileSync(log, "utf8").trimEnd().split("\n");
  for (const line of written) expect(line).toMatch(/^time="[\d-]+T[\d:]+Z" level=info msg="([^"\\]|\\.)*"$/);
  expect(written.join()).toMatch(new RegExp(`Install complete.*Deleted ec2:vpc ${prod.vpc}.*Completed: `));
});

describe("a lock", () => {
  test("on any resource refuses whatever the flags, but not a bootstrap run", async () => {
    await save();
    await tag(prod.subnet, "teardown.dev/protect");
    await expectUntouched(await destroy("--lift-protection", "--keep", prod.subnet), 5, `ec2:subnet ${prod.subnet}`);
    await expectUntouched(await apply(), 5, "locked");
    const skipping = await destroy("--dry-run", "--skip-kind", "ec2:subnet");
    expect(skipping.report.warnings).toEqual([expect.stringContaining("lock on ec2:subnet would go unseen")]);

    const bootstrap = await createVolume(aws, {
      ...ownerTag(ID),
      Name: `${ID}-bootstrap-vol`,
      "teardown.dev/protect": "",
    });
    const { code } = await teardown(["destroy", "bootstrap", "--dir", prod.dir, "--force"], { env: aws.env });
    expect([code, await exists(bootstrap)]).toEqual([0, false]);
    await untag(prod.subnet, "teardown.dev/protect");
  });

  test("on an account comes from the flag and the variable alike, and covers a hosted zone's", async () => {
    await expectUntouched(
      await destroy("--deny-account", "1", "--deny-account", "1234-5678-9012"),
      5,
      "denied accounts",
    );
    for (const list of [`1, ${ACCOUNT}`, `1\n${ACCOUNT}\r\n`, `["${ACCOUNT}"]`]) {
      const result = await run(["--dir", prod.dir, "--deny-account", "2"], { TEARDOWN_DENY_ACCOUNTS: list });
      await expectUntouched(result, 5, `Account ${ACCOUNT}`);
    }
    const role = ["--hosted-zone-role", "arn:aws:iam::222222222222:role/dns"];
    await expectUntouched(await destroy(...role, "--deny-account", "222222222222"), 5, "Account 222222222222");
  });
});

test("nothing found names a near miss, and no other cluster", async () => {
  const near = await run([...NAMED, "prod", "--yes"]);
  await expectUntouched(near, 0, `prod is not ${ID}, which is there.`);
  expect(near.report.message).not.toContain("test-x7k2p");
  expect((await run([...NAMED, "stage", "--yes"])).report.message).toMatch(/region us-east-1\.$/);
});
