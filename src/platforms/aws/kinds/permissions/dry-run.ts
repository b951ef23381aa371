/** Asks EC2 itself, which checks the permissions of a request with `DryRun` and does nothing. */
import * as api from "@aws-sdk/client-ec2";
import { hasCode, isClass, orElse } from "../../../../engine/errors.js";
import { KEEP_TAG } from "../../../../engine/keep.js";
import type { Action } from "../../client/service.js";
import type { Aws, Resource } from "../../context.js";
import type { Finding } from "./needs.js";

type Probe = (aws: Aws, resource: Resource) => Promise<unknown>;

function probe<Input extends { DryRun?: boolean }>(
  Command: Action<Input, unknown>,
  inputOf: (id: string, resource: Resource) => NoInfer<Input>,
): Probe {
  return ({ ec2 }, resource) => ec2.send(Command, { ...inputOf(resource.id, resource), DryRun: true });
}

/** A rule is named by what it allows, unless it has an ID of its own. */
const ofRule = (id: string, { data }: Resource): api.RevokeSecurityGroupEgressRequest => {
  const { GroupId, IpPermissions } = data as api.RevokeSecurityGroupEgressRequest;
  return IpPermissions ? { GroupId, IpPermissions } : { GroupId, SecurityGroupRuleIds: [id] };
};

const PROBES: Readonly<Record<string, Probe>> = {
  CancelSpotFleetRequests: probe(api.CancelSpotFleetRequestsCommand, (id) => ({
    SpotFleetRequestIds: [id],
    TerminateInstances: false,
  })),
  CancelSpotInstanceRequests: probe(api.CancelSpotInstanceRequestsCommand, (id) => ({ SpotInstanceRequestIds: [id] })),
  CreateTags: probe(api.CreateTagsCommand, (id) => ({ Resources: [id], Tags: [{ Key: KEEP_TAG, Value: "" }] })),
  DeleteCarrierGateway: probe(api.DeleteCarrierGatewayCommand, (id) => ({ CarrierGatewayId: id })),
  DeleteDhcpOptions: probe(api.DeleteDhcpOptionsCommand, (id) => ({ DhcpOptionsId: id })),
  DeleteEgressOnlyInternetGateway: probe(api.DeleteEgressOnlyInternetGatewayCommand, (id) => ({
    EgressOnlyInternetGatewayId: id,
  })),
  DeleteFleets: probe(api.DeleteFleetsCommand, (id) => ({ FleetIds: [id], TerminateInstances: false })),
  DeleteInternetGateway: probe(api.DeleteInternetGatewayCommand, (id) => ({ InternetGatewayId: id })),
  DeleteKeyPair: probe(api.DeleteKeyPairCommand, (id) => ({ KeyPairId: id })),
  DeleteLaunchTemplate: probe(api.DeleteLaunchTemplateCommand, (id) => ({ LaunchTemplateId: id })),
  DeleteNatGateway: probe(api.DeleteNatGatewayCommand, (id) => ({ NatGatewayId: id })),
  DeleteNetworkAcl: probe(api.DeleteNetworkAclCommand, (id) => ({ NetworkAclId: id })),
  DeleteNetworkInterface: probe(api.DeleteNetworkInterfaceCommand, (id) => ({ NetworkInterfaceId: id })),
  DeletePlacementGroup: probe(api.DeletePlacementGroupCommand, (_, { name }) => ({ GroupName: name })),
  DeleteRouteTable: probe(api.DeleteRouteTableCommand, (id) => ({ RouteTableId: id })),
  DeleteSecurityGroup: probe(api.DeleteSecurityGroupCommand, (id) => ({ GroupId: id })),
  DeleteSnapshot: probe(api.DeleteSnapshotCommand, (id) => ({ SnapshotId: id })),
  DeleteSubnet: probe(api.DeleteSubnetCommand, (id) => ({ SubnetId: id })),
  DeleteTags: probe(api.DeleteTagsCommand, (id) => {
    const [carrier = "", ...key] = id.split("/");
    return { Resources: [carrier], Tags: [{ Key: key.join("/"), Value: "shared" }] };
  }),
  DeleteVolume: probe(api.DeleteVolumeCommand, (id) => ({ VolumeId: id })),
  DeleteVpc: probe(api.DeleteVpcCommand, (id) => ({ VpcId: id })),
  DeleteVpcEndpointServiceConfigurations: probe(api.DeleteVpcEndpointServiceConfigurationsCommand, (id) => ({
    ServiceIds: [id],
  })),
  DeleteVpcEndpoints: probe(api.DeleteVpcEndpointsCommand, (id) => ({ VpcEndpointIds: [id] })),
  DeleteVpcPeeringConnection: probe(api.DeleteVpcPeeringConnectionCommand, (id) => ({ VpcPeeringConnectionId: id })),
  DeregisterImage: probe(api.DeregisterImageCommand, (id) => ({ ImageId: id })),
  DetachInternetGateway: probe(api.DetachInternetGatewayCommand, (id, { uses }) => ({
    InternetGatewayId: id,
    VpcId: uses?.[0]?.id,
  })),
  DisableImageDeregistrationProtection: probe(api.DisableImageDeregistrationProtectionCommand, (id) => ({
    ImageId: id,
  })),
  DisassociateRouteTable: probe(api.DisassociateRouteTableCommand, (_, { data }) => ({
    AssociationId: (data as string[])[0],
  })),
  ModifyInstanceAttribute: probe(api.ModifyInstanceAttributeCommand, (id) => ({
    InstanceId: id,
    DisableApiTermination: { Value: false },
  })),
  RejectVpcPeeringConnection: probe(api.RejectVpcPeeringConnectionCommand, (id) => ({ VpcPeeringConnectionId: id })),
  ReleaseAddress: probe(api.ReleaseAddressCommand, (id) => ({ AllocationId: id })),
  RevokeSecurityGroupEgress: probe(api.RevokeSecurityGroupEgressCommand, ofRule),
  RevokeSecurityGroupIngress: probe(api.RevokeSecurityGroupIngressCommand, ofRule),
  TerminateInstances: probe(api.TerminateInstancesCommand, (id) => ({ InstanceIds: [id] })),
};

/** Settles a doubt about one action by trying it on the first of its resources, where EC2 offers that. */
export async function tryDry(aws: Aws, doubt: Finding): Promise<Finding[]> {
  const [first] = doubt.needs;
  const send = first?.action.startsWith("ec2:") ? PROBES[first.action.slice("ec2:".length)] : undefined;
  if (!first || !send) return [doubt];
  return orElse(
    send(aws, first.resource).then(() => [doubt]),
    (error): Finding[] => {
      if (hasCode(error, "DryRunOperation")) return [];
      return [
        { ...doubt, verdict: isClass(error, "denied") ? "lacking" : "unknown", reason: (error as Error).message },
      ];
    },
  );
}
