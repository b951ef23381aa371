import { beforeEach, expect, test } from "@jest/globals";
import {
  address,
  allow,
  balancer,
  classicBalancer,
  describeInstance,
  group,
  instance,
  named,
  policy,
} from "./build.js";
import { profile, role, spec, subnet, tag, tagList, targetGroup, volume, vpc } from "./build.js";
import { aws, besideNeighbour, changesSince, destroy, ec2, efs, elb, elbv2, entryOf, expectAsBefore } from "./world.js";
import { expectOutcome, iam, ID, ids, metadataDir, NEIGHBOUR, OWNED, OWNER_KEY, SHARED } from "./world.js";
import { THEIRS, useAws, ZONE } from "./world.js";

useAws();
beforeEach(() => besideNeighbour());

test("a foreign instance in an owned subnet is named and stays connected, and the rest goes", async () => {
  const before = await aws.inventory();
  const dir = await aws.seed(ID, "--zones", "2", "--workers", "1");
  const [network, gateway, nat, eip] = await Promise.all(
    ["vpc", "igw", `nat-${ZONE}`, `eip-${ZONE}`].map((name) => named(name)),
  );
  const [home, edge] = [await named(`private-${ZONE}`, "subnet"), await named(`public-${ZONE}`)];
  const [table, edgeTable] = [await named(`private-${ZONE}`, "rtb"), await named("public")];
  const jenkins = await instance(home, { Name: "jenkins" });
  const { remaining, message } = expectOutcome(await destroy(dir), "Incomplete");
  expect(message).toContain(`${jenkins} (jenkins)`);
  expect(entryOf(remaining, home).blockedBy).toMatchObject([{ kind: "ec2:instance", id: jenkins, name: "jenkins" }]);
  const { lost, extra } = await changesSince(before);
  expect(lost).toEqual([]);
  expect(extra).toEqual(
    expect.arrayContaining([
      `ec2:instance ${jenkins}`,
      `ec2:route-table-association ${table} ${home}`,
      `ec2:route ${table} ${nat}`,
      `ec2:natgateway ${nat}`,
      `ec2:elastic-ip ${eip}`,
      `ec2:route-table-association ${edgeTable} ${edge}`,
      `ec2:route ${edgeTable} ${gateway}`,
      `ec2:gateway-attachment ${gateway} ${network}`,
    ]),
  );
  const count = (kind) => extra.filter((line) => line.startsWith(kind)).length;
  const kinds = [
    "ec2:instance ",
    "ec2:subnet ",
    "ec2:natgateway ",
    "ec2:vpc-endpoint ",
    "ec2:dhcp",
    "iam:",
    "elb",
    "s3:",
  ];
  expect(kinds.map(count)).toEqual([1, 2, 1, 1, 1, 0, 0, 0]);

  await ec2.terminate_instances({ InstanceIds: [jenkins] });
  expectOutcome(await destroy(dir), "Completed");
  await expectAsBefore(before);
});

test("each other sort of foreign user holds its own subnet and is named, and an unused subnet goes", async () => {
  const network = await vpc(OWNED);
  const homes = [];
  for (let block = 0; block < 5; block++) homes.push(await subnet(network, OWNED, `10.0.${block}.0/24`));
  await balancer("shop", homes[0]);
  await classicBalancer("legacy", homes[1]);
  const { FileSystemId } = await efs.create_file_system({ CreationToken: "home" });
  const { MountTargetId } = await efs.create_mount_target({ FileSystemId, SubnetId: homes[2] });
  await ec2.create_network_interface({ SubnetId: homes[3], ...spec("network-interface", THEIRS) });
  const stopped = await instance(homes[4]);
  await ec2.stop_instances({ InstanceIds: [stopped] });
  const before = await aws.inventory();
  await subnet(network, OWNED);
  const { remaining } = expectOutcome(await destroy(metadataDir()), "Incomplete");
  await expectAsBefore(before);
  const names = ["shop", "legacy", MountTargetId, NEIGHBOUR, stopped];
  expect(homes.map((id) => JSON.stringify(entryOf(remaining, id).blockedBy))).toEqual(
    names.map((name) => expect.stringContaining(name)),
  );
});

test("another cluster's tag on an owned subnet blocks it, with no machine there", async () => {
  const network = await vpc(OWNED);
  const lent = await subnet(network, { ...OWNED, "kubernetes.io/cluster/guest-9z8y7": "shared" });
  const claimed = await volume({ ...OWNED, "sigs.k8s.io/cluster-api-provider-aws/cluster/guest-9z8y7": "owned" });
  const before = await aws.inventory();
  const { remaining } = expectOutcome(await destroy(metadataDir()), "Incomplete");
  for (const id of [network, lent, claimed]) expect(ids(entryOf(remaining, id).blockedBy)).toContain("guest-9z8y7");
  await expectAsBefore(before);
});

test("the untagged parts of an owned network go with it", async () => {
  const before = await aws.inventory();
  const VpcId = await vpc(OWNED);
  const SubnetId = await subnet(VpcId);
  const { InternetGatewayId } = (await ec2.create_internet_gateway()).InternetGateway;
  await ec2.attach_internet_gateway({ InternetGatewayId, VpcId });
  await ec2.create_egress_only_internet_gateway({ VpcId });
  await ec2.create_carrier_gateway({ VpcId });
  const { RouteTableId } = (await ec2.create_route_table({ VpcId })).RouteTable;
  await ec2.associate_route_table({ RouteTableId, SubnetId });
  await ec2.create_nat_gateway({ SubnetId, AllocationId: await address(OWNED) });
  await ec2.create_network_acl({ VpcId });
  const [first, second] = [await group(VpcId, "first"), await group(VpcId, "second")];
  const [standard] = (
    await ec2.describe_security_groups({
      Filters: [
        { Name: "vpc-id", Values: [VpcId] },
        { Name: "group-name", Values: ["default"] },
      ],
    })
  ).SecurityGroups;
  await Promise.all([allow(first, 1, second), allow(second, 1, first), allow(standard.GroupId, 1, first)]);
  await ec2.create_network_interface({ SubnetId, Groups: [first] });
  const ServiceName = "com.amazonaws.us-east-1.sts";
  await ec2.create_vpc_endpoint({
    VpcId,
    ServiceName,
    VpcEndpointType: "Interface",
    SubnetIds: [SubnetId],
    SecurityGroupIds: [second],
  });
  const { deleted } = expectOutcome(await destroy(metadataDir()), "Completed");
  expect(entryOf(deleted, InternetGatewayId).evidence).toContain(VpcId);
  await expectAsBefore(before);
});

test("in a user's VPC, survivors lose what names the cluster and, last, its shared tag, and nothing else", async () => {
  const others = { [`kubernetes.io/cluster/${NEIGHBOUR}`]: "shared" };
  const network = await vpc();
  const home = await subnet(network, others);
  const database = await group(network, "database");
  const bastion = await instance(home, {}, { SecurityGroupIds: [database] });
  await allow(database, 5432, "10.0.0.0/16");
  await allow(database, 5432, database);
  await ec2.create_network_interface({ SubnetId: home });
  const byID = await targetGroup("by-id", network, "instance", [bastion]);
  const byIP = await targetGroup("by-ip", network, "ip", ["10.0.249.250"]);
  await classicBalancer("legacy", home);
  await elb.register_instances_with_load_balancer({ LoadBalancerName: "legacy", Instances: [{ InstanceId: bastion }] });
  const nodes = await profile("corporate-nodes", await role("corporate-nodes"));
  const PolicyArn = await policy("corporate-baseline");
  await role("corporate-masters");
  await profile("idle");
  const before = await aws.inventory();

  await tag(home, SHARED);
  await tag(network, { [`sigs.k8s.io/cluster-api-provider-aws/cluster/${ID}`]: "shared" });
  await iam.tag_role({ RoleName: "corporate-nodes", Tags: tagList(SHARED) });
  await iam.tag_instance_profile({ InstanceProfileName: nodes, Tags: tagList(SHARED) });
  await profile(`${ID}-master-profile`, "corporate-masters");
  await iam.add_role_to_instance_profile({
    InstanceProfileName: "idle",
    RoleName: await role(`${ID}-lent-role`, OWNED),
  });
  await iam.attach_role_policy({ RoleName: await role(`${ID}-extra-role`, OWNED), PolicyArn });
  const workers = await group(network, `${ID}-worker-sg`, OWNED);
  const worker = await instance(home, OWNED, {
    SecurityGroupIds: [workers, database],
    IamInstanceProfile: { Name: nodes },
  });
  await allow(database, 5432, workers);
  const rule = { IpProtocol: "tcp", FromPort: 443, ToPort: 443, UserIdGroupPairs: [{ GroupId: workers }] };
  await ec2.authorize_security_group_egress({ GroupId: database, IpPermissions: [rule] });
  await elbv2.register_targets({ TargetGroupArn: byID, Targets: [{ Id: worker }] });
  await elbv2.register_targets({
    TargetGroupArn: byIP,
    Targets: [{ Id: (await describeInstance(worker)).PrivateIpAddress }],
  });
  await elb.register_instances_with_load_balancer({ LoadBalancerName: "legacy", Instances: [{ InstanceId: worker }] });

  expectOutcome(await destroy(metadataDir()), "Completed");
  await expectAsBefore(before);
  const untagging = (await aws.writes()).map((call) => /DeleteTags|Untag/.test(call.action));
  expect(untagging.slice(untagging.indexOf(true))).not.toContain(false);
});

test("a shared tag beats an owned one", async () => {
  const id = await volume({ [OWNER_KEY]: "shared", openshiftClusterID: "11111111-2222-4333-8444-555555555555" });
  const dir = metadataDir({ identifier: [OWNED, { openshiftClusterID: "11111111-2222-4333-8444-555555555555" }] });
  expect(entryOf(expectOutcome(await destroy(dir), "Completed").kept, id)).toBeDefined();
  // Were the shared tag to go, the next run would delete the volume.
  await destroy(dir);
  expect(await aws.inventory()).toContain(`ec2:volume ${id}`);
});

test("what foreign machines and balancers use outside the network stays too", async () => {
  const elsewhere = await named(`2-public-${ZONE}`);
  const borrowed = await profile(`${ID}-worker-profile`, await role(`${ID}-worker-role`, OWNED), OWNED);
  const InstanceId = await instance(elsewhere, { Name: "jenkins" }, { IamInstanceProfile: { Name: borrowed } });
  const [VolumeId, AllocationId] = [await volume(OWNED), await address(OWNED)];
  await ec2.attach_volume({ VolumeId, InstanceId, Device: "/dev/xvdf" });
  await ec2.associate_address({ AllocationId, InstanceId });
  await instance(
    elsewhere,
    {},
    { IamInstanceProfile: { Name: await profile("ci", await role(`${ID}-lent-role`, OWNED)) } },
  );
  const PolicyArn = await policy(`${ID}-policy`, OWNED);
  await iam.attach_role_policy({ RoleName: await role("auditor"), PolicyArn });
  const TargetGroupArn = await targetGroup("lent", await named("2-vpc"), "ip", [], OWNED);
  const { LoadBalancerArn } = await balancer("shop", elsewhere);
  await elbv2.create_listener({
    LoadBalancerArn,
    Protocol: "TCP",
    Port: 443,
    DefaultActions: [{ Type: "forward", TargetGroupArn }],
  });
  const before = await aws.inventory();
  const { remaining } = expectOutcome(await destroy(metadataDir()), "Incomplete");
  await expectAsBefore(before);
  for (const id of [VolumeId, AllocationId, borrowed, `${ID}-worker-role`])
    expect(ids(entryOf(remaining, id).blockedBy)).toEqual([InstanceId]);
  expect(await aws.writes()).toEqual([]);
});

test("a machine's deletion does not take along a disk or interface that another cluster claims", async () => {
  const home = await subnet(await vpc());
  const InstanceId = await instance(home, OWNED);
  const [disk] = (await describeInstance(InstanceId)).BlockDeviceMappings;
  await tag(disk.Ebs.VolumeId, THEIRS);
  const port = await tag((await describeInstance(InstanceId)).NetworkInterfaces[0].NetworkInterfaceId, THEIRS);
  const VolumeId = await volume();
  await ec2.attach_volume({ VolumeId, InstanceId, Device: "/dev/xvdf" });
  const AllocationId = await address();
  await ec2.associate_address({ AllocationId, InstanceId });
  const before = await aws.inventory();
  expectOutcome(await destroy(metadataDir()), "Completed");
  expect(before).toContain(`ec2:network-interface ${port}`);
  expect(await changesSince(before)).toEqual({ lost: [`ec2:instance ${InstanceId}`], extra: [] });
});

test("a VPN gateway that holds the VPC is named without a long wait, and stays attached", async () => {
  const VpcId = await vpc(OWNED);
  const { VpnGatewayId } = (await ec2.create_vpn_gateway({ Type: "ipsec.1" })).VpnGateway;
  await ec2.attach_vpn_gateway({ VpnGatewayId, VpcId });
  const { remaining } = expectOutcome(await destroy(metadataDir()), "Incomplete");
  expect(entryOf(remaining, VpcId).reason).toContain(VpnGatewayId);
  expect((await ec2.describe_vpn_gateways()).VpnGateways[0].VpcAttachments).toMatchObject([{ State: "attached" }]);
});

test("a user's VPC, route table and role hold the options, gateway and provider that they rely on", async () => {
  const [standard] = (await ec2.describe_vpcs({ Filters: [{ Name: "is-default", Values: ["true"] }] })).Vpcs;
  await tag(standard.VpcId, OWNED);
  const VpcId = await vpc();
  const DhcpConfigurations = [{ Key: "domain-name", Values: ["example.com"] }];
  const { DhcpOptionsId } = (await ec2.create_dhcp_options({ DhcpConfigurations })).DhcpOptions;
  await ec2.associate_dhcp_options({ VpcId, DhcpOptionsId: await tag(DhcpOptionsId, OWNED) });
  const SubnetId = await subnet(VpcId);
  const gateway = { SubnetId, AllocationId: await address(OWNED), ...spec("natgateway", OWNED) };
  const { NatGatewayId } = (await ec2.create_nat_gateway(gateway)).NatGateway;
  const { RouteTableId } = (await ec2.create_route_table({ VpcId })).RouteTable;
  await ec2.create_route({ RouteTableId, NatGatewayId, DestinationCidrBlock: "0.0.0.0/0" });
  await ec2.associate_route_table({ RouteTableId, SubnetId });
  const provider = await iam.create_open_id_connect_provider({
    Url: "https://oidc.example.com/alpha",
    Tags: tagList(OWNED),
  });
  const Statement = [
    {
      Effect: "Allow",
      Action: "sts:AssumeRoleWithWebIdentity",
      Principal: { Federated: provider.OpenIDConnectProviderArn },
    },
  ];
  await iam.create_role({ RoleName: "reports", AssumeRolePolicyDocument: JSON.stringify({ Statement }) });
  const before = await aws.inventory();
  const { remaining, kept } = expectOutcome(await destroy(metadataDir()), "Incomplete");
  await expectAsBefore(before);
  const blockers = [DhcpOptionsId, NatGatewayId, "oidc.example.com/alpha"].map((id) =>
    ids(entryOf(remaining, id).blockedBy),
  );
  expect(blockers).toEqual([[VpcId], [RouteTableId], ["reports"]]);
  expect(entryOf(kept, standard.VpcId).reason).toContain("default VPC");
});
