/** Usage, what it costs, and a scan for a spreadsheet. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { teardown } from "../../support/command.js";
import { address, balancer, bucket, classicBalancer, instance, spec, subnet, tag, vpc } from "./build.js";
import { startPriceList } from "./price-list.js";
import { aws, ec2, expectOutcome, ID, metadataDir, newFolder, OWNED, run, useAws, ZONE } from "./world.js";

useAws();

const SCAN = ["scan", "--platform", "aws", "--region", "us-east-1"];
const count = (kind, type?, quantity = 1) => ({ kind, ...(type && { type }), quantity, unit: "count" });
const gib = (kind, type, quantity) => ({ ...count(kind, type, quantity), unit: "GiB" });
const USAGE = [
  count("ec2:elastic-ip"),
  count("ec2:elastic-ip", "idle"),
  count("ec2:instance", "m6i.xlarge", 2),
  count("ec2:instance", "x9.huge"),
  count("ec2:nat-gateway"),
  gib("ec2:snapshot", undefined, 20),
  gib("ec2:volume", "gp3", 400),
  gib("ec2:volume", "io2", 20),
  count("elb:load-balancer"),
  count("elbv2:load-balancer", "network"),
  count("s3:bucket"),
];
let prices, network;

function priceFile(content) {
  const path = join(newFolder(), "prices.yaml");
  writeFileSync(path, content);
  return path;
}

beforeAll(async () => {
  prices = await startPriceList();
  network = await vpc(OWNED);
  const SubnetId = await subnet(network, OWNED);
  const BlockDeviceMappings = [
    { DeviceName: "/dev/xvda", Ebs: { VolumeSize: 100, VolumeType: "gp3", DeleteOnTermination: true } },
  ];
  const machine = (InstanceType) => instance(SubnetId, OWNED, { InstanceType, BlockDeviceMappings });
  for (const type of ["m6i.xlarge", "m6i.xlarge", "x9.huge"]) await machine(type);
  await ec2.stop_instances({ InstanceIds: [await machine("m6i.xlarge")] });
  const { VolumeId } = await ec2.create_volume({
    AvailabilityZone: ZONE,
    Size: 20,
    VolumeType: "io2",
    Iops: 100,
    ...spec("volume", OWNED),
  });
  await ec2.create_snapshot({ VolumeId, ...spec("snapshot", OWNED) });
  await ec2.create_nat_gateway({ SubnetId, AllocationId: await address(OWNED), ...spec("natgateway", OWNED) });
  await address(OWNED);
  await balancer("alpha-int", SubnetId, OWNED);
  await classicBalancer("router", SubnetId, OWNED);
  await bucket(`${ID}-registry`, OWNED);
  await aws
    .api("ec2", { region: "eu-west-1" })
    .allocate_address({ Domain: "vpc", ...spec("elastic-ip", { "kubernetes.io/cluster/far-b4c5d": "owned" }) });
});
afterAll(() => prices.stop());

test("a scan and a plan give the same usage, and ask for no price", async () => {
  const { clusters } = expectOutcome(await run(SCAN, prices.env), "Completed");
  const plan = expectOutcome(
    await run(["destroy", "cluster", "--dir", metadataDir(), "--dry-run"], prices.env),
    "Planned",
  );
  expect([clusters[0].usage, plan.usage, prices.requests]).toEqual([USAGE, USAGE, []]);
});

test("--cost prices each region from the Price List, and lists what has no price", async () => {
  const { clusters } = expectOutcome(await run([...SCAN, "--region", "eu-west-1", "--cost"], prices.env), "Completed");
  // 0.4 for machines, 0.045 for storage, 0.04 for the gateway, 0.011 for addresses and 0.05 for load balancers.
  expect(clusters[0].cost).toMatchObject({
    currency: "USD",
    hourly: 0.546,
    monthly: 398.58,
    unpriced: [{ type: "x9.huge", reason: "the Price List API has no price for it" }, { kind: "s3:bucket" }],
  });
  expect(clusters[1].cost).toEqual({ currency: "USD", hourly: 0.012, monthly: 8.76, unpriced: [] });
  expect(new Set(prices.requests.map(({ signedFor }) => signedFor))).toEqual(new Set(["us-east-1"]));
  const { stdout } = await teardown([...SCAN, "--cost"], { env: { ...aws.env, ...prices.env } });
  expect(stdout).toMatch(
    /398\.58\+ USD[^]*0\.546 USD an hour, 398\.58 a month[^]*Not counted: 1 ec2:instance x9\.huge/,
  );
});

test("--prices takes the row that fits best, from YAML or JSON however it was saved", async () => {
  const rows = [
    { kind: "ec2:instance", hourly: 1 },
    { kind: "ec2:instance", type: "m6i.xlarge", hourly: 9 },
    { kind: "ec2:instance", type: "m6i.xlarge", region: "us-east-1", hourly: 0.25 },
    { kind: "ec2:volume", type: "gp3", monthly: 0.73 },
    { kind: "s3:bucket", hourly: 0 },
  ];
  const yaml = `currency: EUR\r\nprices:\r\n${rows
    .map(
      (row) =>
        `  - ${JSON.stringify(row)
          .replaceAll('"', "")
          .replace(/(kind|type|region|hourly|monthly):/g, "$1: ")}\r\n`,
    )
    .join("")}`;
  for (const content of [
    JSON.stringify({ currency: "EUR", prices: rows }),
    `\ufeff${yaml}`,
    Buffer.from(`\ufeff${yaml}`, "utf16le"),
  ]) {
    const [{ cost }] = expectOutcome(await run([...SCAN, "--prices", priceFile(content)]), "Completed").clusters;
    expect(cost).toMatchObject({ currency: "EUR", hourly: 1.9, monthly: 1387 });
    expect(cost.unpriced).toHaveLength(7);
  }
});

test.each([
  ['currency: EUR\nprices: [{kind: ec2:instance, hourly: "0,25"}]', "prices[0].hourly must be a number"],
  ["currency: EUR\nprices: [{kind: ec2:instance, hourly: 1, monthly: 2}]", "needs one of hourly and monthly"],
  ["currency: EUR\nprices: [{kind: ec2:instance, horly: 1}]", "unknown field horly"],
  ["currency: EUR\nprices: [{kind: a, hourly: 1}, {kind: A, hourly: 2}]", "prices[1] repeats"],
  ["prices: []", "currency is missing"],
])("%j is refused before anything is deleted", async (content, cause) => {
  await aws.forgetCalls();
  const result = await run(["destroy", "cluster", "--dir", metadataDir(), "--prices", priceFile(content)]);
  expect([expectOutcome(result, "InvalidInput").message, await aws.calls()]).toEqual([
    expect.stringContaining(cause),
    [],
  ]);
});

test("CSV has a row for each cluster, and a tag that looks like a formula stays text", async () => {
  await tag(network, { team: "=1+1", note: 'a,"b"\n@c', owner: "@SUM(A1)" });
  const flags = ["--show-tag", "team", "--show-tag", "note", "--show-tag", "owner", "--show-tag", "absent", "--cost"];
  const { code, stdout } = await teardown([...SCAN, ...flags, "-o", "csv"], { env: { ...aws.env, ...prices.env } });
  const [header, row, ...rest] = stdout.split("\n");
  expect([code, rest]).toEqual([0, [""]]);
  expect(header).toBe(
    "infraID,account,region,createdAt,running,resources,kept,usage,hourly,monthly,currency,unpriced,tag:team,tag:note,tag:owner,tag:absent",
  );
  expect(row).toMatch(new RegExp(`^${ID},123456789012,us-east-1,.*,0.546,398.58,USD,`));
  expect(row.endsWith(`,'=1+1,"a,""b""\\u000a@c",'@SUM(A1),`)).toBe(true);
  expect((await run([...SCAN, "--show-tag", "team"])).report.clusters[0].tags).toEqual({ team: ["=1+1"] });
});

test("a look-up that fails counts nothing as zero, and fails no deletion", async () => {
  prices.denied = true;
  const report = expectOutcome(
    await run(["destroy", "cluster", "--dir", metadataDir(), "--cost"], prices.env),
    "Completed",
  );
  expect([report.usage, report.cost]).toMatchObject([USAGE, { hourly: null, monthly: null, unpriced: USAGE }]);
  expect(report.cost.unpriced[0].reason).toContain("grant pricing:GetProducts");
});
