import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "@jest/globals";
import { startAws } from "../../support/aws.js";
import { scratch, teardown } from "../../support/command.js";
import { ownerTag, tagged } from "./fixtures.js";

const REGIONS = { regions: ["us-east-1", "us-west-2"] };
const folder = scratch();
let aws, neighbours;

beforeAll(async () => {
  aws = await startAws();
  await aws.configure(REGIONS);
  await aws.seed("demo2-x7k2p", "--zones", "1", "--workers", "1");
  await address("lone-aaaaa");
  await address("west-bbbbb", "us-west-2", { keep: "yes" });
  const Tags = [{ Key: "kubernetes.io/cluster/iam-ccccc", Value: "owned" }];
  await aws.api("iam").create_role({ RoleName: "iam-ccccc-worker", AssumeRolePolicyDocument: "{}", Tags });
  neighbours = await aws.inventory();
});
afterAll(() => {
  aws.stop();
  folder.remove();
});
afterEach(() => aws.configure({ faults: [] }));

const address = (infraID, region = "us-east-1", tags = {}) =>
  aws
    .api("ec2", { region })
    .allocate_address({ Domain: "vpc", ...tagged("elastic-ip", { ...ownerTag(infraID), ...tags }) });
const run = (line) => teardown(line.split(" "), { env: aws.env, cwd: folder.dir });
const scan = (flags = "") => run(`scan --platform aws --region us-east-1 --output json ${flags}`.trim());
const found = async (flags) => (await scan(flags)).report.clusters.map(({ infraID }) => infraID);
const written = (dir) => readdirSync(join(folder.dir, dir)).sort();
const deny = (action) => aws.configure({ faults: [{ action, rate: 1, code: "UnauthorizedOperation", status: 403 }] });

test("it finds a whole cluster, a lone address and a lone role, and writes nothing to the cloud", async () => {
  await aws.forgetCalls();
  const { code, report } = await scan();
  const counts = expect.objectContaining({ "ec2:instance": 4, "ec2:vpc": 1, "ec2:nat-gateway": 1, "iam:role": 2 });
  expect(report.clusters).toMatchObject([
    {
      infraID: "demo2-x7k2p",
      region: "us-east-1",
      createdAt: expect.stringMatching(/^\d{4}-.*Z$/),
      running: true,
      counts,
    },
    { infraID: "iam-ccccc", region: null, createdAt: expect.any(String), running: false, counts: { "iam:role": 1 } },
    { infraID: "lone-aaaaa", region: "us-east-1", createdAt: null, running: false, counts: { "ec2:elastic-ip": 1 } },
  ]);
  expect([code, report.outcome, await aws.writes()]).toEqual([0, "Completed", []]);
  const { stdout } = await run("scan --platform aws --region us-east-1");
  expect(stdout).toMatch(/^lone-aaaaa +us-east-1 +unknown +no +1 ec2:elastic-ip$/m);
});

test("--match, --exclude-tag and --older-than narrow it", async () => {
  expect(await found("--match demo2-* --match lone-?????")).toEqual(["demo2-x7k2p", "lone-aaaaa"]);
  expect(await found("--exclude-tag Name=demo2-x7k2p-vpc")).toEqual(["iam-ccccc", "lone-aaaaa"]);
  expect(await found("--older-than 1ms")).toEqual(["demo2-x7k2p", "iam-ccccc"]);
  expect(await found("--older-than 1d --include-undated")).toEqual(["lone-aaaaa"]);
});

test("a failed listing gives exit 3 with the rest, and no file where it could hide an excluding tag", async () => {
  await deny("ec2:DescribeVolumes");
  const { code, report } = await scan("--exclude-tag keep --write-metadata unsure");
  expect([code, report.outcome, written("unsure")]).toEqual([3, "Incomplete", []]);
  expect(report.unchecked).toContainEqual({
    kind: "ec2:volume",
    region: "us-east-1",
    reason: expect.stringContaining("DescribeVolumes"),
  });
  expect(report.clusters.map(({ infraID }) => infraID)).toContain("lone-aaaaa");
});

test("a wrong key exits 4", async () => {
  const env = { ...aws.env, AWS_ACCESS_KEY_ID: "AKIAINVALID", AWS_REGION: "us-east-1" };
  expect((await teardown(["scan", "--platform", "aws"], { env })).code).toBe(4);
});

test("a cluster seen only in IAM and DNS gets a file only once every region has been searched", async () => {
  const west = await run("scan --platform aws --region us-west-2 --write-metadata west --output json");
  expect(written("west")).toEqual(["west-bbbbb"]);
  expect(west.report.warnings).toContainEqual(expect.stringMatching(/demo2-x7k2p.*--all-regions/));

  const { code, report } = await run("scan --platform aws --all-regions --write-metadata all --output json");
  expect([code, written("all")]).toEqual([0, ["demo2-x7k2p", "iam-ccccc", "lone-aaaaa", "west-bbbbb"]]);
  const regionIn = ({ metadata }) => JSON.parse(readFileSync(join(folder.dir, metadata), "utf8")).aws.region;
  expect(report.clusters.map(regionIn)).toEqual(["us-east-1", "us-east-1", "us-east-1", "us-west-2"]);
  expect(report.message).toContain("us-east-1 and 1 more");
  expect(report.clusters[1].counts).toEqual({ "iam:role": 1 });
});

test("a tag cannot place a file outside the directory, and a file that is there is not replaced", async () => {
  const { AllocationId } = await address("../escaped");
  const own = join(folder.dir, "kept/lone-aaaaa/metadata.json");
  mkdirSync(join(own, ".."), { recursive: true });
  writeFileSync(own, "the installer's");
  const { report } = await scan("--write-metadata kept");
  await aws.api("ec2").release_address({ AllocationId });
  expect([existsSync(join(folder.dir, "escaped")), readFileSync(own, "utf8")]).toEqual([false, "the installer's"]);
  expect(report.warnings.join("\n")).toMatch(/for \.\.\/escaped.*for lone-aaaaa.*there already/s);
});

describe("a cluster whose install directory is lost", () => {
  test("is destroyed, public records included, from the file that scan writes", async () => {
    await aws.seed("demo-x7k2p", "--zones", "1", "--workers", "1");
    await scan("--match demo-* --write-metadata leaked");
    expect(written("leaked")).toEqual(["demo-x7k2p"]);
    expect((await run("destroy cluster --dir leaked/demo-x7k2p")).code).toBe(0);
    expect(await aws.inventory()).toEqual(neighbours);
  });

  test("is destroyed, public records included, from its ID alone, but not from the wrong region", async () => {
    await aws.seed("demo-y8m3q", "--zones", "1", "--workers", "1");
    await aws.forgetCalls();
    const destroyIn = (region) => run(`destroy cluster --platform aws --region ${region} --infra-id demo-y8m3q --yes`);
    expect(await destroyIn("us-west-2")).toMatchObject({
      code: 5,
      stderr: expect.stringMatching(/Refused: .*us-east-1/),
    });
    expect(await aws.writes()).toEqual([]);
    expect((await destroyIn("us-east-1")).code).toBe(0);
    expect(await aws.inventory()).toEqual(neighbours);
  });
});
