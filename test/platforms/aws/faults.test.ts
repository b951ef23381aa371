import { beforeEach, expect, test } from "@jest/globals";
import { start, until } from "../../support/command.js";
import { bucket, image, instance, named, role, subnet, tagList, volume, vpc } from "./build.js";
import { refusal, startProxy } from "./proxy.js";
import {
  aws,
  besideNeighbour,
  changesSince,
  destroy,
  ec2,
  entryOf,
  expectAsBefore,
  expectOutcome,
  ID,
} from "./world.js";
import { kindsIn, metadataDir, OWNED, OWNER_KEY, run, SMALL, useAws, ZONE } from "./world.js";

useAws();

let before;
beforeEach(async () => {
  await besideNeighbour();
  before = await aws.inventory();
});

const deny = (action, code = "AccessDenied") => aws.configure({ faults: [{ action, code, status: 403 }] });

test("server errors, lost replies, throttling and stale tags leave nothing behind", async () => {
  const dir = await aws.seed(ID, "--bootstrap");
  const faults = [
    { action: ".", rate: 0.1, code: "InternalError", status: 500 },
    { action: ".", rate: 0.05, drop: true },
  ];
  await aws.configure({ slow: 0.03, throttle: true, stale: true, faults });
  const report = expectOutcome(await destroy(dir), "Completed");
  await expectAsBefore(before);
  expect(report.remaining).toEqual([]);
  expect((await aws.calls()).filter((call) => call.status === 500).length).toBeGreaterThan(5);
  await aws.configure({ faults: [] });
  expectOutcome(await destroy(dir), "NothingFound");
});

test("runs that are killed while record changes are refused keep what leads to the records and the snapshot", async () => {
  const dir = await aws.seed(ID, ...SMALL);
  await image("rhcos-copy", OWNED);
  await aws.configure({ slow: 0.02, faults: [{ action: "route53:POST rrset", code: "PriorRequestNotComplete" }] });
  let running, writesLeft;
  const proxy = await startProxy(({ write }) => {
    if (!write || writesLeft-- > 0) return undefined;
    running.child.kill("SIGKILL");
    return "drop";
  });
  for (writesLeft of [3, 6, 9, 12]) {
    running = start(["destroy", "cluster", "--dir", dir, "--timeout", "150s"], { env: proxy.env });
    expect((await running.done).signal).toBe("SIGKILL");
  }
  proxy.stop();
  expect((await aws.calls()).filter((call) => call.action === "route53:POST rrset")).not.toEqual([]);
  await aws.configure({ faults: [] });
  expectOutcome(await destroy(dir), "Completed");
  await expectAsBefore(before);
}, 400_000);

test("a cluster that creates volumes until its machines stop, and replaces a machine, leaves none", async () => {
  const dir = await aws.seed(ID, ...SMALL);
  const home = await named(`private-${ZONE}`, "subnet");
  const Filters = [
    { Name: `tag:${OWNER_KEY}`, Values: ["owned"] },
    { Name: "instance-state-name", Values: ["running", "shutting-down"] },
  ];
  let replacement;
  const proxy = await startProxy(async ({ action }) => {
    if (action === "TerminateInstances") replacement ??= await instance(home, OWNED);
  });
  await aws.configure({ slow: 0.06 });
  const result = run(["destroy", "cluster", "--dir", dir], proxy.env);
  let created = 0;
  await until(
    "the machines to stop",
    async () => {
      await volume(OWNED);
      created++;
      await new Promise((resolve) => setTimeout(resolve, 300));
      return (await ec2.describe_instances({ Filters })).Reservations.length === 0;
    },
    150_000,
  );
  const { deleted } = expectOutcome(await result, "Completed");
  proxy.stop();
  expect(created).toBeGreaterThan(2);
  expect(entryOf(deleted, replacement)).toBeDefined();
  const writes = proxy.seen.filter(({ write }) => write);
  const firstOther = writes.findIndex(({ action }) => action !== "TerminateInstances");
  expect(writes.slice(0, firstOther).some(({ body }) => body.includes(replacement))).toBe(true);
  await expectAsBefore(before);
});

test("a tagged SQS queue is named as remaining, and the rest goes", async () => {
  const dir = await aws.seed(ID, ...SMALL);
  await aws.api("sqs").create_queue({ QueueName: "alpha-interruptions", tags: OWNED });
  const { remaining, message } = expectOutcome(await destroy(dir), "Incomplete");
  expect(remaining).toHaveLength(1);
  expect(JSON.stringify(remaining[0])).toMatch(/sqs.*alpha-interruptions/);
  expect(message).toContain("alpha-interruptions");
  await expectAsBefore(before);
});

test("a denied IAM listing is unchecked and names the action, the VPC still goes, and --skip-kind succeeds", async () => {
  const dir = await aws.seed(ID, ...SMALL);
  await deny("^iam:(List|GetAccountAuthorizationDetails)");
  const { unchecked } = expectOutcome(await destroy(dir), "Incomplete");
  expect(unchecked).toContainEqual({ kind: "iam:role", reason: expect.stringMatching(/iam:(List|Get)\w+/) });
  const { lost, extra } = await changesSince(before);
  expect(lost).toEqual([]);
  expect(kindsIn(extra).filter((kind) => !kind.startsWith("iam:"))).toEqual([]);
  const skipped = await destroy(dir, ...unchecked.flatMap(({ kind }) => ["--skip-kind", kind]));
  expect(skipped.code).toBe(0);
  expect(skipped.report.unchecked.map(({ kind }) => kind)).toEqual(unchecked.map(({ kind }) => kind));
});

test("nothing is deleted while the machines cannot be listed", async () => {
  const dir = await aws.seed(ID, ...SMALL);
  await deny("^ec2:DescribeInstances$", "UnauthorizedOperation");
  const { unchecked } = expectOutcome(await destroy(dir), "Incomplete");
  expect(unchecked).toContainEqual({ kind: "ec2:instance", reason: expect.stringContaining("ec2:DescribeInstances") });
  expect(await aws.writes()).toEqual([]);
});

test("a denied deletion names the action to grant, holds what the resource uses, and stops nothing else", async () => {
  const network = await vpc(OWNED);
  const held = await subnet(network, OWNED);
  await role("alpha-role", OWNED);
  await deny("^ec2:DeleteSubnet$", "UnauthorizedOperation");
  const { remaining } = expectOutcome(await destroy(metadataDir()), "Incomplete");
  expect(entryOf(remaining, held).reason).toContain("ec2:DeleteSubnet");
  expect(entryOf(remaining, network).blockedBy).toMatchObject([{ id: held }]);
  expect(await aws.inventory()).not.toContain("iam:role alpha-role");
});

test("credentials that expire during the run end it as an authentication failure", async () => {
  await volume(OWNED);
  await aws.configure({ faults: [{ action: "^ec2:DeleteVolume", code: "ExpiredToken", status: 400 }] });
  expectOutcome(await destroy(metadataDir()), "AuthenticationFailed");
});

const destroyThrough = async (intercept) => {
  const proxy = await startProxy(intercept);
  const result = await run(["destroy", "cluster", "--dir", metadataDir(), "--timeout", "100s"], proxy.env);
  proxy.stop();
  return result;
};

test("one AuthFailure on a listing and one on a deletion do not end the run", async () => {
  await volume(OWNED);
  const toFail = new Set(["DescribeVolumes", "DeleteVolume"]);
  expectOutcome(
    await destroyThrough(({ action }) => toFail.delete(action) && refusal("ec2", "AuthFailure", 401)),
    "Completed",
  );
  expect(toFail.size).toBe(0);
  await expectAsBefore(before);
});

test("a proxy's page or an empty body with status 200 is neither a listing nor a deletion", async () => {
  const [disk] = await Promise.all([volume(OWNED), bucket("alpha-registry", OWNED)]);
  const pages = { ec2: { status: 200, body: "<html><body>Sign in</body></html>" }, s3: { status: 200, body: "" } };
  const { unchecked } = expectOutcome(await destroyThrough(({ service }) => pages[service]), "Incomplete");
  expect(unchecked).toContainEqual({ kind: "ec2:volume", reason: expect.stringMatching(/127.0.0.1.*HTTP 200/) });
  expect(unchecked).toContainEqual({ kind: "s3:bucket", reason: expect.stringContaining("is empty") });

  const isDeletion = ({ action, method }) => action === "DeleteVolume" || method === "DELETE";
  const report = expectOutcome(await destroyThrough((call) => isDeletion(call) && pages[call.service]), "Incomplete");
  expect(report.deleted).toEqual([]);
  expect(entryOf(report.remaining, disk).reason).toContain("DeleteVolume");
  expect(entryOf(report.remaining, "alpha-registry").reason).toContain("DeleteBucket");
});

test("an object under a legal hold is named as the cause, and the other objects go", async () => {
  const [s3, Bucket] = [aws.api("s3"), "alpha-audit"];
  await s3.create_bucket({ Bucket, ObjectLockEnabledForBucket: true });
  await s3.put_bucket_tagging({ Bucket, Tagging: { TagSet: tagList(OWNED) } });
  await s3.put_object({ Bucket, Key: "free", Body: "x" });
  await s3.put_object({ Bucket, Key: "held", Body: "x", ObjectLockLegalHoldStatus: "ON" });
  const { reason } = entryOf(expectOutcome(await destroy(metadataDir()), "Incomplete").remaining, Bucket);
  expect(reason).toMatch(/held.*legal hold/);
  expect(reason).not.toContain("grant");
  expect((await s3.list_object_versions({ Bucket })).Versions.map(({ Key }) => Key)).toEqual(["held"]);
});

test("what the tagging API remembers is confirmed with the service that owns it", async () => {
  await aws.configure({ stale: true });
  const s3 = aws.api("s3");
  await bucket("reused", OWNED, []);
  const untagged = await volume(OWNED);
  await aws.api("resourcegroupstaggingapi").get_resources();
  await s3.delete_bucket({ Bucket: "reused" });
  await bucket("reused");
  await ec2.delete_tags({ Resources: [untagged], Tags: tagList(OWNED) });
  expectOutcome(await destroy(metadataDir()), "NothingFound");
  expect(await aws.writes()).toEqual([]);
});

test("what the tagging API has not yet heard of is found all the same", async () => {
  const dir = await aws.seed(ID, ...SMALL);
  const proxy = await startProxy(
    ({ service }) => service === "tagging" && { status: 200, body: '{"ResourceTagMappingList":[]}' },
  );
  const result = await run(["destroy", "cluster", "--dir", dir], proxy.env);
  proxy.stop();
  expectOutcome(result, "Completed");
  await expectAsBefore(before);
});
