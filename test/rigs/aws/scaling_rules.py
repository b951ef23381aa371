"""Corrections for Auto Scaling, fleets and what AWS's services manage. The rules follow AWS's documentation."""

from collections.abc import Iterator
from typing import Any

from aws_rules import Rule, corrects, tagged_elsewhere
from moto.autoscaling.exceptions import AutoscalingClientError, ValidationError
from moto.autoscaling.models import AutoScalingBackend, FakeAutoScalingGroup
from moto.autoscaling.responses import AutoScalingResponse
from moto.ec2.exceptions import EC2ClientError
from moto.ec2.models import EC2Backend
from moto.ec2.models.fleets import Fleet


class ResourceInUse(AutoscalingClientError):
    code = "ResourceInUse"


@corrects(FakeAutoScalingGroup, "replace_autoscaling_group_instances")
def launch_unless_suspended(stock: Rule, group: Any, *args: Any) -> None:
    if "Launch" not in group._suspended_processes:
        stock(group, *args)


@corrects(AutoScalingBackend, "notify_terminate_instances")
def remember_members(stock: Rule, scaling: Any, ids: list[str]) -> None:
    """moto forgets a member as soon as it is told to end. AWS counts it until it has."""
    for group in scaling.autoscaling_groups.values():
        vars(group).setdefault("leaving", []).extend(s.instance for s in group.instance_states if s.instance.id in ids)
    stock(scaling, ids)


@corrects(AutoScalingResponse, "delete_auto_scaling_group")
def delete_empty_group(stock: Rule, call: Any) -> Any:
    name = call._get_param("AutoScalingGroupName")
    if not (group := call.autoscaling_backend.autoscaling_groups.get(name)):
        raise ValidationError(f"AutoScalingGroup name not found - AutoScalingGroup '{name}' not found")
    members = [*(state.instance for state in group.instance_states), *getattr(group, "leaving", [])]
    if any(member.state != "terminated" for member in members) and not call._get_param("ForceDelete"):
        raise ResourceInUse("You cannot delete an AutoScalingGroup while there are instances still in the group.")
    return stock(call)


@corrects(Fleet, "create_on_demand_requests")
def name_the_fleet(stock: Rule, fleet: Any, *args: Any) -> Any:
    made = stock(fleet, *args)
    fleet.ec2_backend.create_tags([one["instance"].id for one in fleet.on_demand_instances], {"aws:ec2:fleet-id": fleet.id})
    return made


def tagged_fleets(api: Any) -> Iterator[tuple[str, dict[str, str]]]:
    """A fleet is listed long after it is spent or deleted."""
    for fleet_id in api.ec2_backend.fleets:
        yield f"arn:{api.partition}:ec2:{api.region_name}:{api.account_id}:fleet/{fleet_id}", api.ec2_backend.tags.get(fleet_id, {})


tagged_elsewhere.append(tagged_fleets)


@corrects(EC2Backend, "delete_vpc_peering_connection")
def only_the_requester_withdraws(stock: Rule, ec2: Any, peering_id: str) -> Any:
    peering = ec2.get_vpc_peering_connection(peering_id)
    if peering._status.code == "pending-acceptance" and peering.vpc.owner_id != ec2.account_id:
        raise EC2ClientError("OperationNotPermitted", f"The accepter cannot delete {peering_id} while it is pending; reject it")
    return stock(ec2, peering_id)
