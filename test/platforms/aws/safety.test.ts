import { beforeEach, expect, test } from "@jest/globals";
import {
  balancer,
  bucket,
  describeInstance,
  image,
  instance,
  named,
  role,
  snapshot,
  subnet,
  tag,
  volume,
  vpc,
} from "./build.js";
import {
  aws,
  besideNeighbour,
  changesSince,
  destroy,
  ec2,
  elbv2,
  entryOf,
  expectAsBefore,
  expectOutcome,
} from "./world.js";
import { ID, ids, kindsIn, metadataDir, OWNED, SMALL, useAws } from "./world.js";

useAws();

let before;
beforeEach(async () => {
  await besideNeighbour();
  before = await aws.inventory();
});

test("a protected machine blocks everything and is named, until --lift-protection", async () => {
  const dir = await aws.seed(ID, ...SMALL);
  const InstanceId = await named("master-1");
  await ec2.modify_instance_attribute({ InstanceId, DisableApiTermination: { Value: true } });
  const { message, remaining } = expectOutcome(await destroy(dir), "Incomplete");
  expect(message).toMatch(new RegExp(`${InstanceId}.*--lift-protection`));
  expect(remaining.find(({ kind }) => kind === "s3:bucket").blockedBy).toMatchObject([{ id: InstanceId }]);
  expect(await aws.writes()).toEqual([]);
  expectOutcome(await destroy(dir, "--lift-protection"), "Completed");
  await expectAsBefore(before);
});

test("a protected load balancer and image block only what they use, until --lift-protection", async () => {
  const home = await subnet(await vpc(OWNED), OWNED);
  const { LoadBalancerArn } = await balancer("guarded", home, OWNED);
  await elbv2.modify_load_balancer_attributes({
    LoadBalancerArn,
    Attributes: [{ Key: "deletion_protection.enabled", Value: "true" }],
  });
  const guarded = await image("guarded", OWNED);
  await ec2.enable_image_deregistration_protection({ ImageId: guarded.id });
  const held = await aws.inventory();
  await volume(OWNED);
  const { remaining } = expectOutcome(await destroy(metadataDir()), "Incomplete");
  await expectAsBefore(held);
  expect(entryOf(remaining, guarded.id).reason).toContain("--lift-protection");
  expect(entryOf(remaining, home).blockedBy).toMatchObject([{ name: "guarded" }]);
  expectOutcome(await destroy(metadataDir(), "--lift-protection"), "Completed");
  await expectAsBefore(before);
});

test("--keep of a root volume keeps it, and a Velero snapshot stays until --delete-backups", async () => {
  const dir = await aws.seed(ID, ...SMALL);
  const root = (await describeInstance(await named("master-0"))).BlockDeviceMappings[0].Ebs.VolumeId;
  const backup = await snapshot({ ...OWNED, "velero.io/backup": "nightly" });
  const { kept, warnings } = expectOutcome(await destroy(dir, "--keep", root), "Completed");
  expect(ids(kept)).toEqual([backup, root]);
  expect(warnings).toEqual([expect.stringMatching(`${backup}.*--delete-backups`)]);
  expect(await changesSince(before)).toEqual({ lost: [], extra: [`ec2:snapshot ${backup}`, `ec2:volume ${root}`] });
  expectOutcome(await destroy(dir, "--delete-backups"), "Completed");
  await expectAsBefore(before);
});

test("an untagged root volume that is kept is found again once its machine is gone", async () => {
  const machine = await instance(await subnet(await vpc(OWNED), OWNED), OWNED);
  const root = (await describeInstance(machine)).BlockDeviceMappings[0].Ebs.VolumeId;
  expect(ids(expectOutcome(await destroy(metadataDir(), "--keep", root), "Completed").kept)).toEqual([root]);
  expect(ids(expectOutcome(await destroy(metadataDir(), "--keep", root, "--dry-run"), "Planned").kept)).toEqual([root]);
  await ec2.delete_volume({ VolumeId: root });
  await expectAsBefore(before);
});

test("kinds, tags and backup marks keep a resource and what it uses", async () => {
  const home = await subnet(await vpc(OWNED), OWNED);
  await instance(home, { ...OWNED, "teardown.dev/keep": "" });
  await bucket("alpha-registry", OWNED);
  await role("alpha-audit", { ...OWNED, hold: "legal" });
  await snapshot({ ...OWNED, "aws:dlm:lifecycle-policy-id": "policy-1" });
  await image("nightly", { ...OWNED, "aws:backup:source-resource": "i-0123" });
  const held = await aws.inventory();
  await role("alpha-other", { ...OWNED, hold: "none" });
  await subnet(await vpc(OWNED), OWNED);
  const keep = ["s3:bucket", "tag:hold=legal", "tag:nothing"].flatMap((rule) => ["--keep", rule]);
  const { kept, warnings } = expectOutcome(await destroy(metadataDir(), ...keep), "Completed");
  await expectAsBefore(held);
  expect(ids(kept)).toEqual(expect.arrayContaining([home, "alpha-audit", "alpha-registry"]));
  expect(warnings).toContainEqual(expect.stringContaining("tag:nothing"));
});

test("an untagged part that is kept keeps its network, and a kept snapshot outlives its image", async () => {
  await tag(await subnet(await vpc(OWNED)), { "teardown.dev/keep": "true" });
  const copy = await image("copy", OWNED);
  await tag(copy.snapshot, { "teardown.dev/keep": "true" });
  const held = await aws.inventory();
  expectOutcome(await destroy(metadataDir()), "Completed");
  expect(await changesSince(held)).toEqual({ lost: [`ec2:image ${copy.id}`], extra: [] });
});

test("skipped kinds are left, and are not reported again as types that teardown does not know", async () => {
  await Promise.all([volume(OWNED), bucket("alpha-registry", OWNED), role("alpha-role", OWNED)]);
  const { unchecked } = expectOutcome(
    await destroy(metadataDir(), "--skip-kind", "s3:bucket", "--skip-kind", "ec2:volume"),
    "Completed",
  );
  expect(unchecked.map(({ kind }) => kind)).toEqual(["s3:bucket", "ec2:volume"]);
  expect(kindsIn((await changesSince(before)).extra)).toEqual(["ec2:volume", "s3:bucket", "s3:object"]);
});
