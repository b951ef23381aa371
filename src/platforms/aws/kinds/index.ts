import type { Kind } from "../../../engine/model.js";
import type { Aws } from "../context.js";
import { accessPointKind } from "./access-points.js";
import { bucketKind } from "./buckets.js";
import { carrierGatewayKind } from "./carrier-gateways.js";
import { dedicatedHostKind } from "./dedicated-hosts.js";
import { dhcpOptionsKind } from "./dhcp-options.js";
import { egressOnlyGatewayKind } from "./egress-only-gateways.js";
import { elasticIpKind } from "./elastic-ips.js";
import { endpointServiceKind } from "./endpoint-services.js";
import { fileSystemKind } from "./file-systems.js";
import { fleetKind, spotFleetKind } from "./fleets.js";
import { hostedZoneKind } from "./hosted-zones.js";
import { imageKind } from "./images.js";
import { instanceProfileKind } from "./instance-profiles.js";
import { instanceKind } from "./instances.js";
import { internetGatewayKind } from "./internet-gateways.js";
import { keyPairKind } from "./key-pairs.js";
import { launchTemplateKind } from "./launch-templates.js";
import { listenerKind } from "./listeners.js";
import { classicLoadBalancerKind, loadBalancerKind } from "./load-balancers.js";
import { mountTargetKind } from "./mount-targets.js";
import { natGatewayKind } from "./nat-gateways.js";
import { networkAclKind } from "./network-acls.js";
import { networkInterfaceKind } from "./network-interfaces.js";
import { oidcProviderKind } from "./oidc-providers.js";
import { otherKind } from "./others.js";
import { peeringConnectionKind } from "./peering-connections.js";
import { placementGroupKind } from "./placement-groups.js";
import { policyKind } from "./policies.js";
import { recordKind } from "./records.js";
import { classicRegistrationKind, targetRegistrationKind } from "./registrations.js";
import { roleKind } from "./roles.js";
import { routeTableKind } from "./route-tables.js";
import { routeKind } from "./routes.js";
import { launchConfigurationKind, launchProcessKind, scalingGroupKind } from "./scaling-groups.js";
import { securityGroupRuleKind } from "./security-group-rules.js";
import { securityGroupKind } from "./security-groups.js";
import { sharedTagKind } from "./shared-tags.js";
import { snapshotKind } from "./snapshots.js";
import { spotRequestKind } from "./spot-requests.js";
import { subnetKind } from "./subnets.js";
import { taggedRuleKind } from "./tagged-rules.js";
import { targetGroupKind } from "./target-groups.js";
import { userKind } from "./users.js";
import { volumeKind } from "./volumes.js";
import { vpcEndpointKind } from "./vpc-endpoints.js";
import { vpcKind } from "./vpcs.js";

/** The order means nothing, but that the slow kinds are asked first. */
export const KINDS: readonly Kind<Aws>[] = [
  instanceKind,
  natGatewayKind,
  loadBalancerKind,
  classicLoadBalancerKind,
  accessPointKind,
  bucketKind,
  carrierGatewayKind,
  dedicatedHostKind,
  dhcpOptionsKind,
  egressOnlyGatewayKind,
  elasticIpKind,
  endpointServiceKind,
  fileSystemKind,
  fleetKind,
  hostedZoneKind,
  imageKind,
  instanceProfileKind,
  internetGatewayKind,
  keyPairKind,
  launchConfigurationKind,
  launchProcessKind,
  launchTemplateKind,
  listenerKind,
  mountTargetKind,
  networkAclKind,
  networkInterfaceKind,
  oidcProviderKind,
  otherKind,
  peeringConnectionKind,
  placementGroupKind,
  policyKind,
  recordKind,
  classicRegistrationKind,
  targetRegistrationKind,
  roleKind,
  routeKind,
  routeTableKind,
  scalingGroupKind,
  securityGroupRuleKind,
  securityGroupKind,
  sharedTagKind,
  snapshotKind,
  spotFleetKind,
  spotRequestKind,
  subnetKind,
  taggedRuleKind,
  targetGroupKind,
  userKind,
  volumeKind,
  vpcEndpointKind,
  vpcKind,
];
