/** What a cluster gathers over the years, beyond what its install creates. */
import { readFileSync } from "node:fs";
import {
  aclOf,
  balancer,
  bucket,
  image,
  instance,
  named,
  policy,
  POLICY,
  profile,
  role,
  spec,
  tag,
  tagList,
  targetGroup,
} from "./build.js";
import { certificate } from "./certificate.js";
import { ec2, efs, elbv2, iam, ID, s3, ZONE } from "./world.js";

async function rareEc2(infraID, tags, VpcId, home) {
  await image(`${infraID}-ami`, tags);
  await ec2.create_launch_template({
    LaunchTemplateName: infraID,
    LaunchTemplateData: { InstanceType: "m5.large" },
    ...spec("launch-template", tags),
  });
  await ec2.create_key_pair({ KeyName: infraID, KeyType: "ed25519", ...spec("key-pair", tags) });
  await ec2.create_placement_group({ GroupName: infraID, Strategy: "spread", ...spec("placement-group", tags) });
  const host = { AvailabilityZone: ZONE, InstanceType: "m5.large", Quantity: 1, ...spec("dedicated-host", tags) };
  await ec2.allocate_hosts(host);
  await instance(home, tags, { KeyName: infraID, Placement: { GroupName: infraID } });
  await tag((await ec2.create_network_interface({ SubnetId: home })).NetworkInterface.NetworkInterfaceId, tags);
  await tag(
    (await ec2.create_egress_only_internet_gateway({ VpcId })).EgressOnlyInternetGateway.EgressOnlyInternetGatewayId,
    tags,
  );
  await tag((await ec2.create_carrier_gateway({ VpcId })).CarrierGateway.CarrierGatewayId, tags);
  await aclOf(VpcId, home, tags);
  const { VpcId: PeerVpcId } = (await ec2.describe_vpcs({ Filters: [{ Name: "is-default", Values: ["true"] }] }))
    .Vpcs[0];
  const { VpcPeeringConnectionId } = (await ec2.create_vpc_peering_connection({ VpcId, PeerVpcId }))
    .VpcPeeringConnection;
  await ec2.accept_vpc_peering_connection({ VpcPeeringConnectionId: await tag(VpcPeeringConnectionId, tags) });
}

async function rareBalancers(infraID, tags, VpcId, home) {
  const { LoadBalancerArn } = await balancer(`${infraID}-alb`, home, tags, { Type: "application" });
  const DefaultActions = [
    { Type: "forward", TargetGroupArn: await targetGroup(`${infraID}-web`, VpcId, "ip", [], tags) },
  ];
  await elbv2.create_listener({ LoadBalancerArn, Protocol: "HTTP", Port: 80, DefaultActions, Tags: tagList(tags) });
  const NetworkLoadBalancerArns = [(await balancer(`${infraID}-link`, home, tags)).LoadBalancerArn];
  const { ServiceConfiguration } = await ec2.create_vpc_endpoint_service_configuration({ NetworkLoadBalancerArns });
  await tag(ServiceConfiguration.ServiceId, tags);
  await ec2.create_vpc_endpoint({
    VpcId,
    ServiceName: ServiceConfiguration.ServiceName,
    VpcEndpointType: "Interface",
    SubnetIds: [home],
    ...spec("vpc-endpoint", tags),
  });
}

async function rareIam(infraID, tags) {
  const [UserName, Tags] = [`${infraID}-person`, tagList(tags)];
  const PolicyArn = await policy(`${infraID}-managed`, tags);
  await iam.create_policy_version({ PolicyArn, PolicyDocument: POLICY });
  const RoleName = await role(`${infraID}-pathed`, tags, "/teams/red/");
  await iam.attach_role_policy({ RoleName, PolicyArn });
  await profile(`${infraID}-pathed`, RoleName, tags, "/teams/red/");
  await iam.create_open_id_connect_provider({ Url: `https://oidc.example.com/${infraID}`, Tags });
  await iam.create_user({ UserName, Path: "/teams/red/", Tags });
  await iam.attach_user_policy({ UserName, PolicyArn });
  await iam.add_user_to_group({ UserName, GroupName: "staff" });
  await iam.create_login_profile({ UserName, Password: "dummy-password" });
  await iam.enable_mfa_device({
    UserName,
    SerialNumber: `serial-${infraID}`,
    AuthenticationCode1: "123456",
    AuthenticationCode2: "654321",
  });
  await iam.upload_ssh_public_key({ UserName, SSHPublicKeyBody: "ssh-rsa AAAA" });
  await iam.upload_signing_certificate({ UserName, CertificateBody: readFileSync(certificate().cert, "utf8") });
  await iam.create_service_specific_credential({ UserName, ServiceName: "codecommit.amazonaws.com" });
}

async function rareStorage(infraID, tags, home) {
  const { FileSystemId } = await efs.create_file_system({ CreationToken: infraID, Tags: tagList(tags) });
  await efs.create_mount_target({ FileSystemId, SubnetId: home });
  await efs.create_access_point({ FileSystemId, ClientToken: infraID, Tags: tagList(tags) });
  await efs.create_access_point({ FileSystemId, ClientToken: `${infraID}-untagged` });
  const Bucket = await bucket(`${infraID}-versions`, tags, ["before-versioning"]);
  await s3.put_bucket_versioning({ Bucket, VersioningConfiguration: { Status: "Enabled" } });
  for (const Key of ["twice", "twice", "deleted", "a <b> & 'c'+%20/é"]) await s3.put_object({ Bucket, Key, Body: "x" });
  await s3.delete_object({ Bucket, Key: "deleted" });
  await s3.create_multipart_upload({ Bucket, Key: "unfinished" });
}

/** Adds one of every rarer type to a seeded cluster. The account must have the IAM group `staff`. */
export async function addRareTypes(infraID) {
  const tags = { [`kubernetes.io/cluster/${infraID}`]: "owned" };
  const infix = `${infraID}-`.slice(ID.length + 1);
  const [VpcId, home] = [await named(`${infix}vpc`), await named(`${infix}private-${ZONE}`, "subnet")];
  await rareEc2(infraID, tags, VpcId, home);
  await rareBalancers(infraID, tags, VpcId, home);
  await rareIam(infraID, tags);
  await rareStorage(infraID, tags, home);
}
