/** What a run leaves in survivors, and what it names although it cannot prove it the cluster's. */
import { beforeEach, expect, test } from "@jest/globals";
import { teardown } from "../../support/command.js";
import { address, alias, balancer, bucket, group, instance, plain, policy, profile, records, role } from "./build.js";
import { image, spec, subnet, tag, tagList, targetGroup, volume, vpc, zone, zoneNamed } from "./build.js";
import { INSTALLER_POLICY } from "./policies.js";
import { startProxy } from "./proxy.js";
import {
  aws,
  besideNeighbour,
  changesSince,
  destroy,
  ec2,
  entryOf,
  expectAsBefore,
  expectOutcome,
  iam,
} from "./world.js";
import { ID, ids, metadataDir, NEIGHBOUR, OWNED, route53, run, SHARED, SMALL, useAws } from "./world.js";

useAws();
beforeEach(() => besideNeighbour());

const names = (entries) => entries.map(({ name }) => name).sort((a, b) => a.localeCompare(b));

function open(GroupId, port, Description, CidrIp = "0.0.0.0/0") {
  const IpPermissions = [{ IpProtocol: "tcp", FromPort: port, ToPort: port, IpRanges: [{ CidrIp, Description }] }];
  return ec2.authorize_security_group_ingress({ GroupId, IpPermissions });
}

test("an ordinary cluster leaves nothing related, and nothing of its neighbour's is named", async () => {
  await profile(`${NEIGHBOUR}-spare-profile`, await role(`${NEIGHBOUR}-bootstrap-role`));
  expect(expectOutcome(await destroy(await aws.seed(ID, ...SMALL)), "Completed")).toMatchObject({
    related: [],
    warnings: [],
  });
});

test("a balancer's rules are revoked from a group that stays, and those that name no living balancer are named", async () => {
  const network = await vpc();
  const [home, nodes, untagged] = [await subnet(network), await group(network, "nodes"), await group(network, "extra")];
  await balancer("a2222", home);
  await open(nodes, 30080, "the office", "192.0.2.0/24");
  await open(nodes, 30081, "kubernetes.io/rule/nlb/client=a2222");
  await open(nodes, 30082, "kubernetes.io/rule/nlb/client=a3333");
  await open(nodes, 30083, "elbv2.k8s.aws/targetGroupBinding=shared");
  const before = await aws.inventory();
  await tag(nodes, SHARED);
  await balancer("a1111", home, OWNED);
  await open(nodes, 30080, "kubernetes.io/rule/nlb/client=a1111");
  await open(untagged, 30090, "kubernetes.io/rule/nlb/health=a1111", "10.0.0.0/16");
  const { related } = expectOutcome(await destroy(metadataDir()), "Completed");
  expect(names(related)).toEqual(["elbv2.k8s.aws/targetGroupBinding=shared", "kubernetes.io/rule/nlb/client=a3333"]);
  await expectAsBefore(before);
});

test("names outside the cluster's domain that lead to it stay, and are named in the JSON and the text", async () => {
  const network = await vpc();
  const { DNSName } = await balancer("a1111", await subnet(network), OWNED);
  const [{ PublicIp }] = (await ec2.describe_addresses({ AllocationIds: [await address(OWNED)] })).Addresses;
  const registry = (name, owner) => plain(name, "TXT", `"heritage=external-dns,external-dns/owner=${owner}"`);
  await records(await zoneNamed("example.com"), [
    alias("shop.example.com", `dualstack.${DNSName}`),
    registry("a-shop.example.com", "default"),
    registry("old.example.com", ID),
    registry("wiki.example.com", NEIGHBOUR),
    plain("www.example.com", "CNAME", "shop.apps.alpha.example.com"),
    plain("www2.example.com", "CNAME", "shop.apps.myalpha.example.com"),
  ]);
  await records(await zone("example.org"), [plain("mail.example.org", "A", PublicIp)]);
  await records(await zone("corp.internal", { vpc: network }), [plain("shop.corp.internal", "CNAME", DNSName)]);
  const [dir, before] = [metadataDir(), await aws.inventory()];
  const { stdout } = await teardown(["destroy", "cluster", "--dir", dir, "--dry-run"], { env: aws.env });
  expect(stdout).toMatch(/Related, but not provably the cluster's:\n[^]*shop\.example\.com A/);
  const { related } = expectOutcome(await destroy(dir), "Completed");
  expect(names(related)).toEqual([
    "a-shop.example.com TXT",
    "mail.example.org A",
    "old.example.com TXT",
    "shop.corp.internal CNAME",
    "shop.example.com A",
    "www.example.com CNAME",
  ]);
  expect(related.find(({ name }) => name === "shop.example.com A")).toMatchObject({
    kind: "route53:record",
    reason: expect.stringContaining(DNSName),
  });
  expect((await changesSince(before)).lost.filter((line) => line.startsWith("route53"))).toEqual([]);
});

test("sixty other clusters' private zones are not searched, and so do not crowd out a user's", async () => {
  const network = await vpc();
  const { DNSName } = await balancer("a1111", await subnet(network), OWNED);
  for (let i = 0; i < 60; i++) {
    await zone(`c${i}.example.net`, { vpc: network, tags: { [`kubernetes.io/cluster/c${i}-x7k2p`]: "owned" } });
  }
  await records(await zone("corp.internal", { vpc: network }), [plain("shop.corp.internal", "CNAME", DNSName)]);
  const { related, warnings } = expectOutcome(await destroy(metadataDir(), "--dry-run"), "Planned");
  expect([names(related), warnings]).toEqual([["shop.corp.internal CNAME"], []]);
  expect((await aws.calls()).filter(({ action }) => action === "route53:GET rrset").length).toBeLessThan(10);

  await aws.configure({ allow: INSTALLER_POLICY });
  await aws.forgetCalls();
  expectOutcome(await destroy(metadataDir(), "--dry-run"), "Planned");
  const tagReads = (await aws.calls()).filter(({ permission }) => permission.startsWith("route53:ListTags"));
  expect(tagReads.length).toBeGreaterThan(20);
  expect(tagReads.length).toBeLessThan(30);
});

test("what ccoctl and HyperShift made is named, with the --owner-tag that then takes it", async () => {
  const before = await aws.inventory();
  const [ccoctl, hosted] = [
    { "openshift.io/cloud-credential-operator/alpha": "owned" },
    { "hypershift.openshift.io/infra-id": ID },
  ];
  const made = [
    await role("alpha-ingress", ccoctl),
    await bucket("alpha-oidc", ccoctl),
    await role("hosted", hosted),
    await volume(hosted),
  ];
  await iam.create_open_id_connect_provider({
    Url: "https://issuer.example.com",
    ThumbprintList: ["a".repeat(40)],
    Tags: tagList(ccoctl),
  });
  const dir = metadataDir();
  const { related } = expectOutcome(await destroy(dir), "NothingFound");
  expect(new Set(ids(related))).toEqual(new Set([...made, "issuer.example.com"]));
  const flags = new Set(related.map(({ reason }) => /--owner-tag (\S+)/.exec(reason)[1]));
  expect(
    expectOutcome(await destroy(dir, ...[...flags].flatMap((one) => ["--owner-tag", one])), "Completed").related,
  ).toEqual([]);
  await expectAsBefore(before);
});

test("untagged things that only the cluster used, and rules and routes that point at it, stay and are named", async () => {
  const [network, hub] = [await vpc(OWNED), await vpc({}, "10.9.0.0/16")];
  const home = await subnet(network, OWNED);
  const [machine, disk, ip, data, own] = [
    await instance(home, OWNED),
    await volume(),
    await address(),
    await volume(OWNED),
    await address(OWNED),
  ];
  await ec2.attach_volume({ VolumeId: disk, InstanceId: machine, Device: "/dev/xvdb" });
  await ec2.create_nat_gateway({ SubnetId: home, AllocationId: ip, ...spec("natgateway", OWNED) });
  const { SnapshotId } = await ec2.create_snapshot({ VolumeId: data });
  const targets = (await targetGroup("loose", network, "ip", [])).split("targetgroup/")[1];
  await iam.attach_role_policy({ RoleName: await role("worker", OWNED), PolicyArn: await policy("only-ours") });
  const [{ PublicIp }] = (await ec2.describe_addresses({ AllocationIds: [own] })).Addresses;
  const database = await group(hub, "database");
  await open(database, 5432, "the cluster", `${PublicIp}/32`);
  const { VpcPeeringConnectionId } = (await ec2.create_vpc_peering_connection({ VpcId: network, PeerVpcId: hub }))
    .VpcPeeringConnection;
  await ec2.accept_vpc_peering_connection({ VpcPeeringConnectionId });
  const { RouteTableId } = (await ec2.create_route_table({ VpcId: hub })).RouteTable;
  await ec2.create_route({ RouteTableId, DestinationCidrBlock: "10.0.0.0/16", VpcPeeringConnectionId });
  const named = [
    await profile("corporate", "worker"),
    await role(`${ID}-master-role`),
    await bucket(`${ID}-image-registry-us-east-1-abc`),
  ];
  const { related, deleted } = expectOutcome(await destroy(metadataDir()), "Completed");
  const pointing = [`${database}/from/${PublicIp}/32/tcp:5432`, `${RouteTableId}/10.0.0.0/16`];
  expect(new Set(ids(related))).toEqual(new Set([disk, ip, SnapshotId, targets, "only-ours", ...named, ...pointing]));
  expect(entryOf(related, ip).reason).toBe(
    "the cluster used this address, but it has no owner tag; delete it if nothing else needs it",
  );
  expect(ids(deleted).filter((id) => entryOf(related, id))).toEqual([]);
});

test("a search for related resources that fails only warns", async () => {
  await volume(OWNED);
  const refusal = {
    status: 400,
    body: "<Response><Errors><Error><Code>InvalidFilter</Code></Error></Errors></Response>",
  };
  const proxy = await startProxy(
    ({ action, body }) => action === "DescribeSnapshots" && body.includes("volume-id") && refusal,
  );
  const result = await run(["destroy", "cluster", "--dir", metadataDir()], proxy.env).finally(proxy.stop);
  expect(expectOutcome(result, "Completed").warnings).toEqual([
    expect.stringContaining("Did not look for untagged snapshots"),
  ]);
});

test("what a failed install had not tagged yet is named, and so is what an add-on tagged with the bare name", async () => {
  const input = { Name: "alpha.example.com", CallerReference: `${ID}-b4n9q` };
  const untagged = (await route53.create_hosted_zone(input)).HostedZone.Id.split("/").at(-1);
  await route53.create_hosted_zone({ Name: "other.example.com", CallerReference: `${NEIGHBOUR}-b4n9q` });
  const [copy, node] = [
    await image(`${ID}-master`),
    await instance(await subnet(await vpc()), { "kubernetes.io/cluster/alpha": "owned" }),
  ];
  const { related } = expectOutcome(await destroy(metadataDir()), "NothingFound");
  expect(new Set(ids(related))).toEqual(new Set([untagged, copy.id, node]));
  expect(entryOf(related, node).reason).toContain("--owner-tag kubernetes.io/cluster/alpha=owned");
});

test("a detached volume that has the infraID only in some other tag is named", async () => {
  const loose = [await volume({ KubernetesCluster: ID }), await volume({ "ebs.csi.aws.com/cluster-name": ID })];
  await volume({ KubernetesCluster: NEIGHBOUR });
  const own = await volume({ ...OWNED, KubernetesCluster: ID });
  const { related, deleted } = expectOutcome(await destroy(metadataDir()), "Completed");
  expect([new Set(ids(related)), ids(deleted)]).toEqual([new Set(loose), [own]]);
});
