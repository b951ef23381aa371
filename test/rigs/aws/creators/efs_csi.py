"""An access point of kubernetes-sigs/aws-efs-csi-driver, at a4fc6760, with the --tags of openshift/csi-operator at f7f9dc59.

The driver makes no file system. It is the user's, or else the one that the operator's pkg/efscreate makes.
"""

import uuid

from account import client

from .cluster import MACHINE_NETWORK, Cluster, listed, rule


def create_file_system(c: Cluster) -> str:
    group = c.group(f"{c.id}-sg", "for testing efs driver", c.owned | {"Name": f"{c.id}-sg"}, rule("tcp", 2049, [MACHINE_NETWORK]))
    return c.file_system(group, c.owned | {"Name": f"{c.id}-efs"})


def provision(c: Cluster) -> None:
    pv = f"pvc-{uuid.uuid4()}"
    client("efs", c.region).create_access_point(
        ClientToken=pv, FileSystemId=c.user_file_system or create_file_system(c), PosixUser={"Uid": 50000, "Gid": 50000},
        RootDirectory={"Path": f"/{pv}"}, Tags=listed(c.owned | {"efs.csi.aws.com/cluster": "true"}))
