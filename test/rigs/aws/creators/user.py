"""What a user makes by hand before an install, for any number of clusters. None of it has a cluster's tag."""

from dataclasses import dataclass

from account import client, items

from .cluster import MACHINE_NETWORK, Site, rule


@dataclass
class Supplies:
    vpc: str
    public: list[str]
    private: list[str]
    zone: str
    group: str
    file_system: str
    control_plane_role: str
    worker_profile: str  # and the role in it


def create(site: Site, name: str) -> None:
    site.create_vpc({"Name": name})
    public = site.route_table({}, GatewayId=site.internet_gateway({}))
    site.public = [site.subnet(zone, 8 + i, public, {"Name": f"{name}-public"}) for i, zone in enumerate(site.zones)]
    private = site.route_table({}, NatGatewayId=site.nat_gateway(site.public[0], {}, {}))
    site.private = [site.subnet(zone, i, private, {"Name": f"{name}-private"}) for i, zone in enumerate(site.zones)]
    # This tag keeps the cloud provider's load balancers out of a subnet that no cluster was given.
    site.subnet(site.zones[0], 7, private, {"Name": f"{name}-databases", "kubernetes.io/cluster/unmanaged": "true"})
    site.file_system(site.group(f"{name}-nodes", name, {}, rule("tcp", 2049, [MACHINE_NETWORK])), {"Name": name})
    site.public_zone()
    zone = site.create_private_zone(site.base_domain, name, name, {"Name": name})
    site.records(zone, {"Name": f"git.{site.base_domain}.", "Type": "A", "TTL": 300, "ResourceRecords": [{"Value": "10.0.112.10"}]})
    site.role(f"{name}-control-plane", name, {})
    site.profile(f"{name}-worker", site.role(f"{name}-worker", name, {}), {})


def find(site: Site, name: str) -> Supplies:
    def subnets(tier: str) -> list[str]:
        named = [{"Name": "tag:Name", "Values": [f"{name}-{tier}"]}]
        return items(site.ec2, "describe_subnets", "sort_by(Subnets, &AvailabilityZone)[].SubnetId", Filters=named)

    groups = items(site.ec2, "describe_security_groups", f"SecurityGroups[?GroupName=='{name}-nodes']")
    if not groups:
        raise LookupError(f"Run --create-user {name} first")
    [zone] = items(site.route53, "list_hosted_zones", f"HostedZones[?Config.Comment=='{name}'].Id")
    [file_system] = items(client("efs", site.region), "describe_file_systems", f"FileSystems[?Name=='{name}'].FileSystemId")
    return Supplies(groups[0]["VpcId"], subnets("public"), subnets("private"), zone, groups[0]["GroupId"], file_system,
                    f"{name}-control-plane", f"{name}-worker")
