/** Foreign users that have no interface in a network of the cluster. */
import { afterEach, beforeEach, expect, test } from "@jest/globals";
import { alias, allow, balancer, bucket, classicBalancer, describeInstance, group, image, instance } from "./build.js";
import {
  plain,
  profile,
  records,
  role,
  snapshot,
  spec,
  subnet,
  tagList,
  targetGroup,
  volume,
  vpc,
  zone,
} from "./build.js";
import { ACCOUNT, aws, besideNeighbour, changesSince, destroy, ec2, efs, elb, elbv2, entryOf } from "./world.js";
import { expectAsBefore, expectOutcome, iam, ids, metadataDir, NEIGHBOUR, OWNED, route53 } from "./world.js";
import { SHARED, THEIRS, useAws } from "./world.js";

useAws();
beforeEach(() => besideNeighbour());
afterEach(() => aws.configure({ mishaps: {} }));

const blockers = ({ remaining }, id) => ids(entryOf(remaining, id).blockedBy);

/** Runs a teardown that must end blocked, and lose nothing of what there is. */
async function expectBlocked() {
  const before = await aws.inventory();
  const report = expectOutcome(await destroy(metadataDir()), "Incomplete");
  await expectAsBefore(before);
  return report;
}

async function fileSystem(SubnetId, SecurityGroups) {
  const { FileSystemId } = await efs.create_file_system({ CreationToken: SubnetId, Tags: tagList(OWNED) });
  const { MountTargetId } = await efs.create_mount_target({ FileSystemId, SubnetId, SecurityGroups });
  return [FileSystemId, MountTargetId];
}

async function forward(name, home, TargetGroupArn, tags = OWNED) {
  const { LoadBalancerArn } = await balancer(name, home, tags);
  await elbv2.create_listener({
    LoadBalancerArn,
    Protocol: "TCP",
    Port: 443,
    DefaultActions: [{ Type: "forward", TargetGroupArn }],
  });
  return LoadBalancerArn.split("loadbalancer/")[1];
}

test("a file system stays with its mount target if that is in a neighbour's VPC, admits its group, or is a stranger's", async () => {
  const [theirs, common, strange] = [await vpc(THEIRS), await vpc(), await vpc()];
  const [inTheirs, target] = await fileSystem(await subnet(theirs), [await group(theirs, "nfs", THEIRS)]);
  const guard = await group(common, "nfs");
  await allow(guard, 2049, await group(common, "nodes", THEIRS));
  const [admitting] = await fileSystem(await subnet(common, SHARED), [guard]);
  const [stranded, strangers] = await fileSystem(await subnet(strange), [await group(strange, "nfs")]);
  const report = await expectBlocked();
  expect(blockers(report, inTheirs)).toEqual([NEIGHBOUR, target]);
  expect(entryOf(report.remaining, inTheirs).reason).toContain(`for cluster ${NEIGHBOUR}`);
  expect(blockers(report, admitting)).toContain(NEIGHBOUR);
  expect(blockers(report, stranded)).toEqual([strangers]);
});

test("a file system goes from a borrowed subnet, although the user made its group", async () => {
  const network = await vpc();
  const [home, guard] = [await subnet(network), await group(network, "nfs")];
  const before = await aws.inventory();
  await ec2.create_tags({ Resources: [home], Tags: tagList(SHARED) });
  await fileSystem(home, [guard]);
  expectOutcome(await destroy(metadataDir()), "Completed");
  await expectAsBefore(before);
});

test("a load balancer stays while it sends traffic to a foreign machine, or has another cluster's target group", async () => {
  const network = await vpc();
  const home = await subnet(network);
  const [jenkins, ended] = [await instance(home), await instance(home)];
  const { PrivateIpAddress } = await describeInstance(jenkins);
  await classicBalancer("classic", home, OWNED);
  await elb.register_instances_with_load_balancer({
    LoadBalancerName: "classic",
    Instances: [{ InstanceId: jenkins }],
  });
  const byID = await forward("by-id", home, await targetGroup("by-id", network, "instance", [jenkins], OWNED));
  const byIP = await forward("by-ip", home, await targetGroup("by-ip", network, "ip", [PrivateIpAddress], OWNED));
  const lent = await forward("lent", home, await targetGroup("theirs", network, "ip", [], THEIRS));
  await ec2.terminate_instances({ InstanceIds: [ended] });
  const before = await aws.inventory();
  await forward("stale", home, await targetGroup("stale", network, "ip", ["10.0.249.250"], OWNED));
  await classicBalancer("ended", home, OWNED, { SecurityGroups: [await group(network, "lb", OWNED)] });
  await elb.register_instances_with_load_balancer({ LoadBalancerName: "ended", Instances: [{ InstanceId: ended }] });
  const report = expectOutcome(await destroy(metadataDir()), "Incomplete");
  expect(["classic", byID, byIP].map((id) => blockers(report, id))).toEqual([[jenkins], [jenkins], [jenkins]]);
  expect(blockers(report, lent)).toContain(NEIGHBOUR);
  await expectAsBefore(before);
});

test("a listener stays while somebody else has a rule in it", async () => {
  const { LoadBalancerArn } = await balancer("corporate", await subnet(await vpc()), {}, { Type: "application" });
  const Actions = [{ Type: "fixed-response", FixedResponseConfig: { StatusCode: "404", ContentType: "text/plain" } }];
  const listener = { LoadBalancerArn, Protocol: "HTTP", Port: 80, DefaultActions: Actions, Tags: tagList(OWNED) };
  const [{ ListenerArn }] = (await elbv2.create_listener(listener)).Listeners;
  const Conditions = [{ Field: "host-header", Values: ["wiki.example.com"] }];
  const [{ RuleArn }] = (await elbv2.create_rule({ ListenerArn, Priority: 1, Conditions, Actions })).Rules;
  expect((await expectBlocked()).remaining).toMatchObject([{ blockedBy: [{ id: RuleArn.split(":").at(-1) }] }]);
});

test("a zone stays while it answers a foreign VPC, leads to a foreign balancer, or delegates to a foreign zone", async () => {
  const [home, theirs] = [await vpc(), await vpc(THEIRS)];
  const wiki = await balancer("wiki", await subnet(home, SHARED));
  const lent = await zone("alpha.example.com", { vpc: home, tags: OWNED });
  await route53.associate_vpc_with_hosted_zone({ HostedZoneId: lent, VPC: { VPCRegion: "us-east-1", VPCId: theirs } });
  const leading = await zone("alpha.internal", { vpc: home, tags: OWNED });
  await records(leading, [alias("wiki.alpha.internal", wiki.DNSName)]);
  const [parent, child] = [await zone("alpha.example.org", { tags: OWNED }), await zone("team.alpha.example.org")];
  await records(parent, [plain("team.alpha.example.org", "NS", "ns-1.awsdns-00.org")]);
  const before = await aws.inventory();
  const userMade = await zone("alpha.example.net", { vpc: home, tags: OWNED });
  await records(userMade, [alias("api.alpha.example.net", wiki.DNSName)]);
  const report = expectOutcome(await destroy(metadataDir()), "Incomplete");
  expect([lent, parent].map((id) => blockers(report, id))).toEqual([[theirs], [child]]);
  expect(entryOf(report.remaining, leading).blockedBy).toMatchObject([{ name: "wiki" }]);
  await expectAsBefore(before);
});

test("a role stays for another cluster's profile or issuer, and a bucket for the issuer that it serves", async () => {
  await profile("theirs", await role("lent", OWNED), THEIRS);
  const issuer = `${await bucket("alpha-keys", OWNED)}.s3.us-east-1.amazonaws.com`;
  await iam.create_open_id_connect_provider({
    Url: `https://${issuer}`,
    ThumbprintList: ["a".repeat(40)],
    Tags: tagList(THEIRS),
  });
  const Principal = { Federated: `arn:aws:iam::${ACCOUNT}:oidc-provider/${issuer}` };
  const Statement = [{ Effect: "Allow", Action: "sts:AssumeRoleWithWebIdentity", Principal }];
  await iam.create_role({
    RoleName: "trusting",
    AssumeRolePolicyDocument: JSON.stringify({ Statement }),
    Tags: tagList(OWNED),
  });
  const report = await expectBlocked();
  for (const id of ["lent", "trusting", "alpha-keys"]) expect(blockers(report, id)).toContain(NEIGHBOUR);
});

test("an image or snapshot that is shared with another account stays", async () => {
  const [golden, copy] = [await image("golden", OWNED), await snapshot(OWNED)];
  const grant = { OperationType: "add", UserIds: ["210987654321"] };
  await ec2.modify_image_attribute({ ImageId: golden.id, Attribute: "launchPermission", ...grant });
  await ec2.modify_snapshot_attribute({ SnapshotId: copy, Attribute: "createVolumePermission", ...grant });
  const { remaining } = await expectBlocked();
  for (const id of [golden.id, golden.snapshot, copy])
    expect(entryOf(remaining, id).reason).toContain("account 210987654321");
});

test("in a borrowed VPC, an endpoint stays while it is how foreign machines reach their service", async () => {
  const VpcId = await vpc();
  const home = await subnet(VpcId);
  const jenkins = await instance(home);
  const { RouteTableId } = (await ec2.create_route_table({ VpcId })).RouteTable;
  await ec2.associate_route_table({ RouteTableId, SubnetId: home });
  const endpoint = async (service, fields) => {
    const input = {
      VpcId,
      ServiceName: `com.amazonaws.us-east-1.${service}`,
      ...fields,
      ...spec("vpc-endpoint", OWNED),
    };
    return (await ec2.create_vpc_endpoint(input)).VpcEndpoint.VpcEndpointId;
  };
  const named = await endpoint("sts", { VpcEndpointType: "Interface", SubnetIds: [home], PrivateDnsEnabled: true });
  const routed = await endpoint("s3", { VpcEndpointType: "Gateway", RouteTableIds: [RouteTableId] });
  const report = await expectBlocked();
  expect([blockers(report, named), blockers(report, routed)]).toEqual([[jenkins], [jenkins]]);
});

test("an instance that EC2 hides as managed is found, and holds its subnet and volume", async () => {
  const home = await subnet(await vpc(OWNED), OWNED);
  const [managed, disk] = [await instance(home), await volume(OWNED)];
  await ec2.attach_volume({ VolumeId: disk, InstanceId: managed, Device: "/dev/xvdb" });
  const [{ NetworkInterfaceId }] = (await describeInstance(managed)).NetworkInterfaces;
  const before = await aws.inventory();
  await aws.configure({ mishaps: { hidden: [managed, NetworkInterfaceId, disk] } });
  const report = expectOutcome(await destroy(metadataDir()), "Incomplete");
  expect([blockers(report, home), blockers(report, disk)]).toEqual([[managed], [managed]]);
  await aws.configure({ mishaps: {} });
  expect((await changesSince(before)).lost).toEqual([]);
});

test("a region that knows neither managed resources nor stop protection is asked without them", async () => {
  const before = await aws.inventory();
  await instance(await subnet(await vpc(OWNED), OWNED), OWNED);
  await aws.configure({ mishaps: { old_region: true } });
  expect(expectOutcome(await destroy(metadataDir()), "Completed").warnings).toEqual([]);
  await expectAsBefore(before);
});

test("in a shared VPC, a file system stays for a group that a neighbour borrows, or that a foreign machine has", async () => {
  const network = await vpc();
  const [first, second] = [await subnet(network, SHARED), await subnet(network, SHARED, "10.0.251.0/24")];
  const [borrowed] = await fileSystem(first, [
    await group(network, "nodes", { [`kubernetes.io/cluster/${NEIGHBOUR}`]: "shared" }),
  ]);
  const [guard, clients] = [await group(network, "nfs"), await group(network, "jenkins")];
  await allow(guard, 2049, clients);
  const jenkins = await instance(second, {}, { SecurityGroupIds: [clients] });
  const [mounted] = await fileSystem(second, [guard]);
  const report = await expectBlocked();
  expect(blockers(report, borrowed)).toContain(NEIGHBOUR);
  expect(entryOf(report.remaining, mounted).reason).toContain(jenkins);
});

test("a load balancer never takes along a listener that is kept or another cluster's, and its public zone stays with it", async () => {
  const home = await subnet(await vpc());
  const DefaultActions = [
    { Type: "fixed-response", FixedResponseConfig: { StatusCode: "404", ContentType: "text/plain" } },
  ];
  const listening = async (name, tags) => {
    const { LoadBalancerArn, DNSName } = await balancer(name, home, OWNED, { Type: "application" });
    await elbv2.create_listener({ LoadBalancerArn, Protocol: "HTTP", Port: 80, DefaultActions, Tags: tagList(tags) });
    return { id: LoadBalancerArn.split("loadbalancer/")[1], DNSName };
  };
  const [lent, kept, chosen] = [
    await listening("lent", THEIRS),
    await listening("kept", { "teardown.dev/keep": "1" }),
    await listening("chosen", { team: "web" }),
  ];
  const publicZone = await zone("alpha.example.org", { tags: OWNED });
  await records(publicZone, [alias("shop.alpha.example.org", lent.DNSName)]);
  const before = await aws.inventory();
  const report = expectOutcome(await destroy(metadataDir(), "--keep", "tag:team=web"), "Incomplete");
  for (const id of [lent.id, publicZone]) expect(blockers(report, id)).toContain(NEIGHBOUR);
  expect(ids(report.kept)).toContain(kept.id);
  expect(entryOf(report.remaining, chosen.id).reason).toMatch(/would take elbv2:listener .* along/);
  await expectAsBefore(before);
});

test("the nodes that a user made for the cluster do not hold its load balancer, but another controller's mark does", async () => {
  const network = await vpc();
  const home = await subnet(network);
  const [node, SecurityGroups] = [await instance(home, SHARED), [await group(network, "lb")]];
  await classicBalancer("contested", home, { ...OWNED, "elbv2.k8s.aws/cluster": "beta-x7k2q" }, { SecurityGroups });
  const before = await aws.inventory();
  await classicBalancer("router", home, OWNED, { SecurityGroups });
  await elb.register_instances_with_load_balancer({ LoadBalancerName: "router", Instances: [{ InstanceId: node }] });
  expect(blockers(expectOutcome(await destroy(metadataDir()), "Incomplete"), "contested")).toEqual(["beta-x7k2q"]);
  await expectAsBefore(before);
});

test("while the OIDC providers cannot be listed, no bucket or role goes", async () => {
  await bucket("alpha-keys", OWNED);
  await role("trusting", OWNED);
  await aws.configure({ faults: [{ action: "iam:ListOpenIDConnectProviders", code: "InvalidInput" }] });
  expect((await expectBlocked()).unchecked).toMatchObject([{ kind: "iam:oidc-provider" }]);
});
