import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../support/command.js";

/** The actions of the shipped policy, or of one of its statements. */
export function shippedPolicy(sid) {
  const { Statement } = JSON.parse(readFileSync(join(ROOT, "config/aws/policy.json"), "utf8"));
  return Statement.filter(({ Sid }) => !sid || Sid === sid).flatMap(({ Action }) => Action);
}

const INSTALLER = {
  autoscaling: "DescribeAutoScalingGroups",
  ec2: `CreateTags DeleteDhcpOptions DeleteInternetGateway DeleteNatGateway DeleteNetworkInterface
    DeletePlacementGroup DeleteRoute DeleteRouteTable DeleteSecurityGroup DeleteSnapshot DeleteSubnet DeleteTags
    DeleteVolume DeleteVpc DeleteVpcEndpoints DeregisterImage DescribeAddresses DescribeDhcpOptions DescribeImages
    DescribeInstanceAttribute DescribeInstances DescribeInternetGateways DescribeKeyPairs DescribeNatGateways
    DescribeNetworkAcls DescribeNetworkInterfaces DescribeRegions DescribeRouteTables DescribeSecurityGroupRules
    DescribeSecurityGroups DescribeSubnets DescribeTags DescribeVolumes DescribeVpcEndpoints DescribeVpcs
    DetachInternetGateway DisassociateRouteTable ModifyInstanceAttribute ModifyNetworkInterfaceAttribute
    ReleaseAddress ReplaceRouteTableAssociation RevokeSecurityGroupEgress RevokeSecurityGroupIngress
    TerminateInstances`,
  elasticloadbalancing: `DeleteLoadBalancer DeleteTargetGroup DeregisterInstancesFromLoadBalancer DeregisterTargets
    DescribeInstanceHealth DescribeListeners DescribeLoadBalancerAttributes DescribeLoadBalancers DescribeTags
    DescribeTargetGroups DescribeTargetHealth ModifyLoadBalancerAttributes`,
  iam: `DeleteAccessKey DeleteInstanceProfile DeleteRole DeleteRolePolicy DeleteUser DeleteUserPolicy
    GetInstanceProfile GetRole GetUser ListAccessKeys ListAttachedRolePolicies ListInstanceProfiles
    ListInstanceProfilesForRole ListRolePolicies ListRoles ListUserPolicies ListUsers RemoveRoleFromInstanceProfile
    UntagInstanceProfile UntagRole`,
  route53: `ChangeResourceRecordSets ChangeTagsForResource DeleteHostedZone GetChange GetHostedZone ListHostedZones
    ListHostedZonesByName ListResourceRecordSets ListTagsForResource`,
  s3: `DeleteBucket DeleteObject GetBucketLocation GetBucketObjectLockConfiguration GetBucketTagging
    GetBucketVersioning ListBucket ListBucketVersions PutBucketTagging`,
  tag: "GetResources UntagResources",
};

/** The actions that openshift-install requires of its credentials, less those that only create. */
export const INSTALLER_POLICY = Object.entries(INSTALLER).flatMap(([service, actions]) =>
  actions.split(/\s+/).map((action) => `${service}:${action}`),
);
