/** The search of the other regions, when a run in us-east-1 sees only the cluster's global resources. */
import { beforeEach, expect, test } from "@jest/globals";
import { role, subnet, tagList, volume, vpc } from "./build.js";
import { refusal, startProxy } from "./proxy.js";
import { aws, expectOutcome, metadataDir, OWNED, OWNER_KEY, route53, run, SHARED, useAws } from "./world.js";

useAws();

const OTHER = "eu-west-1";

beforeEach(async () => {
  await aws.reset();
  await role("alpha-role", OWNED);
});

async function destroyThrough(intercept, { env, flags = [] } = {}) {
  const proxy = await startProxy(intercept);
  const result = await run(["destroy", "cluster", "--dir", metadataDir(), ...flags], { ...proxy.env, ...env });
  proxy.stop();
  return result;
}
const there = (reply) => (call) => call.region === OTHER && reply;
const DRY = { flags: ["--dry-run"] };

test("a region or a list of regions that fails stops the run before any change, until the user vouches", async () => {
  const broken = there({ status: 200, body: "<html/>" });
  const { message } = expectOutcome(await destroyThrough(broken), "Incomplete");
  expect(message).toMatch(/eu-west-1 could not be searched: .*HTTP 200.*TEARDOWN_SKIP_REGIONS=eu-west-1/);
  const unlisted = ({ action }) => action === "DescribeRegions" && refusal("ec2", "UnauthorizedOperation");
  expect(expectOutcome(await destroyThrough(unlisted), "Incomplete").message).toMatch(
    /grant ec2:DescribeRegions.*=all/,
  );
  expect(await aws.writes()).toEqual([]);
  expectOutcome(await destroyThrough(unlisted, { ...DRY, env: { TEARDOWN_SKIP_REGIONS: "all" } }), "Planned");
  expectOutcome(await destroyThrough(broken, { env: { TEARDOWN_SKIP_REGIONS: `ap-south-1, ${OTHER}` } }), "Completed");
});

test("a region that a policy closes, or that is not enabled, is named and passed over", async () => {
  for (const code of ["UnauthorizedOperation", "AuthFailure"]) {
    const { warnings } = expectOutcome(await destroyThrough(there(refusal("ec2", code)), DRY), "Planned");
    expect(warnings).toEqual([expect.stringMatching(/closed.*eu-west-1/)]);
  }
});

test("a stopped machine that a service manages shows the right region", async () => {
  const tags = `<tagSet><item><key>${OWNER_KEY}</key><value>owned</value></item></tagSet>`;
  const machine = `<instancesSet><item><instanceState><name>stopped</name></instanceState>${tags}</item></instancesSet>`;
  const body = `<DescribeInstancesResponse><reservationSet><item>${machine}</item></reservationSet></DescribeInstancesResponse>`;
  const isAsked = (call) => call.action === "DescribeInstances" && call.body.includes("IncludeManagedResources=true");
  const result = await destroyThrough((call) => call.region === OTHER && isAsked(call) && { status: 200, body });
  expect(expectOutcome(result, "Refused").message).toContain(OTHER);
});

test("a closed region is the cluster's home if its private zone serves a VPC there", async () => {
  const { Vpc } = await aws.api("ec2", { region: OTHER }).create_vpc({ CidrBlock: "10.0.0.0/16" });
  const { HostedZone } = await route53.create_hosted_zone({
    Name: "alpha.example.com",
    CallerReference: "alpha",
    VPC: { VPCRegion: OTHER, VPCId: Vpc.VpcId },
    HostedZoneConfig: { PrivateZone: true, Comment: "" },
  });
  const ResourceId = HostedZone.Id.split("/").at(-1);
  await route53.change_tags_for_resource({ ResourceType: "hostedzone", ResourceId, AddTags: tagList(OWNED) });
  const result = await destroyThrough(there(refusal("ec2", "UnauthorizedOperation")));
  expect(expectOutcome(result, "Refused").message).toContain("serves a VPC in eu-west-1");
});

test("a leftover shows the right region, past one AuthFailure, unless this region has one too", async () => {
  const TagSpecifications = [{ ResourceType: "volume", Tags: tagList(OWNED) }];
  await aws.api("ec2", { region: OTHER }).create_volume({ AvailabilityZone: `${OTHER}a`, Size: 1, TagSpecifications });
  const once = [refusal("ec2", "AuthFailure", 401)];
  const result = await destroyThrough(
    ({ region, action }) => region === OTHER && action === "DescribeVolumes" && once.pop(),
  );
  expect([expectOutcome(result, "Refused").message, once]).toEqual([expect.stringContaining(OTHER), []]);
  await volume(OWNED);
  expectOutcome(await destroyThrough(undefined, DRY), "Planned");
});

test("a borrowed subnet shows that the region is right, so no other is asked", async () => {
  await subnet(await vpc(), SHARED);
  expectOutcome(await destroyThrough(there({ status: 403 }), DRY), "Planned");
});

test("so does the living cluster, when only its bootstrap role is left to remove", async () => {
  await Promise.all([vpc(OWNED), role("alpha-x7k2p-bootstrap-role", OWNED)]);
  const proxy = await startProxy(there({ status: 403 }));
  const result = await run(["destroy", "bootstrap", "--dir", metadataDir()], proxy.env);
  proxy.stop();
  expect(expectOutcome(result, "Completed").deleted).toMatchObject([{ id: "alpha-x7k2p-bootstrap-role" }]);
});

test("the other regions are searched although the global resources could not be listed at first", async () => {
  const Tags = tagList(OWNED);
  await aws
    .api("ec2", { region: OTHER })
    .create_vpc({ CidrBlock: "10.0.0.0/16", TagSpecifications: [{ ResourceType: "vpc", Tags }] });
  await volume(OWNED);
  const once = new Set(["GetAccountAuthorizationDetails"]);
  const result = await destroyThrough(({ action }) => once.delete(action) && refusal("iam", "InvalidInput"));
  expect(expectOutcome(result, "Refused").message).toContain(OTHER);
  expect(await aws.writes()).toEqual([]);
});
