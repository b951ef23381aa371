"""What AWS does only now and then, or in some regions. Each is off until the setting "mishaps" names it.

    hidden          the IDs of instances, interfaces and volumes that a service manages, listed only on request
    old_region      true: IncludeManagedResources and disableApiStop are rejected, as in the isolated regions
    stuck           true: an instance stays `shutting-down` until it is terminated a second time
    stuck_volumes   true: a volume stays `deleting` until it is deleted a second time with this off
    left_interfaces true: a deleted load balancer's interfaces are detached, but never removed
"""

from typing import Any

import aws_rules
from aws_rules import Rule, corrects, later, settings
from moto.ec2.exceptions import EC2ClientError
from moto.ec2.models.elastic_block_store import EBSBackend
from moto.ec2.models.instances import Instance
from moto.ec2.responses import EC2Response

settings["mishaps"] = {}


def hiding(action: str, listing: str, visible: Rule) -> None:
    """Make `action` leave the hidden out of what the backend's `listing` gives, unless it is asked for them."""
    @corrects(EC2Response, action)
    def rule(stock: Rule, call: Any) -> Any:
        ec2, asked = call.ec2_backend, "IncludeManagedResources" in call.querystring
        if asked and settings["mishaps"].get("old_region"):
            raise EC2ClientError("UnknownParameter", "The parameter IncludeManagedResources is not recognized")
        if asked or not (hidden := settings["mishaps"].get("hidden")):
            return stock(call)
        whole = getattr(ec2, listing)
        setattr(ec2, listing, lambda *args, **kwargs: [one for one in whole(*args, **kwargs) if visible(one, hidden)])
        try:
            return stock(call)
        finally:
            delattr(ec2, listing)


hiding("describe_instances", "describe_instances", lambda found, hidden: all(i.id not in hidden for i in found.instances))
hiding("describe_network_interfaces", "get_all_network_interfaces", lambda found, hidden: found.id not in hidden)
hiding("describe_volumes", "describe_volumes", lambda found, hidden: found.id not in hidden)


@corrects(EC2Response, "describe_instance_attribute")
def no_stop_protection(stock: Rule, call: Any) -> Any:
    if settings["mishaps"].get("old_region") and call._get_param("Attribute") == "disableApiStop":
        raise EC2ClientError("InvalidParameterValue", "Value (disableApiStop) for parameter attribute is invalid. Unknown attribute")
    return stock(call)


@corrects(Instance, "terminate")
def stuck_once(stock: Rule, instance: Any) -> Any:
    previous = type(instance._state)(instance.state, instance.state_code)
    if vars(instance).pop("stuck", False):
        instance._state.name = "running"
        stock(instance)
    elif settings["mishaps"].get("stuck") and instance.state == "running":
        instance.stuck, instance._state.name, instance._state.code = True, "shutting-down", 32
    else:
        return stock(instance)
    return previous


@corrects(EBSBackend, "delete_volume")
def keep_deleting(stock: Rule, ec2: Any, volume_id: str) -> Any:
    if not settings["mishaps"].get("stuck_volumes"):
        return stock(ec2, volume_id)
    volume = ec2.get_volume(volume_id)
    volume.__class__ = type("StuckVolume", (type(volume),), {"status": "deleting"})
    return volume


@corrects(aws_rules, "detach_balancer")
def leave_interfaces(stock: Rule, balancer: Any) -> None:
    def detach() -> None:
        for interface in balancer.interfaces:
            interface.status, interface.public_ip = "available", None

    if balancer and settings["mishaps"].get("left_interfaces"):
        later("load-balancer", detach)
    else:
        stock(balancer)
