/** Whole clusters as their creators leave them (test/rigs/aws/creators), each destroyed beside another of its shape. */
import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "@jest/globals";
import { shippedPolicy } from "./policies.js";
import { ACCOUNT, aws, changesSince, destroy, ec2, expectOutcome, ID, NEIGHBOUR, OWNER_KEY } from "./world.js";
import { ids, SMALL, useAws } from "./world.js";

useAws();

const CURRENT = ["--capa", "2.10"];
/** An application load balancer needs two zones. */
const WITH_ADD_ONS = [...CURRENT, "--zones", "2", "--workers", "1", "--add-ons", "all"];
/** What users have granted already. It must go on working. */
const RELEASED_POLICY = JSON.parse(
  readFileSync(new URL("released-policy.json", import.meta.url), "utf8"),
).Statement.flatMap(({ Action }) => Action);

const tagLines = async () =>
  (await ec2.describe_tags()).Tags.map(({ ResourceId, Key, Value }) => `${ResourceId} ${Key}=${Value}`).sort();
const resourceOf = (tagLine) => tagLine.split(" ")[0];
const withoutZoneIds = (lines) => lines.map((line) => line.replace(/^(route53:record \w+) \w+/, "$1")).sort();

/** Seeds the user's network if asked, the neighbour and the cluster, and destroys the cluster. */
async function destroyBesideNeighbour(flags, { user, neighbourName = "myalpha", allow = shippedPolicy() } = {}) {
  await aws.reset();
  if (user) await aws.seedUser(user, "--zones", "2");
  const shape = user ? [...flags, "--user", user] : flags;
  await aws.seed(NEIGHBOUR, "--cluster-name", neighbourName, ...shape);
  const [before, tags] = [await aws.inventory(), await tagLines()];
  const dir = await aws.seed(ID, ...shape);
  const seeded = (await changesSince(before)).extra;
  await aws.configure({ allow });
  const result = await destroy(dir);
  return { before, tags, dir, seeded, result, report: result.report, ...(await changesSince(before)) };
}

/** The tests of every shape. `options.survivors` gives the inventory's lines for what came with the cluster and stays. */
function endsCleanly(flags, options = {}) {
  const run = {};
  beforeAll(async () => {
    Object.assign(run, await destroyBesideNeighbour(flags, options));
  }, 400_000);

  test("the run completes, and leaves only what is not the cluster's to delete", async () => {
    expectOutcome(run.result, "Completed");
    expect(run.seeded.length).toBeGreaterThan(100);
    expect(withoutZoneIds(run.extra)).toEqual(withoutZoneIds((await options.survivors?.(run)) ?? []));
  });

  test("the neighbour and the user lose nothing, and their tags are as before", async () => {
    expect(run.lost).toEqual([]);
    const theirs = new Set(run.tags.map(resourceOf));
    expect((await tagLines()).filter((line) => theirs.has(resourceOf(line)))).toEqual(run.tags);
  });

  test("a second run completes and writes nothing", async () => {
    await aws.forgetCalls();
    const { code, report } = await destroy(run.dir);
    const writes = [...new Set((await aws.writes()).map(({ action }) => action))];
    expect({ code, writes, message: report.message }).toEqual({ code: 0, writes: [], message: report.message });
  });
  return run;
}

describe.each([
  ["a current Cluster API install", [...CURRENT, ...SMALL], {}],
  ["one whose provider, before 2.6, tagged its own subnets as shared", ["--capa", "2.5", ...SMALL], {}],
  ["a failed one, under the released policy", [...CURRENT, ...SMALL, "--bootstrap"], { allow: RELEASED_POLICY }],
])("%s", (_, flags, options) => {
  const run = endsCleanly(flags, options);

  test("nothing is reported as kept or related", () => {
    expect(run.report).toMatchObject({ kept: [], related: [] });
  });
});

describe("a cluster that shares a user's VPC, zone, group, role and profile with its neighbour", () => {
  const run = endsCleanly([...CURRENT, "--zones", "2", "--workers", "1"], { user: "corp" });

  test("the report names each thing that it borrowed, by the tag that was taken off", () => {
    const borrowed = run.seeded.filter((line) => line.endsWith(` ${OWNER_KEY}=shared`)).map((l) => l.split(" ")[1]);
    expect(borrowed).toHaveLength(7);
    const untagged = ids(run.report.deleted.filter(({ kind }) => kind === "aws:shared-tag"));
    expect(borrowed.filter((id) => !untagged.some((tag) => tag.includes(id)))).toEqual([]);
    expect(run.report).toMatchObject({ kept: [], related: [] });
  });
});

describe("a cluster with ccoctl's credentials", () => {
  const PROVIDER = "alpha-oidc.s3.us-east-1.amazonaws.com";
  const ROLES = [
    "alpha-openshift-cloud-credential-operator-cloud-credential-opera",
    "alpha-openshift-cloud-network-config-controller-cloud-credential",
    "alpha-openshift-cluster-csi-drivers-ebs-cloud-credentials",
    "alpha-openshift-image-registry-installer-cloud-credentials",
    "alpha-openshift-ingress-operator-cloud-credentials",
    "alpha-openshift-machine-api-aws-cloud-credentials",
  ];
  const run = endsCleanly([...CURRENT, ...SMALL, "--ccoctl"], {
    neighbourName: "alpha-2",
    survivors: () => [
      ...ROLES.flatMap((role) => [`iam:role ${role}`, `iam:role-policy ${role} ${role}`]),
      `iam:oidc-provider arn:aws:iam::${ACCOUNT}:oidc-provider/${PROVIDER}`,
      "s3:bucket alpha-oidc",
      "s3:object alpha-oidc .well-known/openid-configuration",
      "s3:object alpha-oidc keys.json",
    ],
  });

  test("the roles, provider and bucket are named, with the --owner-tag that takes them", async () => {
    const { related } = run.report;
    expect(ids(related)).toEqual(["alpha-oidc", PROVIDER, ...ROLES]);
    const advice = new Set(related.map(({ reason }) => /--owner-tag (\S+=\w+)/.exec(reason)?.[1]));
    expect([...advice]).toEqual(["openshift.io/cloud-credential-operator/alpha=owned"]);

    expect(expectOutcome(await destroy(run.dir, "--owner-tag", ...advice), "Completed").related).toEqual([]);
    expect(await changesSince(run.before)).toEqual({ lost: [], extra: [] });
  });
});

/** Velero's snapshot and restored volume, whose owner tags are copies. */
async function backups() {
  const Filters = [
    { Name: "tag:velero.io/backup", Values: ["nightly"] },
    { Name: `tag:${OWNER_KEY}`, Values: ["owned"] },
  ];
  const [{ Snapshots }, { Volumes }] = [
    await ec2.describe_snapshots({ Filters }),
    await ec2.describe_volumes({ Filters }),
  ];
  return [`ec2:snapshot ${Snapshots[0]?.SnapshotId}`, `ec2:volume ${Volumes[0]?.VolumeId}`];
}

/** What external-dns leaves in a zone that stays. Only an alias inside the cluster's domain can be proved the cluster's. */
const unprovenRecords = (zone) =>
  [
    "A shop-alpha",
    "AAAA shop-alpha",
    "TXT a-shop-alpha",
    "TXT aaaa-shop-alpha",
    "TXT a-shop.alpha",
    "TXT aaaa-shop.alpha",
  ].map((record) => `route53:record ${zone} ID ${record}.example.com.`);

describe.each([
  ["in its own VPC", undefined, ["public"]],
  ["in a user's VPC, zone and file system", "corp", ["public", "private"]],
])("a cluster with the common add-ons, %s", (_, user, zones) => {
  const records = zones.flatMap(unprovenRecords);
  const run = endsCleanly(WITH_ADD_ONS, {
    user,
    survivors: async ({ seeded }) => [
      ...records,
      ...(await backups()),
      ...seeded.filter((line) => /^s3:\w+ velero-/.test(line)),
    ],
  });

  test("the backups are reported as kept", async () => {
    const kept = run.report.kept.map(({ kind, id }) => `${kind} ${id}`);
    expect(kept.sort()).toEqual(await backups());
  });

  test("the records that stay are named as related, and nothing of the neighbour's is", () => {
    const named = run.report.related.map(({ kind, id }) => `${kind} ${/[\w.-]+\.example\.com/.exec(id)?.[0] ?? id}`);
    expect(named.sort()).toEqual(records.map((line) => `route53:record ${line.split(" ").at(-1).slice(0, -1)}`).sort());
  });
});
