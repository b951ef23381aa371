import { beforeEach, expect, test } from "@jest/globals";
import {
  address,
  alias,
  balancer,
  classicBalancer,
  group,
  named,
  plain,
  records,
  subnet,
  tagList,
  vpc,
  zone,
  zoneNamed,
} from "./build.js";
import { aws, besideNeighbour, changesSince, destroy, ec2, elbv2, expectAsBefore, expectOutcome, ID } from "./world.js";
import { metadataDir, NEIGHBOUR, OWNED, route53, SHARED, SMALL, useAws } from "./world.js";

useAws();

let network, home, publicZone, theirs;
beforeEach(async () => {
  await besideNeighbour();
  network = await vpc();
  home = await subnet(network);
  publicZone = await zoneNamed("example.com");
  theirs = (await elbv2.describe_load_balancers()).LoadBalancers[0].DNSName;
});

const ownBalancer = async () => (await balancer(`${ID}-ext`, home, OWNED)).DNSName;

test("a failed second install of a live cluster's domain is destroyed, and the live public records stay", async () => {
  const before = await aws.inventory();
  const live = async () => (await route53.list_resource_record_sets({ HostedZoneId: publicZone })).ResourceRecordSets;
  const liveBefore = await live();
  const ours = await ownBalancer();
  const privateZone = await zone("myalpha.example.com", { vpc: await vpc(OWNED), tags: OWNED });
  await records(
    privateZone,
    ["api", "api-int", "\\052.apps"].map((name) => alias(`${name}.myalpha.example.com`, ours)),
  );
  const dir = metadataDir({ clusterDomain: "myalpha.example.com" }, { clusterName: "myalpha" });
  const { warnings } = expectOutcome(await destroy(dir), "Completed");
  await expectAsBefore(before);
  expect(await live()).toEqual(liveBefore);
  expect(warnings).toContainEqual(expect.stringContaining("api.myalpha.example.com"));
});

test("in a shared zone example.com, alpha's records go, myalpha's stay, and the shared tags are gone", async () => {
  const shared = await zone("example.com", {
    vpc: network,
    tags: { [`kubernetes.io/cluster/${NEIGHBOUR}`]: "shared" },
  });
  const ours = await ownBalancer();
  await records(shared, [
    alias("api.myalpha.example.com", theirs),
    alias("\\052.apps.myalpha.example.com", theirs),
    alias("old.myalpha.example.com", ours),
    plain("wiki.alpha.example.com", "A", "192.0.2.1"),
  ]);
  const before = (await aws.inventory()).filter((line) => !line.includes(`${ID}-ext`));
  await route53.change_tags_for_resource({ ResourceType: "hostedzone", ResourceId: shared, AddTags: tagList(SHARED) });
  await ec2.create_tags({ Resources: [home], Tags: tagList(SHARED) });
  await records(
    shared,
    ["api", "api-int", "\\052.apps"].map((name) => alias(`${name}.alpha.example.com`, ours)),
  );
  await records(publicZone, [alias("api.alpha.example.com", ours)]);
  const { warnings } = expectOutcome(await destroy(metadataDir()), "Completed");
  expect(await changesSince(before)).toEqual({ lost: [expect.stringMatching(/^ec2:network-interface/)], extra: [] });
  expect(warnings).toContainEqual(expect.stringContaining("wiki.alpha.example.com"));
});

test("records of every routing policy and form go, and a sibling that points elsewhere stays", async () => {
  const policies = {
    weighted: [{ Weight: 0 }, { Weight: 10 }],
    latency: [{ Region: "us-east-1" }, { Region: "eu-west-1" }],
    failover: [
      { Failover: "PRIMARY", HealthCheckId: "abcdef11-2222-3333-4444-555555fedcba" },
      { Failover: "SECONDARY" },
    ],
    geo: [{ GeoLocation: { CountryCode: "US", SubdivisionCode: "WA" } }, { GeoLocation: { CountryCode: "*" } }],
    near: [
      { GeoProximityLocation: { AWSRegion: "us-east-1", Bias: 5 } },
      { GeoProximityLocation: { AWSRegion: "eu-west-1" } },
    ],
    cidr: ["office", "lab"].map((LocationName) => ({
      CidrRoutingConfig: { CollectionId: "abcdef11-2222-3333-4444-555555fedcba", LocationName },
    })),
  };
  const routed = (side, target) =>
    Object.entries(policies).map(([name, sides]) =>
      alias(`${name}.alpha.example.com`, target, { SetIdentifier: `side-${side}`, ...sides[side] }),
    );
  const multi = (SetIdentifier, ip) => ({
    ...plain("multi.alpha.example.com", "A", ip),
    SetIdentifier,
    MultiValueAnswer: true,
  });
  await records(publicZone, [
    ...routed(1, theirs),
    multi("theirs", "192.0.2.1"),
    plain("alpha.example.com", "MX", "10 mail.example.com"),
  ]);
  const before = await aws.inventory();
  const ours = await ownBalancer();
  const SecurityGroups = [await group(network, "router", OWNED)];
  const { DNSName: router } = await classicBalancer("router", home, OWNED, { SecurityGroups });
  const [{ PublicIp }] = (await ec2.describe_addresses({ AllocationIds: [await address(OWNED)] })).Addresses;
  await records(publicZone, [
    ...routed(0, ours),
    multi("ours", PublicIp),
    alias("*.apps.alpha.example.com", `dualstack.${router}`),
    alias("*.apps.alpha.example.com", `dualstack.${router}`, { Type: "AAAA" }),
    plain("API.alpha.example.com", "CNAME", `${ours.toUpperCase()}.`),
    alias("console.alpha.example.com", "api.alpha.example.com", { Type: "CNAME" }),
    plain("www.alpha.example.com", "CNAME", "console.alpha.example.com"),
  ]);
  expectOutcome(await destroy(metadataDir()), "Completed");
  await expectAsBefore(before);
});

test("a record with one value of the cluster's and one of somebody else's stays", async () => {
  const [{ PublicIp }] = (await ec2.describe_addresses({ AllocationIds: [await address(OWNED)] })).Addresses;
  await records(publicZone, [plain("both.alpha.example.com", "A", PublicIp, "192.0.2.1")]);
  const { warnings } = expectOutcome(await destroy(metadataDir()), "Completed");
  expect(await aws.inventory()).toContainEqual(expect.stringContaining("both.alpha.example.com"));
  expect(warnings).toContainEqual(expect.stringContaining("both.alpha.example.com"));
});

test("an owned zone of 1,300 records is emptied in a few batches within Route 53's limits", async () => {
  const before = await aws.inventory();
  const owned = await zone("alpha.example.com", { vpc: network, tags: OWNED });
  const hosts = Array.from({ length: 1100 }, (_, n) =>
    plain(`host-${n}.alpha.example.com`, "A", "10.0.0.1", "10.0.0.2"),
  );
  const texts = Array.from({ length: 199 }, (_, n) =>
    plain(`text-${n}.alpha.example.com`, "TXT", `"${"x".repeat(250)}"`),
  );
  const all = [...hosts, ...texts, plain("child.alpha.example.com", "NS", "ns.example.net.")];
  for (let from = 0; from < all.length; from += 100) await records(owned, all.slice(from, from + 100));
  expectOutcome(await destroy(metadataDir()), "Completed");
  await expectAsBefore(before);
  const changes = (await aws.calls()).filter((call) => call.action === "route53:POST rrset");
  expect(changes.filter((call) => call.status >= 400)).toEqual([]);
  expect(changes.length).toBeLessThan(20);
});

test("with the load balancers already gone, the private zone says which public records are the cluster's", async () => {
  const before = await aws.inventory();
  const router = "a1b2c3-1234567890.us-east-1.elb.amazonaws.com";
  const owned = await zone("alpha.example.com", { vpc: network, tags: OWNED });
  await records(owned, [
    alias("*.apps.alpha.example.com", router),
    alias("api.alpha.example.com", `${ID}-int-0123456789abcdef.elb.us-east-1.amazonaws.com`),
  ]);
  await records(publicZone, [
    alias("*.apps.alpha.example.com", router),
    alias("api.alpha.example.com", `${ID}-ext-0123456789abcdef.elb.us-east-1.amazonaws.com`),
  ]);
  expectOutcome(await destroy(metadataDir({ clusterDomain: undefined })), "Completed");
  await expectAsBefore(before);
});

test("a private record that points at a neighbour's balancer does not condemn its public twin", async () => {
  await records(publicZone, [alias("shop.alpha.example.com", theirs)]);
  const before = await aws.inventory();
  await records(await zone("alpha.example.com", { vpc: network, tags: OWNED }), [
    alias("shop.alpha.example.com", theirs),
  ]);
  expectOutcome(await destroy(metadataDir()), "Completed");
  await expectAsBefore(before);
});

test("with the private zone already gone, records go from every public zone above the domain", async () => {
  const [twin, nearer] = [await zone("example.com"), await zone("alpha.example.com")];
  const before = await aws.inventory();
  const ours = await ownBalancer();
  for (const id of [publicZone, twin, nearer]) await records(id, [alias("api.alpha.example.com", ours)]);
  expectOutcome(await destroy(metadataDir()), "Completed");
  await expectAsBefore(before);
});

test("a clusterDomain that is only the base domain selects nobody else's records", async () => {
  const before = await aws.inventory();
  const dir = metadataDir({ clusterDomain: "example.com" });
  await aws.seed(ID, ...SMALL);
  await records(publicZone, [
    alias("shop.example.com", (await elbv2.describe_load_balancers({ Names: [`${ID}-ext`] })).LoadBalancers[0].DNSName),
  ]);
  expectOutcome(await destroy(dir), "Completed");
  expect(await changesSince(before)).toEqual({ lost: [], extra: [expect.stringContaining("shop.example.com")] });
});

test("hostedZoneRole reaches a shared zone in another account, and is used for nothing else", async () => {
  const account = "111122223333";
  const shared = await zone("example.com", { vpc: await named("2-vpc"), account });
  await records(shared, [alias("api.myalpha.example.com", theirs)], account);
  await aws
    .api("ec2", { account })
    .create_vpc({ CidrBlock: "10.0.0.0/16", TagSpecifications: [{ ResourceType: "vpc", Tags: tagList(OWNED) }] });
  const [before, thereBefore] = [await aws.inventory(), await aws.inventory("us-east-1", account)];
  const ours = await ownBalancer();
  await aws
    .api("route53", { account })
    .change_tags_for_resource({ ResourceType: "hostedzone", ResourceId: shared, AddTags: tagList(SHARED) });
  await records(shared, [alias("api.alpha.example.com", ours)], account);
  await records(publicZone, [alias("api.alpha.example.com", ours)]);
  expectOutcome(await destroy(metadataDir({ hostedZoneRole: `arn:aws:iam::${account}:role/dns` })), "Completed");
  await expectAsBefore(before);
  await expectAsBefore(thereBefore, "us-east-1", account);
});

test("while records cannot be listed, the balancer that they point at stays", async () => {
  await records(publicZone, [alias("api.alpha.example.com", await ownBalancer())]);
  await aws.configure({ faults: [{ action: "route53:GET rrset", code: "AccessDenied", status: 403 }] });
  const { unchecked } = expectOutcome(await destroy(metadataDir()), "Incomplete");
  expect(unchecked).toContainEqual({
    kind: "route53:record",
    reason: expect.stringContaining("route53:ListResourceRecordSets"),
  });
  expect(await aws.writes()).toEqual([]);
});

test("with no domain given and no zone left, the records that lead to the cluster show its domain", async () => {
  const before = await aws.inventory();
  const ours = await ownBalancer();
  await records(publicZone, [alias("api.alpha.example.com", ours), alias("shop.alpha.example.com", ours)]);
  expectOutcome(await destroy(metadataDir({ clusterDomain: undefined }, { clusterName: undefined })), "Completed");
  await expectAsBefore(before);
});

test("an owned public zone takes its delegation along", async () => {
  const before = await aws.inventory();
  const { DelegationSet } = await route53.get_hosted_zone({ Id: await zone("alpha.example.com", { tags: OWNED }) });
  await records(publicZone, [plain("alpha.example.com", "NS", ...DelegationSet.NameServers)]);
  expectOutcome(await destroy(metadataDir()), "Completed");
  await expectAsBefore(before);
});
