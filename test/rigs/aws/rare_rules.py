"""Corrections for what an ordinary install does not create. The rules follow AWS's documentation."""

import fnmatch
import uuid
from collections.abc import Iterator
from typing import Any
from xml.sax.saxutils import escape

import mishaps  # noqa: F401
import scaling_rules  # noqa: F401
from aws_rules import GLOBAL_REGIONS, Rule, amend, corrects, refuse_if, settings, tagged_elsewhere
from moto.core.responses import ActionResult
from moto.ec2 import utils as ec2_utils
from moto.ec2.exceptions import EC2ClientError
from moto.ec2.models import EC2Backend
from moto.ec2.models.amis import Ami
from moto.ec2.responses import EC2Response
from moto.elbv2.exceptions import ELBClientError
from moto.elbv2.models import ELBv2Backend
from moto.iam.exceptions import DeleteConflictException
from moto.iam.models import IAMBackend, iam_backends
from moto.iam.responses import IamResponse
from moto.resourcegroupstaggingapi.models import (
    ResourceGroupsTaggingAPIBackend as Tagging,
)
from moto.route53 import responses as route53_responses
from moto.route53.exceptions import Route53ClientError
from moto.route53.models import RecordSet, Route53Backend
from moto.s3 import responses as s3_responses
from moto.s3.exceptions import MalformedXML
from moto.s3.models import S3Backend


def serves(owner: Any) -> Rule:
    """Add the decorated action, which moto lacks."""
    return lambda action: setattr(owner, action.__name__, action)


def store(holder: Any, name: str) -> dict[str, Any]:
    """State that moto does not keep. It goes with `holder` at a reset."""
    kept: dict[str, Any] = vars(holder).setdefault(f"rig_{name}", {})
    return kept


@corrects(EC2Backend, "describe_regions")
def enabled_regions(stock: Rule, ec2: Any, *args: Any) -> Any:
    return [region for region in stock(ec2, *args) if settings["regions"] is None or region.name in settings["regions"]]


# Placement groups.

@serves(EC2Response)
def create_placement_group(call: Any) -> Any:
    ec2, name, group_id = call.ec2_backend, call._get_param("GroupName"), f"pg-{uuid.uuid4().hex[:17]}"
    store(ec2, "groups")[name] = {"GroupName": name, "GroupId": group_id, "State": "available", "Strategy": call._get_param("Strategy")}
    ec2.create_tags([group_id], call._parse_tag_specification().get("placement-group", {}))
    return ActionResult({"PlacementGroup": store(ec2, "groups")[name]})


@serves(EC2Response)
def describe_placement_groups(call: Any) -> Any:
    ec2, found = call.ec2_backend, []
    for group in store(ec2, "groups").values():
        tags = ec2.tags.get(group["GroupId"], {})
        facts = {"group-name": [group["GroupName"]], "tag-key": list(tags)} | {f"tag:{k}": [v] for k, v in tags.items()}
        if group["GroupId"] in call._get_param("GroupIds", [group["GroupId"]]) and all(
                any(fnmatch.filter(facts.get(name, []), value) for value in values)
                for name, values in call._filters_from_querystring().items()):
            found.append(group | {"Tags": [{"Key": k, "Value": v} for k, v in tags.items()]})
    return ActionResult({"PlacementGroups": found})


ec2_utils.filter_dict_attribute_mapping["placement-group-name"] = "placement.group_name"


@corrects(EC2Response, "run_instances")
def run_in_group(stock: Rule, call: Any) -> Any:
    reply = stock(call)
    for instance in list(call.ec2_backend.reservations.values())[-1].instances:
        instance.placement.group_name = call._get_param("Placement.GroupName", "")
    return reply


@serves(EC2Response)
def delete_placement_group(call: Any) -> Any:
    name = call._get_param("GroupName")
    if any(i.placement.group_name == name and i.state != "terminated" for i in call.ec2_backend.all_instances()):
        raise EC2ClientError("InvalidPlacementGroup.InUse", f"The placement group '{name}' is in use.")
    if not store(call.ec2_backend, "groups").pop(name, None):
        raise EC2ClientError("InvalidPlacementGroup.Unknown", f"The placement group '{name}' is unknown.")
    return ActionResult({})


# Images.

Ami.deregistration_protection = "disabled"


@corrects(EC2Response, "register_image")
def image_of_snapshot(stock: Rule, call: Any) -> Any:
    ec2, reply = call.ec2_backend, stock(call)
    for mapping in call._get_param("BlockDeviceMappings", []):
        image = ec2.amis[reply.result["ImageId"]]
        del ec2.snapshots[image.ebs_snapshot.id]
        image.ebs_snapshot = ec2.get_snapshot(mapping["Ebs"]["SnapshotId"])
    return reply


@corrects(EC2Backend, "delete_snapshot")
def snapshot_behind_image(stock: Rule, ec2: Any, snapshot_id: str) -> Any:
    if any(image.ebs_snapshot.id == snapshot_id for image in ec2.amis.values()):
        raise EC2ClientError("InvalidSnapshot.InUse", f"The snapshot {snapshot_id} is currently in use by an image")
    return stock(ec2, snapshot_id)


@serves(EC2Response)
def enable_image_deregistration_protection(call: Any) -> Any:
    call.ec2_backend.amis[call._get_param("ImageId")].deregistration_protection = "enabled-without-cooldown"
    return ActionResult({"Return": "enabled-without-cooldown"})


@serves(EC2Response)
def disable_image_deregistration_protection(call: Any) -> Any:
    call.ec2_backend.amis[call._get_param("ImageId")].deregistration_protection = "disabled"
    return ActionResult({"Return": "disabled"})


@corrects(EC2Backend, "deregister_image")
def deregister_image(stock: Rule, ec2: Any, image_id: str) -> None:
    if image_id in ec2.amis and ec2.amis[image_id].deregistration_protection != "disabled":
        raise EC2ClientError("OperationNotPermitted", f"The image '{image_id}' has deregistration protection enabled.")
    stock(ec2, image_id)


# Endpoint services, and what else holds a VPC.

def consumers(ec2: Any) -> list[tuple[Any, Any]]:
    return [(service, endpoint) for service in ec2.configurations.values() for endpoint in ec2.vpc_end_points.values()
            if endpoint.service_name == service.service_name and endpoint.state != "deleted"]


@serves(EC2Response)
def describe_vpc_endpoint_connections(call: Any) -> Any:
    wanted = call._filters_from_querystring().get("service-id")
    return ActionResult({"VpcEndpointConnections": [
        {"ServiceId": service.id, "VpcEndpointId": endpoint.id, "VpcEndpointOwner": call.current_account, "VpcEndpointState": endpoint.state}
        for service, endpoint in consumers(call.ec2_backend) if not wanted or service.id in wanted]})


@serves(EC2Response)
def reject_vpc_endpoint_connections(call: Any) -> Any:
    for endpoint_id in call._get_param("VpcEndpointIds", []):
        call.ec2_backend.vpc_end_points[endpoint_id].state = "rejected"
    return ActionResult({"Unsuccessful": []})


@corrects(EC2Response, "delete_vpc_endpoint_service_configurations")
def delete_service(stock: Rule, call: Any) -> Any:
    busy = {service.id for service, endpoint in consumers(call.ec2_backend) if endpoint.state != "rejected"}
    problem = {"Code": "ExistingVpcEndpointConnections", "Message": "Service has existing active VPC Endpoint connections!"}
    refused = [{"ResourceId": i, "Error": problem} for i in call._get_param("ServiceIds", []) if i in busy]
    return ActionResult({"Unsuccessful": refused}) if refused else stock(call)


@corrects(ELBv2Backend, "delete_load_balancer")
def balancer_behind_service(stock: Rule, elb: Any, arn: str) -> None:
    if any(arn in service.network_load_balancer_arns for service in elb.ec2_backend.configurations.values()):
        raise ELBClientError("ResourceInUse", f"Load balancer '{arn}' cannot be deleted because it is currently associated with another service")
    stock(elb, arn)


@corrects(EC2Backend, "delete_vpc")
def vpc_with_gateways(stock: Rule, ec2: Any, vpc_id: str) -> Any:
    gateways = [*ec2.egress_only_internet_gateways.values(), *ec2.carrier_gateways.values()]
    vpn = [a for gateway in ec2.vpn_gateways.values() for a in gateway.attachments.values() if a.state == "attached"]
    refuse_if(any(holder.vpc_id == vpc_id for holder in (*gateways, *vpn)), vpc_id)
    return stock(ec2, vpc_id)


@corrects(EC2Backend, "delete_network_acl")
def delete_acl(stock: Rule, ec2: Any, acl_id: str) -> Any:
    acl = ec2.get_network_acl(acl_id)
    if str(acl.default).lower() == "true":
        raise EC2ClientError("InvalidParameterValue", f"cannot delete default network ACL {acl_id}")
    return stock(ec2, acl_id)


@corrects(EC2Response, "_filters_from_querystring")
def limited_filters(stock: Rule, call: Any) -> Any:
    filters = stock(call)
    if sum(map(len, filters.values())) > 200:
        raise EC2ClientError("FilterLimitExceeded", "The maximum number of filter values specified on a single call is 200")
    return filters


@corrects(EC2Backend, "delete_managed_prefix_list")
def delete_prefix_list(stock: Rule, ec2: Any, prefix_list_id: str) -> Any:
    ec2.tags.pop(prefix_list_id, None)
    return stock(ec2, prefix_list_id)


# IAM.

@serves(IamResponse)
def create_service_specific_credential(call: Any) -> Any:
    user = call.backend.get_user(call._get_param("UserName"))
    credential = {"UserName": user.name, "ServiceSpecificCredentialId": f"ACCA{uuid.uuid4().hex[:17].upper()}", "Status": "Active"}
    store(user, "credentials")[credential["ServiceSpecificCredentialId"]] = credential
    return ActionResult({"ServiceSpecificCredential": credential})


@serves(IamResponse)
def list_service_specific_credentials(call: Any) -> Any:
    return ActionResult({"ServiceSpecificCredentials": list(store(call.backend.get_user(call._get_param("UserName")), "credentials").values())})


@serves(IamResponse)
def delete_service_specific_credential(call: Any) -> Any:
    store(call.backend.get_user(call._get_param("UserName")), "credentials").pop(call._get_param("ServiceSpecificCredentialId"), None)
    return ActionResult({})


@corrects(IAMBackend, "delete_user")
def user_with_credentials(stock: Rule, iam: Any, name: str) -> None:
    user = iam.get_user(name)
    if user.mfa_devices or user.ssh_public_keys or user.signing_certificates or store(user, "credentials"):
        raise DeleteConflictException("Cannot delete entity, must remove referenced objects first.")
    stock(iam, name)


@corrects(IAMBackend, "delete_policy")
def attached_policy(stock: Rule, iam: Any, arn: str) -> None:
    if iam.get_policy(arn).attachment_count or len(iam.get_policy(arn).versions) > 1:
        raise DeleteConflictException("Cannot delete a policy that is attached, or has more than one version.")
    stock(iam, arn)


# S3.

@corrects(S3Backend, "delete_bucket")
def forget_tags(stock: Rule, s3: Any, name: str) -> Any:
    if bucket := stock(s3, name):
        s3.tagger.delete_all_tags_for_resource(bucket.arn)
    return bucket


@corrects(s3_responses.S3Response, "_bucket_response_delete_keys")
def delete_keys(stock: Rule, call: Any, *args: Any, **kwargs: Any) -> Any:
    """Naming a version, even "null", needs s3:DeleteObjectVersion, and is refused key by key."""
    objects = s3_responses.xmltodict.parse(call.body, force_list=("Object",))["Delete"].get("Object", [])
    if len(objects) > 1000:
        raise MalformedXML()
    if settings["allow"] is None or "s3:DeleteObjectVersion" in settings["allow"] or not any("VersionId" in o for o in objects):
        return stock(call, *args, **kwargs)
    errors = [(escape(o["Key"]), "AccessDenied", "Access Denied") for o in objects]
    return 200, {}, call.response_template(s3_responses.S3_DELETE_KEYS_RESPONSE).render(deleted=[], delete_errors=errors)


# Route 53 lists every routing policy, and a DELETE must repeat it.

ROUTING = ("Weight", "Region", "Failover", "GeoLocation", "MultiValueAnswer", "CidrRoutingConfig", "GeoProximityLocation", "HealthCheckId")
amend(route53_responses, "LIST_RRSET_RESPONSE", "{% if record.weight %}", "{% if 'Weight' in record.routing %}")
amend(route53_responses, "LIST_RRSET_RESPONSE", "</Type>", "</Type>{{- record.newer_routing -}}")


@corrects(RecordSet, "__init__")
def record_with_routing(stock: Rule, record: Any, fields: dict[str, Any]) -> None:
    stock(record, fields | {"Name": fields.get("Name", "").lower().replace("*", "\\052")})
    record.routing = {name: fields[name] for name in ROUTING if name in fields}
    record.newer_routing = "".join(route53_responses.xmltodict.unparse({name: fields[name]}, full_document=False)
                                   for name in ("CidrRoutingConfig", "GeoProximityLocation") if name in fields)


@corrects(Route53Backend, "change_resource_record_sets")
def delete_with_routing(stock: Rule, route53: Any, zone_id: str, changes: list[dict[str, Any]]) -> None:
    routed = {(r.name.rstrip("."), r.type_, r.set_identifier): r.routing for r in route53.get_hosted_zone(zone_id).rrsets}
    for asked in (change["ResourceRecordSet"] for change in changes if change["Action"] == "DELETE"):
        routing = {name: asked[name] for name in ROUTING if name in asked}
        if routed.get((asked["Name"].rstrip("."), asked["Type"], asked.get("SetIdentifier")), routing) != routing:
            raise Route53ClientError("InvalidChangeBatch", f"Tried to delete resource record set [name='{asked['Name']}'] but the values provided do not match the current values")
    stock(route53, zone_id, changes)


@corrects(Route53Backend, "change_resource_record_sets")
def limited_batch(stock: Rule, route53: Any, zone_id: str, changes: list[dict[str, Any]]) -> None:
    lists = [(change["ResourceRecordSet"].get("ResourceRecords") or {}).get("ResourceRecord", []) for change in changes]
    values = [value["Value"] for found in lists for value in (found if isinstance(found, list) else [found])]
    if len(changes) > 1000 or len(values) > 1000 or sum(map(len, values)) > 32000:
        raise Route53ClientError("InvalidChangeBatch", "The batch exceeds 1000 records or 32000 characters")
    stock(route53, zone_id, changes)


# The tagging API.

def rare_tagged(api: Any) -> Iterator[tuple[str, dict[str, str]]]:
    ec2 = api.ec2_backend
    for kind, ids in (("placement-group", [g["GroupId"] for g in store(ec2, "groups").values()]),
                      ("spot-instances-request", ec2.spot_instance_requests), ("prefix-list", ec2.managed_prefix_lists),
                      ("security-group-rule", [rule.id for groups in ec2.groups.values() for group in groups.values()
                                               for rule in (*group.ingress_rules, *group.egress_rules)]),
                      ("vpc-endpoint-service", ec2.configurations), ("carrier-gateway", ec2.carrier_gateways),
                      ("egress-only-internet-gateway", ec2.egress_only_internet_gateways),
                      ("dedicated-host", [i for i, host in ec2.hosts.items() if host.state != "released"])):
        yield from ((f"arn:{api.partition}:ec2:{api.region_name}:{api.account_id}:{kind}/{i}", ec2.tags.get(i, {})) for i in ids)
    elb = api.elbv2_backend
    for listener in (one for balancer in elb.load_balancers.values() for one in balancer.listeners.values()):
        yield from ((arn, elb.tagging_service.get_tag_dict_for_resource(arn)) for arn in (listener.arn, *(r.arn for r in listener.rules.values())))
    if api.region_name in GLOBAL_REGIONS:
        iam = iam_backends[api.account_id][api.partition]
        for tagged in (*iam.open_id_providers.values(), *iam.managed_policies.values()):
            yield tagged.arn, {tag["Key"]: tag["Value"] for tag in tagged.tags.values()}


tagged_elsewhere.append(rare_tagged)


# The tagging API also needs the owning service's own permission.
UNTAGGING = {"s3": "s3:PutBucketTagging", "elasticloadbalancing": "elasticloadbalancing:RemoveTags",
             "elasticfilesystem": "elasticfilesystem:UntagResource"}


@corrects(Tagging, "untag_resources")
def untag_others(stock: Rule, api: Any, resource_arn_list: list[str], tag_keys: list[str]) -> Any:
    rest, denied = [], {}
    for arn in resource_arn_list:
        service, name = arn.split(":")[2], arn.split(":", 5)[5].split("/")
        if settings["allow"] is not None and service in UNTAGGING and UNTAGGING[service] not in settings["allow"]:
            denied[arn] = {"StatusCode": 403, "ErrorCode": "AccessDenied", "ErrorMessage": "Access Denied"}
        elif service == "elasticfilesystem":
            api.efs_backend.untag_resource(name[-1], tag_keys)
        elif service == "s3":
            api.s3_backend.tagger.untag_resource_using_names(arn, tag_keys)
        elif name[0] == "instance-profile":
            iam_backends[api.account_id][api.partition].untag_instance_profile(name[-1], tag_keys)
        elif name[0] == "loadbalancer" and len(name) == 2:
            for key in tag_keys:
                api.elb_backend.load_balancers[name[1]].remove_tag(key)
        elif service == "elasticloadbalancing":
            api.elbv2_backend.remove_tags([arn], tag_keys)
        else:
            rest.append(arn)
    return stock(api, rest, tag_keys) | denied
