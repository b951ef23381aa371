"""A running cluster from the Terraform-based openshift/installer, 4.15 and earlier."""

import uuid

from . import credential_operator, image_registry
from .cluster import ANYWHERE, CAPA, MACHINE_NETWORK, Cluster, Json, Tags, alias, listed, rule, suffix, tagging


class Install:
    """With `cluster_api`, the tags, targets and bootstrap resemble those of 4.16."""

    def __init__(self, c: Cluster, cluster_api: bool) -> None:
        self.c, self.cluster_api = c, cluster_api

    def tags(self, name: str = "", extra: Tags | None = None) -> Tags:
        c = self.c
        return (c.owned | ({"Name": f"{c.id}-{name}"} if name else {}) | (extra or {})
                | ({f"{CAPA}/cluster/{c.id}": "owned"} if self.cluster_api else {}))

    def network(self) -> None:
        c = self.c
        c.create_vpc(self.tags("vpc"))
        domain = "ec2.internal" if c.region == "us-east-1" else f"{c.region}.compute.internal"
        dhcp = c.ec2.create_dhcp_options(DhcpConfigurations=[{"Key": "domain-name", "Values": [domain]},
                                                             {"Key": "domain-name-servers", "Values": ["AmazonProvidedDNS"]}])["DhcpOptions"]["DhcpOptionsId"]
        c.ec2.create_tags(Resources=[dhcp], Tags=listed(self.tags()))
        c.ec2.associate_dhcp_options(DhcpOptionsId=dhcp, VpcId=c.vpc)
        tables = [c.route_table(self.tags("public"), GatewayId=c.internet_gateway(self.tags("igw")))]
        for index, zone in enumerate(c.zones):
            c.public.append(c.subnet(zone, index, tables[0], self.tags(f"public-{zone}")))
            nat = c.nat_gateway(c.public[-1], self.tags(f"eip-{zone}"), self.tags(f"nat-{zone}"))
            tables.append(c.route_table(self.tags(f"private-{zone}"), NatGatewayId=nat))
            c.private.append(c.subnet(zone, 8 + index, tables[-1], self.tags(f"private-{zone}", {"kubernetes.io/role/internal-elb": ""})))
        c.s3_endpoint(tables, self.tags())

    def group(self, name: str, label: str, cidr: str, *ports: int) -> str:
        return self.c.group(name, "Created By OpenShift Installer", self.tags(label), *(rule("tcp", port, [cidr]) for port in ports))

    def profile(self, pool: str) -> str:
        c = self.c
        role = c.role(f"{c.id}-{pool}-role", f"{c.id}-{pool}-policy", self.tags(f"{pool}-role"))
        return c.profile(f"{c.id}-{pool}-profile", role, self.tags(f"{pool}-profile"))

    def machines(self, profile: str, names: list[str], subnets: list[str], groups: list[str]) -> list[Json]:
        return [self.c.machine(subnets[index % len(subnets)], groups, profile, {"instance": self.tags(name), "volume": self.tags(f"{name}-vol")})
                for index, name in enumerate(names)]

    def bootstrap(self, master_sg: str) -> list[Json]:
        c = self.c
        if not self.cluster_api:
            group = self.group(f"{c.id}-bootstrap-sg", "bootstrap-sg", ANYWHERE, 22, 19531)
            c.bucket(f"{c.id}-bootstrap", self.tags("bootstrap"), ["bootstrap.ign"])
            return self.machines(self.profile("bootstrap"), ["bootstrap"], c.public, [master_sg, group])
        c.ec2.create_tags(Resources=[master_sg], Tags=listed({f"{CAPA}/role": "controlplane"}))
        c.allow(master_sg, rule("tcp", 22, [ANYWHERE], "Bootstrap SSH Access"))
        c.bucket(f"openshift-bootstrap-data-{c.id}", self.tags(), [f"control-plane/{c.id}-bootstrap"])
        machines = self.machines(f"{c.id}-master-profile", ["bootstrap"], c.public, [master_sg])
        address = c.ec2.allocate_address(Domain="vpc", **tagging(self.tags(f"eip-ec2-{machines[0]['InstanceId']}"), "elastic-ip"))
        c.ec2.associate_address(AllocationId=address["AllocationId"], InstanceId=machines[0]["InstanceId"])
        return machines

    def nlb(self, label: str, scheme: str, subnets: list[str], ports: dict[str, int], targets: list[Json]) -> Json:
        c = self.c
        balancer = c.balancer(f"{c.id}-{label}", "network", scheme, subnets, self.tags(label))
        for name, port in ports.items():
            c.listener(balancer, port, c.target_group(f"{c.id}-{name}", port, targets, self.tags(name), by="instance" if self.cluster_api else "ip"), {})
        return balancer

    def router(self, worker_sg: str) -> Json:
        """The classic load balancer of the default ingress Service, and its k8s-elb-* group."""
        c, name = self.c, f"a{suffix(31)}"
        group = self.group(f"k8s-elb-{name}", "", ANYWHERE, 80, 443)
        c.allow(worker_sg, rule("tcp", (0, 65535), [group]))
        return c.classic_balancer(name, group, c.workers, self.tags(extra={"kubernetes.io/service-name": "openshift-ingress/router-default"}))

    def dns(self, internal: Json, external: Json, router: Json) -> None:
        c = self.c
        public, private = c.public_zone(), c.create_private_zone(c.domain, c.uuid, "Managed by Terraform", self.tags("int"))
        c.records(private, alias(f"api.{c.domain}", internal), alias(f"api-int.{c.domain}", internal), alias(c.apps, router))
        c.records(public, alias(f"api.{c.domain}", external), alias(c.apps, router))

    def persistent_volumes(self) -> None:
        """One volume per zone, attached where the zone has a worker, and a snapshot of the last."""
        c = self.c
        for index, zone in enumerate(c.zones):
            pv = f"pvc-{uuid.uuid4()}"
            csi = {"ebs.csi.aws.com/cluster": "true", "CSIVolumeName": pv, "kubernetes.io/created-for/pv/name": pv,
                   "kubernetes.io/created-for/pvc/name": f"data-postgres-{index}", "kubernetes.io/created-for/pvc/namespace": "shop"}
            volume = c.ec2.create_volume(AvailabilityZone=zone, Size=10, VolumeType="gp3", **tagging(self.tags(f"dynamic-{pv}", csi), "volume"))["VolumeId"]
            if index < len(c.workers):
                c.ec2.attach_volume(VolumeId=volume, InstanceId=c.workers[index]["InstanceId"], Device="/dev/xvdaa")
        c.ec2.create_snapshot(VolumeId=volume, **tagging(self.tags(f"dynamic-snapshot-{uuid.uuid4()}"), "snapshot"))

    def run(self, workers: int, bootstrap: bool) -> None:
        c = self.c
        self.network()
        master_sg = self.group(f"{c.id}-master-sg", "master-sg", MACHINE_NETWORK, 22, 6443, 22623)
        worker_sg = self.group(f"{c.id}-worker-sg", "worker-sg", MACHINE_NETWORK, 22)
        for group in (master_sg, worker_sg):
            c.allow(group, rule("tcp", 10250, [master_sg]))
            c.allow(group, rule("tcp", (9000, 9999), [worker_sg]))
        masters = self.machines(self.profile("master"), [f"master-{i}" for i in range(3)], c.private, [master_sg])
        names = [f"worker-{c.zones[i % len(c.zones)]}-{suffix()}" for i in range(workers)]
        c.workers = self.machines(self.profile("worker"), names, c.private, [worker_sg])
        if bootstrap:
            masters += self.bootstrap(master_sg)
        self.dns(self.nlb("int", "internal", c.private, {"aint": 6443, "sint": 22623}, masters),
                 self.nlb("ext", "internet-facing", c.public, {"aext": 6443}, masters), self.router(worker_sg))
        credential_operator.mint_users(c, self.tags())
        self.persistent_volumes()
        image_registry.create_bucket(c, self.tags())
