"""Lists an account service by service, without the tagging API, so that tests can compare before and after."""

import os
from collections.abc import Iterator
from typing import Any

import jmespath
from account import client, items

# Kind, operation, what is alive, and its ID.
EC2 = (
    ("vpc", "describe_vpcs", "Vpcs[?!IsDefault]", "VpcId"),
    ("dhcp-options", "describe_dhcp_options", "DhcpOptions", "DhcpOptionsId"),
    ("internet-gateway", "describe_internet_gateways", "InternetGateways", "InternetGatewayId"),
    ("egress-only-internet-gateway", "describe_egress_only_internet_gateways", "EgressOnlyInternetGateways", "EgressOnlyInternetGatewayId"),
    ("carrier-gateway", "describe_carrier_gateways", "CarrierGateways", "CarrierGatewayId"),
    ("subnet", "describe_subnets", "Subnets[?!DefaultForAz]", "SubnetId"),
    ("route-table", "describe_route_tables", "RouteTables", "RouteTableId"),
    ("network-acl", "describe_network_acls", "NetworkAcls[?!IsDefault]", "NetworkAclId"),
    ("natgateway", "describe_nat_gateways", "NatGateways[?State!='deleted']", "NatGatewayId"),
    ("elastic-ip", "describe_addresses", "Addresses", "AllocationId"),
    ("vpc-endpoint", "describe_vpc_endpoints", "VpcEndpoints[?State!='deleted']", "VpcEndpointId"),
    ("vpc-endpoint-service", "describe_vpc_endpoint_service_configurations", "ServiceConfigurations", "ServiceId"),
    ("vpc-peering-connection", "describe_vpc_peering_connections",
     "VpcPeeringConnections[?!contains(['deleted', 'rejected', 'failed', 'expired'], Status.Code)]", "VpcPeeringConnectionId"),
    ("security-group", "describe_security_groups", "SecurityGroups", "GroupId"),
    ("network-interface", "describe_network_interfaces", "NetworkInterfaces", "NetworkInterfaceId"),
    ("instance", "describe_instances", "Reservations[].Instances[] | [?State.Name!='terminated']", "InstanceId"),
    ("volume", "describe_volumes", "Volumes", "VolumeId"),
    ("snapshot", "describe_snapshots", "Snapshots", "SnapshotId"),
    ("image", "describe_images", "Images", "ImageId"),
    ("launch-template", "describe_launch_templates", "LaunchTemplates", "LaunchTemplateId"),
    # An instant fleet is only the receipt of a launch.
    ("fleet", "describe_fleets", "Fleets[?Type!='instant' && contains(['submitted', 'active', 'modifying'], FleetState)]", "FleetId"),
    ("key-pair", "describe_key_pairs", "KeyPairs", "KeyPairId"),
    ("placement-group", "describe_placement_groups", "PlacementGroups", "GroupId"),
    ("dedicated-host", "describe_hosts", "Hosts[?State!='released']", "HostId"),
)


def _shared_tags(resource: str, tags: list[Any] | None) -> Iterator[str]:
    yield from (f"tag {resource} {tag['Key']}=shared" for tag in tags or [] if tag["Value"] == "shared")


def _ec2_parts(resource: str, item: Any) -> Iterator[str]:
    yield from _shared_tags(resource, item.get("Tags"))
    if "Routes" in item:
        yield from (f"ec2:route-table-association {resource} {a['SubnetId']}" for a in item["Associations"] if a.get("SubnetId"))
        for route in item["Routes"]:
            yield from (f"ec2:route {resource} {target}" for name, target in route.items() if name.endswith("Id") and target != "local")
    yield from (f"ec2:gateway-attachment {resource} {a['VpcId']}" for a in item.get("Attachments", []) if "VpcId" in a)
    for direction, field in (("ingress", "IpPermissions"), ("egress", "IpPermissionsEgress")):
        for rule in item.get(field, []):
            for peer in [r["CidrIp"] for r in rule["IpRanges"]] + [p["GroupId"] for p in rule["UserIdGroupPairs"]]:
                yield f"ec2:{direction}-rule {resource} {rule['IpProtocol']}/{rule.get('FromPort')} {peer}"


def _ec2(ec2: Any) -> Iterator[str]:
    default_vpcs = set(items(ec2, "describe_vpcs", "Vpcs[?IsDefault].VpcId"))
    for kind, operation, path, key in EC2:
        if kind == "placement-group" and os.environ.get("AWS_RIG"):
            continue  # moto lacks them, and another copy of the emulator may too
        found = items(ec2, operation, path) if ec2.can_paginate(operation) else jmespath.search(path, getattr(ec2, operation)())
        for item in found or []:
            built_in = item.get("GroupName") == "default" or any(a.get("Main") for a in item.get("Associations", []))
            if not (built_in and item.get("VpcId") in default_vpcs):
                yield f"ec2:{kind} {item[key]}"
                yield from _ec2_parts(item[key], item)


def _autoscaling(autoscaling: Any) -> Iterator[str]:
    yield from (f"autoscaling:group {n}" for n in items(autoscaling, "describe_auto_scaling_groups", "AutoScalingGroups[].AutoScalingGroupName"))


def _elb(elb: Any) -> Iterator[str]:
    for lb in items(elb, "describe_load_balancers", "LoadBalancerDescriptions"):
        yield f"elb:loadbalancer {lb['LoadBalancerName']}"
        yield from (f"elb:target {lb['LoadBalancerName']} {i['InstanceId']}" for i in lb["Instances"])


def _elbv2(elbv2: Any) -> Iterator[str]:
    for group in items(elbv2, "describe_target_groups", "TargetGroups"):
        yield f"elbv2:targetgroup {group['TargetGroupName']}"
        for health in elbv2.describe_target_health(TargetGroupArn=group["TargetGroupArn"])["TargetHealthDescriptions"]:
            yield f"elbv2:target {group['TargetGroupName']} {health['Target']['Id']}"
    for lb in items(elbv2, "describe_load_balancers", "LoadBalancers"):
        yield f"elbv2:loadbalancer {lb['LoadBalancerName']}"
        for port in items(elbv2, "describe_listeners", "Listeners[].Port", LoadBalancerArn=lb["LoadBalancerArn"]):
            yield f"elbv2:listener {lb['LoadBalancerName']} {port}"


def _iam(iam: Any) -> Iterator[str]:
    for name in items(iam, "list_instance_profiles", "InstanceProfiles[].InstanceProfileName"):
        profile = iam.get_instance_profile(InstanceProfileName=name)["InstanceProfile"]
        yield f"iam:instance-profile {name}"
        yield from (f"iam:profile-role {name} {role['RoleName']}" for role in profile["Roles"])
        yield from _shared_tags(name, profile.get("Tags"))
    for kind, listing in (("role", "RoleDetailList"), ("user", "UserDetailList")):
        for entity in items(iam, "get_account_authorization_details", listing, Filter=[kind.title()]):
            name = entity[f"{kind.title()}Name"]
            yield f"iam:{kind} {name}"
            yield from _shared_tags(name, entity.get("Tags"))
            policies = entity.get(f"{kind.title()}PolicyList", []) + entity.get("AttachedManagedPolicies", [])
            yield from (f"iam:{kind}-policy {name} {policy['PolicyName']}" for policy in policies)
            if kind == "user":
                yield from (f"iam:access-key {name} {n}" for n in items(iam, "list_access_keys", "AccessKeyMetadata[].AccessKeyId", UserName=name))
    yield from (f"iam:policy {n}" for n in items(iam, "list_policies", "Policies[].PolicyName", Scope="Local"))
    yield from (f"iam:group {n}" for n in items(iam, "list_groups", "Groups[].GroupName"))
    yield from (f"iam:oidc-provider {p['Arn']}" for p in iam.list_open_id_connect_providers()["OpenIDConnectProviderList"])


def _s3(s3: Any) -> Iterator[str]:
    for bucket in (b["Name"] for b in s3.list_buckets()["Buckets"]):
        yield f"s3:bucket {bucket}"
        yield from (f"s3:object {bucket} {key}" for key in items(s3, "list_objects_v2", "Contents[].Key", Bucket=bucket))


def _efs(efs: Any) -> Iterator[str]:
    yield from (f"efs:file-system {i}" for i in items(efs, "describe_file_systems", "FileSystems[].FileSystemId"))
    yield from (f"efs:access-point {a['AccessPointId']}" for a in efs.describe_access_points()["AccessPoints"])


def _route53(route53: Any) -> Iterator[str]:
    for zone in items(route53, "list_hosted_zones", "HostedZones"):
        zone_id = zone["Id"].split("/")[-1]
        label = f"{'private' if zone['Config']['PrivateZone'] else 'public'} {zone_id}"
        yield f"route53:hostedzone {label} {zone['Name']}"
        yield from _shared_tags(zone_id, route53.list_tags_for_resource(ResourceType="hostedzone", ResourceId=zone_id)["ResourceTagSet"].get("Tags"))
        for record in items(route53, "list_resource_record_sets", "ResourceRecordSets", HostedZoneId=zone["Id"]):
            if record["Name"] != zone["Name"] or record["Type"] not in ("NS", "SOA"):
                yield f"route53:record {label} {record['Type']} {record['Name']} {record.get('SetIdentifier', '')}".rstrip()


def inventory(region: str = "us-east-1", account: str | None = None) -> list[str]:
    """Sorted "service:type id..." lines for all that is alive."""
    listers = {"ec2": _ec2, "autoscaling": _autoscaling, "elb": _elb, "elbv2": _elbv2, "iam": _iam, "s3": _s3, "efs": _efs, "route53": _route53}
    return sorted(line for service, lister in listers.items() for line in lister(client(service, region, account)))
