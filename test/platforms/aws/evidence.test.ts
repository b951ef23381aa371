import { beforeEach, expect, test } from "@jest/globals";
import { balancer, bucket, group, image, instance, profile, role, snapshot, subnet, tag, tagList } from "./build.js";
import { targetGroup, volume, vpc } from "./build.js";
import { aws, besideNeighbour, changesSince, destroy, ec2, efs, entryOf, expectAsBefore } from "./world.js";
import {
  expectOutcome,
  ID,
  ids,
  metadataDir,
  NEIGHBOUR,
  OWNED,
  OWNER_KEY,
  run,
  SHARED,
  THEIRS,
  useAws,
} from "./world.js";

useAws();
beforeEach(() => besideNeighbour());

const PROVIDER = { [`sigs.k8s.io/cluster-api-provider-aws/cluster/${ID}`]: "owned" };
const RESTORED = { ...OWNED, "velero.io/backup": "nightly", "velero.io/pv": "pvc-1" };
const scan = async () => expectOutcome(await run(["scan", "--platform", "aws", "--region", "us-east-1"]), "Completed");

test("a shared tag stays where losing it would hand its carrier to this run or the next", async () => {
  const network = await vpc({ ...OWNED, "teardown.dev/keep": "" });
  const inside = await subnet(network, SHARED);
  const named = await profile(`${ID}-worker-profile`, await role("corporate"), SHARED);
  const before = await aws.inventory();
  await tag(await subnet(await vpc(), {}, "10.0.9.0/24"), SHARED);
  const dir = metadataDir();
  const { kept, deleted } = expectOutcome(await destroy(dir), "Completed");
  expect(ids(kept)).toEqual(
    expect.arrayContaining([`${inside}/${OWNER_KEY}`, `instance-profile/${named}/${OWNER_KEY}`]),
  );
  expect(deleted.map(({ kind }) => kind)).toEqual(["aws:shared-tag"]);
  await ec2.delete_tags({ Resources: [network], Tags: [{ Key: "teardown.dev/keep" }] });
  expect(ids(expectOutcome(await destroy(dir), "Incomplete").remaining)).toContain(network);
  expect((await changesSince(before)).lost).toEqual([]);
});

test("skipping a kind does not cost a shared tag that guards a part of it", async () => {
  await subnet(await vpc(OWNED), SHARED);
  expectOutcome(await destroy(metadataDir(), "--skip-kind", "ec2:vpc"), "Completed");
  expect(await aws.writes()).toEqual([]);
});

test("an untagged snapshot that is behind a foreign image too is named, and gets no owner tag", async () => {
  const ours = await image("ours", OWNED);
  const BlockDeviceMappings = [{ DeviceName: "/dev/xvda", Ebs: { SnapshotId: ours.snapshot } }];
  await ec2.register_image({ Name: "golden", RootDeviceName: "/dev/xvda", BlockDeviceMappings });
  const { related, deleted } = expectOutcome(await destroy(metadataDir()), "Completed");
  expect([ids(deleted), ids(related)]).toEqual([[ours.id], [ours.snapshot]]);
  expect((await aws.writes()).map(({ action }) => action)).toEqual(["ec2:DeregisterImage"]);
});

test.each([
  ["both owner tags", [OWNED, PROVIDER]],
  ["the Kubernetes tag alone", [OWNED]],
])(
  "the subnets that Cluster API tagged owned and shared go from an owned VPC only, given %s",
  async (_, identifier) => {
    const outside = await subnet(await vpc(), { ...PROVIDER, ...SHARED });
    const before = await aws.inventory();
    await subnet(await vpc({ ...OWNED, ...PROVIDER }), { ...PROVIDER, ...SHARED });
    expect((await scan()).clusters.find(({ infraID }) => infraID === ID).counts["ec2:subnet"]).toBe(1);
    const { deleted } = expectOutcome(await destroy(metadataDir({ identifier })), "Completed");
    expect(ids(deleted)).not.toContain(outside);
    await expectAsBefore(before);
  },
);

test("the load balancer controller's mark is proof with the exact infraID, and only a hint with the bare name", async () => {
  const network = await vpc();
  const home = await subnet(network);
  const make = async (name, cluster) => {
    const tags = { "elbv2.k8s.aws/cluster": cluster };
    const SecurityGroups = [await group(network, `k8s-${name}`, tags)];
    await balancer(`k8s-${name}`, home, tags, { Type: "application", SecurityGroups });
    await targetGroup(`k8s-${name}`, network, "ip", [], tags);
  };
  await make("bare", "alpha");
  await make("theirs", NEIGHBOUR);
  const before = await aws.inventory();
  await make("ours", ID);
  expect((await scan()).clusters.map(({ infraID }) => infraID)).toEqual([ID, NEIGHBOUR]);
  const { deleted, related } = expectOutcome(await destroy(metadataDir()), "Completed");
  expect(deleted.map(({ evidence }) => evidence)).toContain(`tag elbv2.k8s.aws/cluster=${ID}`);
  expect(related.map(({ name }) => name)).toEqual(["k8s-bare", "k8s-bare", "k8s-bare"]);
  expect(related[0].reason).toContain("--owner-tag elbv2.k8s.aws/cluster=alpha");
  await expectAsBefore(before);
});

test("that mark is no proof where the infraID is the bare name, or where the owner tag alone is none", async () => {
  await group(await vpc(), "k8s-web", { "elbv2.k8s.aws/cluster": ID });
  for (const dir of [metadataDir({}, { clusterName: ID }), metadataDir({ identifier: [{ ...OWNED, stage: "ci" }] })]) {
    expect(expectOutcome(await destroy(dir), "NothingFound").related).toMatchObject([{ name: "k8s-web" }]);
  }
  expect(await aws.writes()).toEqual([]);
});

test("the key `unmanaged` names no cluster, and only the value `owned` makes one", async () => {
  await subnet(await vpc(), { "kubernetes.io/cluster/unmanaged": "true", "kubernetes.io/cluster/legacy": "1" });
  const before = await aws.inventory();
  await subnet(await vpc(OWNED), { ...OWNED, "kubernetes.io/cluster/unmanaged": "true" });
  expect((await scan()).clusters.map(({ infraID }) => infraID)).toEqual([ID, NEIGHBOUR]);
  expectOutcome(await destroy(metadataDir()), "Completed");
  await expectAsBefore(before);
});

test("what a backup tool made or restored is kept, unless a machine of this cluster has it", async () => {
  const [detached, elsewhere] = [await volume(RESTORED), await volume(RESTORED)];
  const home = await subnet(await vpc());
  await ec2.attach_volume({ VolumeId: elsewhere, InstanceId: await instance(home, THEIRS), Device: "/dev/xvdb" });
  const Tags = tagList({ ...OWNED, "aws:backup:source-resource": "fs-1" });
  const others = [
    (await efs.create_file_system({ CreationToken: "restored", Tags })).FileSystemId,
    await bucket("managed-velero-backups", { ...OWNED, "velero.io/backup-location": "default" }),
    await snapshot({ ...OWNED, "ark.heptio.com/backup": "old" }),
  ];
  const before = await aws.inventory();
  await ec2.attach_volume({
    VolumeId: await volume(RESTORED),
    InstanceId: await instance(home, OWNED),
    Device: "/dev/xvdb",
  });
  const { kept } = expectOutcome(await destroy(metadataDir()), "Completed");
  expect(new Set(ids(kept))).toEqual(new Set([detached, elsewhere, ...others]));
  expect(entryOf(kept, detached).reason).toBe("a backup (tag velero.io/backup); --delete-backups deletes it");
  await expectAsBefore(before);
});

test("a profile is not taken for its name while the tags of its role cannot be read", async () => {
  await profile(`${ID}-master-profile`, await role("theirs", THEIRS));
  await aws.configure({
    faults: [{ action: "iam:(GetAccountAuthorizationDetails|ListRoles)", code: "AccessDenied", status: 403 }],
  });
  const { remaining } = expectOutcome(await destroy(metadataDir()), "Incomplete");
  expect(remaining).toMatchObject([{ id: `${ID}-master-profile`, reason: expect.stringContaining("only its name") }]);
  expect(await aws.writes()).toEqual([]);
});
