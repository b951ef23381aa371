"""A node of aws/karpenter-provider-aws, at 1d927085d (after v1.14), with the infraID as its cluster name."""

import uuid

from .cluster import RHCOS_AMI, ROOT_DISK, Cluster, listed, suffix, tagging


def launch_node(c: Cluster) -> None:
    common = c.owned | {"eks:eks-cluster-name": c.id, "karpenter.k8s.aws/ec2nodeclass": "default"}
    tags = common | {"karpenter.sh/nodepool": "default"}
    profile = c.profile(f"{c.id}_{int(suffix(16), 16)}", c.worker_role, common | {"topology.kubernetes.io/region": c.region},
                        Path=f"/karpenter/{c.region}/{c.id}/{uuid.uuid4()}/")
    template = f"karpenter.k8s.aws/{int(suffix(16), 16)}"
    c.ec2.create_launch_template(LaunchTemplateName=template, **tagging(tags, "launch-template"), LaunchTemplateData={
        "ImageId": RHCOS_AMI, "IamInstanceProfile": {"Name": profile}, "SecurityGroupIds": [c.groups["node"], c.groups["lb"]],
        "BlockDeviceMappings": ROOT_DISK, **tagging(tags, "network-interface")})
    # Each launch is a fleet of its own, which Karpenter never deletes.
    [node] = c.ec2.create_fleet(
        Type="instant", TargetCapacitySpecification={"TotalTargetCapacity": 1, "DefaultTargetCapacityType": "on-demand"},
        LaunchTemplateConfigs=[{"LaunchTemplateSpecification": {"LaunchTemplateName": template, "Version": "$Latest"},
                                "Overrides": [{"InstanceType": "m6i.xlarge", "SubnetId": c.private[0], "AvailabilityZone": c.zones[0]}]}],
        **tagging(tags, "instance", "volume", "fleet"))["Instances"][0]["InstanceIds"]
    [instance] = c.ec2.describe_instances(InstanceIds=[node])["Reservations"][0]["Instances"]
    c.ec2.create_tags(Resources=[node], Tags=listed({"Name": instance["PrivateDnsName"], "karpenter.sh/nodeclaim": f"default-{suffix()}"}))
    c.workers.append(instance)
