"""Corrections for what a launch gives an instance. The rules follow AWS's documentation."""

from typing import Any

from aws_rules import Rule, corrects
from moto.ec2.models import EC2Backend
from moto.ec2.models.fleets import Fleet
from moto.ec2.utils import convert_tag_spec


@corrects(EC2Backend, "run_instances")
def tag_interfaces(stock: Rule, ec2: Any, *args: Any, **kwargs: Any) -> Any:
    reservation = stock(ec2, *args, **kwargs)
    for instance in reservation.instances:
        for interface in instance.nics.values():
            interface.add_tags((kwargs.get("tags") or {}).get("network-interface", {}))
    return reservation


@corrects(EC2Backend, "create_fleet")
def tag_fleet_volumes(stock: Rule, ec2: Any, **asked: Any) -> Any:
    fleet = stock(ec2, **asked)
    for launched in fleet.on_demand_instances:
        for device in launched["instance"].block_device_mapping.values():
            ec2.get_volume(device.volume_id).add_tags(convert_tag_spec(asked["tag_specifications"]).get("volume", {}))
    return fleet


@corrects(Fleet, "create_on_demand_requests")
def launch_from_template(stock: Rule, fleet: Any, weight: float) -> None:
    """An instant fleet's instances get the template's groups, disks and profile."""
    if fleet.fleet_type != "instant":
        return stock(fleet, weight)
    ec2, (counts, added) = fleet.ec2_backend, fleet.get_launch_spec_counts(weight)
    for spec, count in counts.items():
        template = {"LaunchTemplateId": spec.launch_template_spec["LaunchTemplateId"], "Version": spec.launch_template_spec.get("Version", "1")}
        data = ec2.get_launch_template(template["LaunchTemplateId"]).get_version(template["Version"]).data
        reservation = ec2.run_instances(spec.image_id, count, None, [], instance_type=spec.instance_type, is_instance_type_default=False,
                                        subnet_id=spec.subnet_id, security_group_ids=data.get("SecurityGroupIds", []),
                                        launch_template=template, placement=None, tags=spec.tag_specifications)
        for instance in reservation.instances:
            if profile := data.get("IamInstanceProfile"):
                ec2.associate_iam_instance_profile(instance.id, profile.get("Name"), profile.get("Arn"))
            fleet.on_demand_instances.append({"id": reservation.id, "instance": instance, "launch_spec": spec})
    fleet.fulfilled_capacity += added
