/** Creates and finds single resources, as the account's administrator. */
import { randomUUID } from "node:crypto";
import { aws, ec2, elb, elbv2, ID, iam, route53, s3, ZONE } from "./world.js";

export const POLICY = JSON.stringify({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Action: "ec2:Describe*", Resource: "*" }],
});
const TRUST = JSON.stringify({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Action: "sts:AssumeRole", Principal: { Service: "ec2.amazonaws.com" } }],
});

export const tagList = (tags) => Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
const tagged = (tags) => (Object.keys(tags).length > 0 ? { Tags: tagList(tags) } : {});
export const spec = (ResourceType, tags) =>
  Object.keys(tags).length > 0 ? { TagSpecifications: [{ ResourceType, Tags: tagList(tags) }] } : {};

/** Tags an EC2 resource, and returns its ID. */
export async function tag(id, tags) {
  if (Object.keys(tags).length > 0) await ec2.create_tags({ Resources: [id], Tags: tagList(tags) });
  return id;
}

/** The ID of the seeded EC2 resource that is named `<ID>-<suffix>`. `prefix` tells a subnet from its route table. */
export async function named(suffix, prefix = "") {
  const { Tags } = await ec2.describe_tags({ Filters: [{ Name: "value", Values: [`${ID}-${suffix}`] }] });
  const found = Tags.filter(({ ResourceId }) => ResourceId.startsWith(prefix));
  if (found.length !== 1) throw new Error(`${found.length} resources are named ${ID}-${suffix}`);
  return found[0].ResourceId;
}

export const vpc = async (tags = {}, CidrBlock = "10.0.0.0/16") =>
  tag((await ec2.create_vpc({ CidrBlock })).Vpc.VpcId, tags);

export async function subnet(VpcId, tags = {}, CidrBlock = "10.0.250.0/24") {
  return tag((await ec2.create_subnet({ VpcId, CidrBlock, AvailabilityZone: ZONE })).Subnet.SubnetId, tags);
}

/** Gives a subnet a network ACL of its own. */
export async function aclOf(VpcId, home, tags) {
  const NetworkAclId = await tag((await ec2.create_network_acl({ VpcId })).NetworkAcl.NetworkAclId, tags);
  const { NetworkAcls } = await ec2.describe_network_acls({
    Filters: [{ Name: "association.subnet-id", Values: [home] }],
  });
  const AssociationId = NetworkAcls[0].Associations.find(({ SubnetId }) => SubnetId === home).NetworkAclAssociationId;
  await ec2.replace_network_acl_association({ AssociationId, NetworkAclId });
}

export async function group(VpcId, GroupName, tags = {}) {
  return tag((await ec2.create_security_group({ VpcId, GroupName, Description: GroupName })).GroupId, tags);
}

/** Lets a group or a CIDR block in. */
export function allow(GroupId, port, source) {
  const peer = source.startsWith("sg-")
    ? { UserIdGroupPairs: [{ GroupId: source }] }
    : { IpRanges: [{ CidrIp: source }] };
  const IpPermissions = [{ IpProtocol: "tcp", FromPort: port, ToPort: port, ...peer }];
  return ec2.authorize_security_group_ingress({ GroupId, IpPermissions });
}

export async function instance(SubnetId, tags = {}, more = {}) {
  const fields = { ImageId: "ami-0123456789abcdef0", MinCount: 1, MaxCount: 1, SubnetId, ...spec("instance", tags) };
  return (await ec2.run_instances({ ...fields, ...more })).Instances[0].InstanceId;
}

export async function describeInstance(id) {
  return (await ec2.describe_instances({ InstanceIds: [id] })).Reservations[0].Instances[0];
}

export async function volume(tags = {}) {
  return (await ec2.create_volume({ AvailabilityZone: ZONE, Size: 1, ...spec("volume", tags) })).VolumeId;
}

/** A snapshot whose volume is gone. */
export async function snapshot(tags = {}) {
  const VolumeId = await volume();
  const { SnapshotId } = await ec2.create_snapshot({ VolumeId, ...spec("snapshot", tags) });
  await ec2.delete_volume({ VolumeId });
  return SnapshotId;
}

/** An image and the untagged snapshot behind it. */
export async function image(Name, tags = {}) {
  const { ImageId } = await ec2.register_image({ Name });
  const [{ BlockDeviceMappings }] = (await ec2.describe_images({ ImageIds: [ImageId] })).Images;
  return { id: await tag(ImageId, tags), snapshot: BlockDeviceMappings[0].Ebs.SnapshotId };
}

export const address = async (tags = {}) => tag((await ec2.allocate_address({ Domain: "vpc" })).AllocationId, tags);

export async function balancer(Name, subnetID, tags = {}, more = {}) {
  const fields = { Name, Type: "network", Scheme: "internal", Subnets: [subnetID], ...tagged(tags), ...more };
  return (await elbv2.create_load_balancer(fields)).LoadBalancers[0];
}

export function classicBalancer(LoadBalancerName, subnetID, tags = {}, more = {}) {
  const Listeners = [{ Protocol: "TCP", LoadBalancerPort: 80, InstancePort: 80 }];
  return elb.create_load_balancer({
    LoadBalancerName,
    Listeners,
    Subnets: [subnetID],
    Scheme: "internal",
    ...tagged(tags),
    ...more,
  });
}

export async function targetGroup(Name, VpcId, TargetType, targets, tags = {}) {
  const { TargetGroups } = await elbv2.create_target_group({
    Name,
    VpcId,
    TargetType,
    Protocol: "TCP",
    Port: 443,
    ...tagged(tags),
  });
  const { TargetGroupArn } = TargetGroups[0];
  if (targets.length > 0) await elbv2.register_targets({ TargetGroupArn, Targets: targets.map((Id) => ({ Id })) });
  return TargetGroupArn;
}

export async function role(RoleName, tags = {}, Path = "/") {
  await iam.create_role({ RoleName, Path, AssumeRolePolicyDocument: TRUST, ...tagged(tags) });
  await iam.put_role_policy({ RoleName, PolicyName: "inline", PolicyDocument: POLICY });
  return RoleName;
}

export async function profile(InstanceProfileName, RoleName, tags = {}, Path = "/") {
  await iam.create_instance_profile({ InstanceProfileName, Path, ...tagged(tags) });
  if (RoleName) await iam.add_role_to_instance_profile({ InstanceProfileName, RoleName });
  return InstanceProfileName;
}

export async function policy(PolicyName, tags = {}) {
  return (await iam.create_policy({ PolicyName, PolicyDocument: POLICY, ...tagged(tags) })).Policy.Arn;
}

export async function bucket(Bucket, tags = {}, keys = ["data"]) {
  await s3.create_bucket({ Bucket });
  if (Object.keys(tags).length > 0) await s3.put_bucket_tagging({ Bucket, Tagging: { TagSet: tagList(tags) } });
  for (const Key of keys) await s3.put_object({ Bucket, Key, Body: "x" });
  return Bucket;
}

/** A hosted zone, private if it is given a VPC. */
export async function zone(Name, { vpc: VPCId, tags = {}, account } = {}) {
  const api = aws.api("route53", { account });
  const privately = { VPC: { VPCRegion: "us-east-1", VPCId }, HostedZoneConfig: { PrivateZone: true, Comment: "" } };
  const { HostedZone } = await api.create_hosted_zone({
    Name,
    CallerReference: randomUUID(),
    ...(VPCId ? privately : {}),
  });
  const ResourceId = HostedZone.Id.split("/").at(-1);
  if (Object.keys(tags).length > 0) {
    await api.change_tags_for_resource({ ResourceType: "hostedzone", ResourceId, AddTags: tagList(tags) });
  }
  return ResourceId;
}

export async function zoneNamed(name) {
  const { HostedZones } = await route53.list_hosted_zones();
  return HostedZones.find((one) => one.Name === `${name}.`)
    .Id.split("/")
    .at(-1);
}

export const alias = (Name, DNSName, more = {}) => ({
  Name,
  Type: "A",
  AliasTarget: { DNSName, HostedZoneId: "Z26RNL4JYFTOTI", EvaluateTargetHealth: false },
  ...more,
});

export const plain = (Name, Type, ...values) => ({
  Name,
  Type,
  TTL: 60,
  ResourceRecords: values.map((Value) => ({ Value })),
});

export function records(HostedZoneId, sets, account) {
  const Changes = sets.map((ResourceRecordSet) => ({ Action: "CREATE", ResourceRecordSet }));
  return aws.api("route53", { account }).change_resource_record_sets({ HostedZoneId, ChangeBatch: { Changes } });
}
