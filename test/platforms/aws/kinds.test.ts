import { beforeEach, expect, test } from "@jest/globals";
import {
  address,
  alias,
  balancer,
  bucket,
  group,
  image,
  instance,
  policy,
  records,
  role,
  snapshot,
  spec,
  subnet,
  tag,
  tagList,
  vpc,
  zone,
} from "./build.js";
import { shippedPolicy } from "./policies.js";
import { addRareTypes } from "./rare.js";
import { startProxy } from "./proxy.js";
import {
  aws,
  besideNeighbour,
  changesSince,
  destroy,
  ec2,
  efs,
  elbv2,
  entryOf,
  expectAsBefore,
  expectOutcome,
} from "./world.js";
import { iam, ID, ids, metadataDir, NEIGHBOUR, OWNED, run, s3, SMALL, useAws } from "./world.js";

useAws();
beforeEach(() => besideNeighbour());

test("with only the shipped policy, every type goes, in whatever state, and the neighbour's twins stay", async () => {
  await iam.create_group({ GroupName: "staff" });
  await addRareTypes(NEIGHBOUR);
  const before = await aws.inventory();
  const dir = await aws.seed(ID, ...SMALL);
  await addRareTypes(ID);
  await aws.configure({ slow: 0.02, allow: shippedPolicy(), page: 5 });
  const result = await destroy(dir);
  expect(
    (await aws.calls()).filter((call) => /Denied|Unauthorized|NotEmulated/.test(call.code) || call.status >= 500),
  ).toEqual([]);
  expectOutcome(result, "Completed");
  await expectAsBefore(before);
});

test("a bucket of 2,500 objects is emptied a thousand at a time", async () => {
  const before = await aws.inventory();
  await aws.fill(await bucket("alpha-registry", OWNED, []), 2500);
  expectOutcome(await destroy(metadataDir()), "Completed");
  await expectAsBefore(before);
  expect((await aws.writes()).filter((call) => call.action === "s3:POST delete")).toHaveLength(3);
});

test("a key that fails once is tried again, and one that is denied is named and leaves its bucket", async () => {
  await bucket("alpha-flaky", OWNED);
  await bucket("alpha-locked", OWNED, ["held-by-law"]);
  const refusal = (key, code) => ({
    status: 200,
    body: `<DeleteResult><Error><Key>${key}</Key><Code>${code}</Code><Message>${code}</Message></Error></DeleteResult>`,
  });
  let failures = 1;
  const proxy = await startProxy(({ url }) => {
    if (/alpha-locked.*delete/.test(url)) return refusal("held-by-law", "AccessDenied");
    return /alpha-flaky.*delete/.test(url) && failures-- > 0 && refusal("data", "InternalError");
  });
  const result = await run(["destroy", "cluster", "--dir", metadataDir()], proxy.env);
  proxy.stop();
  const { remaining, deleted } = expectOutcome(result, "Incomplete");
  expect(remaining).toMatchObject([{ id: "alpha-locked", reason: expect.stringContaining("held-by-law") }]);
  expect(ids(deleted)).toEqual(["alpha-flaky"]);
});

test("a role and a user that get more policies during the run still go, and the policies' owner keeps them", async () => {
  const PolicyArn = await policy("company-wide");
  const before = await aws.inventory();
  const [RoleName, UserName] = [await role(`${ID}-worker-role`, OWNED), `${ID}-registry`];
  await iam.create_user({ UserName, Tags: tagList(OWNED) });
  const { PolicyDocument } = await iam.get_role_policy({ RoleName, PolicyName: "inline" });
  const late = { PolicyName: "late", PolicyDocument: JSON.stringify(PolicyDocument) };
  let added;
  const add = async () => {
    await iam.put_role_policy({ RoleName, ...late });
    await iam.attach_role_policy({ RoleName, PolicyArn });
    await iam.put_user_policy({ UserName, ...late });
  };
  const proxy = await startProxy(({ write }) => write && (added ??= add()));
  const result = await run(["destroy", "cluster", "--dir", metadataDir()], proxy.env);
  proxy.stop();
  expect(ids(expectOutcome(result, "Completed").deleted)).toEqual([UserName, RoleName]);
  const refused = (await aws.writes()).filter(({ code }) => code === "DeleteConflict").map(({ action }) => action);
  expect(refused.sort((a, b) => a.localeCompare(b))).toEqual(["iam:DeleteRole", "iam:DeleteUser"]);
  await expectAsBefore(before);
});

test("a snapshot that a foreign image uses too is blocked by it", async () => {
  const ours = await image("ours", OWNED);
  const BlockDeviceMappings = [{ DeviceName: "/dev/xvda", Ebs: { SnapshotId: await tag(ours.snapshot, OWNED) } }];
  const { ImageId } = await ec2.register_image({ Name: "golden", RootDeviceName: "/dev/xvda", BlockDeviceMappings });
  const before = await aws.inventory();
  const { remaining } = expectOutcome(await destroy(metadataDir()), "Incomplete");
  expect(remaining).toMatchObject([{ id: ours.snapshot, blockedBy: [{ id: ImageId }] }]);
  expect((await changesSince(before)).lost).toEqual([`ec2:image ${ours.id}`]);
});

test("the cluster's access point and listener go from a file system and a balancer that are the user's", async () => {
  const { FileSystemId } = await efs.create_file_system({ CreationToken: "corporate" });
  await efs.create_access_point({ FileSystemId, ClientToken: "theirs" });
  const { LoadBalancerArn } = await balancer("corporate", await subnet(await vpc()), {}, { Type: "application" });
  const DefaultActions = [
    { Type: "fixed-response", FixedResponseConfig: { StatusCode: "404", ContentType: "text/plain" } },
  ];
  await elbv2.create_listener({ LoadBalancerArn, Protocol: "HTTP", Port: 80, DefaultActions });
  const before = await aws.inventory();
  await efs.create_access_point({ FileSystemId, ClientToken: "ours", Tags: tagList(OWNED) });
  await elbv2.create_listener({ LoadBalancerArn, Protocol: "HTTP", Port: 8080, DefaultActions, Tags: tagList(OWNED) });
  expectOutcome(await destroy(metadataDir()), "Completed");
  await expectAsBefore(before);
});

test("an endpoint in a foreign VPC holds the service that it is connected to, and the balancer behind that", async () => {
  const VpcId = await vpc();
  const SubnetId = await subnet(VpcId);
  const NetworkLoadBalancerArns = [
    (await balancer("link", await subnet(await vpc(OWNED), OWNED), OWNED)).LoadBalancerArn,
  ];
  const { ServiceId, ServiceName } = (await ec2.create_vpc_endpoint_service_configuration({ NetworkLoadBalancerArns }))
    .ServiceConfiguration;
  await tag(ServiceId, OWNED);
  const { VpcEndpoint } = await ec2.create_vpc_endpoint({
    VpcId,
    ServiceName,
    VpcEndpointType: "Interface",
    SubnetIds: [SubnetId],
  });
  const before = await aws.inventory();
  const { remaining } = expectOutcome(await destroy(metadataDir()), "Incomplete");
  expect(ids(entryOf(remaining, ServiceId).blockedBy)).toEqual([VpcEndpoint.VpcEndpointId]);
  await expectAsBefore(before);
});

test("an owned public zone goes, and an owned bucket in the global region too", async () => {
  const before = await aws.inventory();
  await records(await zone("alpha.example.com", { tags: OWNED }), [alias("api.alpha.example.com", "lb.example.net")]);
  await bucket("alpha-in-the-global-region", OWNED);
  expectOutcome(await destroy(metadataDir({ region: "eu-west-1" })), "Completed");
  await expectAsBefore(before);
  expect((await s3.list_buckets()).Buckets).toHaveLength(1);
});

test("the user or role whose credentials are in use is not deleted under the run", async () => {
  const UserName = `${ID}-admin`;
  await iam.create_user({ UserName, Tags: tagList(OWNED) });
  const { AccessKeyId, SecretAccessKey } = (await iam.create_access_key({ UserName })).AccessKey;
  await bucket("alpha-registry", OWNED);
  const env = { AWS_ACCESS_KEY_ID: AccessKeyId, AWS_SECRET_ACCESS_KEY: SecretAccessKey };
  const { remaining, deleted } = expectOutcome(
    await run(["destroy", "cluster", "--dir", metadataDir()], env),
    "Incomplete",
  );
  expect(remaining).toMatchObject([{ id: UserName, reason: expect.stringContaining("credentials") }]);
  expect(ids(deleted)).toEqual(["alpha-registry"]);
});

test("rules with the owner tag go, from a user's group too, and are not reported once the tagging API is stale", async () => {
  const network = await vpc();
  const rule = (GroupId, port, tags) =>
    ec2.authorize_security_group_ingress({
      GroupId,
      IpPermissions: [{ IpProtocol: "tcp", FromPort: port, ToPort: port, IpRanges: [{ CidrIp: "10.0.0.0/16" }] }],
      ...spec("security-group-rule", tags),
    });
  const theirs = await group(network, "database");
  await rule(theirs, 5432, {});
  const before = await aws.inventory();
  await rule(theirs, 443, OWNED);
  await rule(await group(network, "nodes", OWNED), 22, OWNED);
  await aws.configure({ stale: true });
  expect(expectOutcome(await destroy(metadataDir()), "Completed").deleted).toHaveLength(2);
  await expectAsBefore(before);
});

test("an EC2 type that teardown cannot delete is reported only for as long as it exists", async () => {
  const list = { PrefixListName: "offices", MaxEntries: 1, AddressFamily: "IPv4", ...spec("prefix-list", OWNED) };
  const { PrefixListId } = (await ec2.create_managed_prefix_list(list)).PrefixList;
  await aws.configure({ stale: true });
  expect(expectOutcome(await destroy(metadataDir()), "Incomplete").message).toContain(PrefixListId);
  await ec2.delete_managed_prefix_list({ PrefixListId });
  expectOutcome(await destroy(metadataDir()), "NothingFound");
});

test("a persistent Spot request is cancelled before its instance stops", async () => {
  const LaunchSpecification = { ImageId: "ami-0123456789abcdef0", SubnetId: await subnet(await vpc()) };
  const before = await aws.inventory();
  const request = { Type: "persistent", SpotPrice: "1", LaunchSpecification, ...spec("spot-instances-request", OWNED) };
  await ec2.request_spot_instances(request);
  await tag((await ec2.describe_spot_instance_requests()).SpotInstanceRequests[0].InstanceId, OWNED);
  expectOutcome(await destroy(metadataDir()), "Completed");
  await expectAsBefore(before);
  const actions = (await aws.writes()).map(({ action }) => action);
  expect(actions.slice(0, 2)).toEqual(["ec2:CancelSpotInstanceRequests", "ec2:TerminateInstances"]);
});

test("a machine that an Auto Scaling group would replace names the group, and nothing is deleted", async () => {
  await instance(await subnet(await vpc(OWNED)), { ...OWNED, "aws:autoscaling:groupName": "alpha-workers" });
  await bucket("alpha-registry", OWNED);
  expect(expectOutcome(await destroy(metadataDir()), "Incomplete").message).toContain(
    "Auto Scaling group alpha-workers",
  );
  expect(await aws.writes()).toEqual([]);
});

test("an image that AWS Backup will not give up is named, and is not taken for bad credentials", async () => {
  const { id } = await image("nightly", { ...OWNED, "aws:backup:source-resource": "i-0123" });
  const free = await bucket("alpha-registry", OWNED);
  await aws.configure({ faults: [{ action: "ec2:DeregisterImage", code: "AuthFailure" }] });
  const { remaining, deleted } = expectOutcome(await destroy(metadataDir(), "--delete-backups"), "Incomplete");
  expect(entryOf(remaining, id).reason).toContain("AWS Backup");
  expect(ids(deleted)).toEqual([free]);
});

test("an address or interface that AWS has not let go of yet is tried again, whatever code the refusal has", async () => {
  const SubnetId = await subnet(await vpc());
  const before = await aws.inventory();
  await address(OWNED);
  await ec2.create_network_interface({ SubnetId, ...spec("network-interface", OWNED) });
  const refusals = new Map([
    ["ReleaseAddress", ["AuthFailure", "You do not have permission to access the specified resource."]],
    ["DeleteNetworkInterface", ["InvalidParameterValue", "Network interface 'eni-1' is currently in use."]],
  ]);
  const proxy = await startProxy(({ action }) => {
    const [code, message] = refusals.get(action) ?? [];
    const body = `<Response><Errors><Error><Code>${code}</Code><Message>${message}</Message></Error></Errors></Response>`;
    return refusals.delete(action) && { status: 400, body };
  });
  const result = await run(["destroy", "cluster", "--dir", metadataDir()], proxy.env);
  proxy.stop();
  expectOutcome(result, "Completed");
  expect(refusals.size).toBe(0);
  await expectAsBefore(before);
});

test("what only the tagging API lists is judged by its present tags, and an S3 access point is no bucket", async () => {
  const [gone, adopted] = [await snapshot(OWNED), await snapshot({ team: "data" })];
  const kept = await snapshot({ ...OWNED, "teardown.dev/keep": "true" });
  const before = await aws.inventory();
  const ResourceTagMappingList = [
    ...[gone, adopted, kept].map((id) => `ec2:us-east-1::snapshot/${id}`),
    "s3:us-east-1:123456789012:accesspoint/registry",
  ].map((arn) => ({ ResourceARN: `arn:aws:${arn}`, Tags: tagList(OWNED) }));
  await aws.configure({ faults: [{ action: "ec2:DescribeSnapshots", code: "UnauthorizedOperation" }] });
  const stale = { status: 200, body: JSON.stringify({ ResourceTagMappingList }) };
  const proxy = await startProxy(({ action }) => action === "GetResources" && stale);
  const result = await run(["destroy", "cluster", "--dir", metadataDir()], proxy.env);
  proxy.stop();
  expect(await changesSince(before)).toEqual({ lost: [`ec2:snapshot ${gone}`], extra: [] });
  expect(ids(expectOutcome(result, "Incomplete").remaining)).toEqual(["s3:accesspoint/registry"]);
});

test("in a user's network, a foreign instance keeps the owned NAT gateway that the user's table leads it to", async () => {
  const VpcId = await vpc();
  const [home, edge] = [await subnet(VpcId, OWNED), await subnet(VpcId, {}, "10.0.251.0/24")];
  const { NatGateway } = await ec2.create_nat_gateway({ SubnetId: edge, AllocationId: await address(OWNED) });
  const NatGatewayId = await tag(NatGateway.NatGatewayId, OWNED);
  const { RouteTableId } = (await ec2.create_route_table({ VpcId })).RouteTable;
  await ec2.create_route({ RouteTableId, NatGatewayId, DestinationCidrBlock: "0.0.0.0/0" });
  await ec2.associate_route_table({ RouteTableId, SubnetId: home });
  const jenkins = await instance(home);
  const { remaining } = expectOutcome(await destroy(metadataDir()), "Incomplete");
  expect(await aws.writes()).toEqual([]);
  expect(ids(entryOf(remaining, NatGatewayId).blockedBy)).toEqual([jenkins]);
});
