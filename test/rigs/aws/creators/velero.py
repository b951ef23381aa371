"""A backup and a restore by vmware-tanzu/velero-plugin-for-aws, at 800bcfb, without AWS_CLUSTER_NAME.

A volume's tags are copied to its snapshot, and the snapshot's to the restored volume, whichever cluster restores it.
"""

from . import ebs_csi
from .cluster import Cluster, suffix, tagging


def back_up_and_restore(c: Cluster) -> None:
    volume, copied = ebs_csi.create_volume(c, "ledger")
    # The user makes the bucket, and Velero gives it no tags.
    c.bucket(f"velero-{suffix(10)}", {}, ["backups/nightly/velero-backup.json", "backups/nightly/nightly.tar.gz"])
    tags = copied | {"velero.io/backup": "nightly", "velero.io/pv": copied["CSIVolumeName"], "velero.io/storage-location": "default"}
    snapshot = c.ec2.create_snapshot(VolumeId=volume, **tagging(tags, "snapshot"))["SnapshotId"]
    c.ec2.create_volume(SnapshotId=snapshot, AvailabilityZone=c.zones[0], VolumeType="gp3", Encrypted=True, **tagging(tags, "volume"))
