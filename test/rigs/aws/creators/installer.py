"""openshift/installer from 4.16 on, which drives Cluster API and adds IAM and DNS itself.

After pkg/infrastructure/aws/clusterapi (aws.go at ecac1f330, iam.go at 02e75a545) and pkg/asset/cluster/aws.
"""

from . import capa
from .cluster import Cluster, alias, listed, suffix
from .user import Supplies


def borrow(c: Cluster, user: Supplies) -> None:
    """Only what install-config.yaml names is tagged: not the VPC, nor the role inside the profile."""
    shared = {c.key: "shared"}
    c.vpc, c.public, c.private, c.private_zone = user.vpc, user.public, user.private, user.zone
    c.worker_role = c.worker_profile = user.worker_profile
    c.groups["user"], c.user_file_system = user.group, user.file_system
    c.ec2.create_tags(Resources=c.public + c.private, Tags=listed(shared))
    c.tag_zone(user.zone, shared)
    c.iam.tag_role(RoleName=user.control_plane_role, Tags=listed(shared))
    c.iam.tag_instance_profile(InstanceProfileName=user.worker_profile, Tags=listed(shared))


def create_role(c: Cluster, pool: str) -> str:
    return c.role(f"{c.id}-{pool}-role", f"{c.id}-{pool}-policy", c.owned)


def create_cluster(c: Cluster, user: Supplies | None, shared_subnets: bool, bootstrap: bool) -> None:
    if user:
        borrow(c, user)
    else:
        c.worker_role = create_role(c, "worker")
        c.worker_profile = c.profile(f"{c.id}-worker-profile", c.worker_role, c.owned)
        capa.create_network(c, shared_subnets)
        c.private_zone = c.create_private_zone(c.domain, f"{c.id}-{suffix()}", "Created by Openshift Installer", c.owned | {"Name": f"{c.id}-int"})
    profile = c.profile(f"{c.id}-master-profile", user.control_plane_role if user else create_role(c, "master"), c.owned)
    capa.create_groups(c)
    masters = [capa.control_plane_machine(c, f"master-{i}", c.private[i % len(c.private)], profile) for i in range(3)]
    if bootstrap:
        masters.append(capa.create_bootstrap(c, profile))
    internal = capa.api_balancer(c, "int", "internal", c.private, [6443, 22623], masters)
    external = capa.api_balancer(c, "ext", "internet-facing", c.public, [6443], masters)
    c.records(c.public_zone(), alias(f"api.{c.domain}", external))
    c.records(c.private_zone, alias(f"api.{c.domain}", internal), alias(f"api-int.{c.domain}", internal))
