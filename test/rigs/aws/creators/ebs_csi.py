"""Volumes and a snapshot of kubernetes-sigs/aws-ebs-csi-driver, at 429e202e (after v1.64).

Its --k8s-tag-cluster-id is the infraID, as openshift/csi-operator sets it at f7f9dc59.
"""

import uuid

from .cluster import Cluster, Tags, tagging


def common_tags(c: Cluster, name: str) -> Tags:
    return c.owned | {"Name": f"{c.id}-dynamic-{name}", "ebs.csi.aws.com/cluster": "true", "ebs.csi.aws.com/cluster-name": c.id}


def create_volume(c: Cluster, claim: str) -> tuple[str, Tags]:
    pv = f"pvc-{uuid.uuid4()}"
    tags = common_tags(c, pv) | {"CSIVolumeName": pv, "KubernetesCluster": c.id, "kubernetes.io/created-for/pv/name": pv,
                                 "kubernetes.io/created-for/pvc/name": claim, "kubernetes.io/created-for/pvc/namespace": "shop"}
    volume = c.ec2.create_volume(AvailabilityZone=c.zones[0], Size=10, VolumeType="gp3", Encrypted=True, **tagging(tags, "volume"))["VolumeId"]
    return volume, tags


def provision(c: Cluster) -> None:
    """A volume in use, with a snapshot, and one that no Pod uses."""
    volume, _ = create_volume(c, "orders")
    name = f"snapshot-{uuid.uuid4()}"
    for worker in c.workers[:1]:
        c.ec2.attach_volume(VolumeId=volume, InstanceId=worker["InstanceId"], Device="/dev/xvdaa")
    c.ec2.create_snapshot(VolumeId=volume, Description=f"Created by AWS EBS CSI driver for volume {volume}",
                          **tagging(common_tags(c, name) | {"CSIVolumeSnapshotName": name}, "snapshot"))
    create_volume(c, "reports")
