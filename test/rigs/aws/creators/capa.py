"""What kubernetes-sigs/cluster-api-provider-aws, at 2cf09d785 (after v2.10), makes of the installer's manifests.

The manifests add the kubernetes.io owner tag to everything. They are those of openshift/installer at 02266783c.
"""

from .cluster import ANYWHERE, CAPA, MACHINE_NETWORK, Cluster, Json, Tags, rule, suffix

CNI_RULES = (
    ("icmp", -1, "ICMP"), ("tcp", 22, "Port 22 (TCP)"), ("udp", 4789, "Port 4789 (UDP) for VXLAN"),
    ("udp", 6081, "Port 6081 (UDP) for geneve"), ("udp", 500, "Port 500 (UDP) for IKE"), ("udp", 4500, "Port 4500 (UDP) for IKE NAT"),
    ("50", -1, "ESP"), ("tcp", (6441, 6442), "Port 6441-6442 (TCP) for ovndb"),
    ("tcp", (9000, 9999), "Port 9000-9999 for node ports (TCP)"), ("udp", (9000, 9999), "Port 9000-9999 for node ports (UDP)"),
    ("tcp", (30000, 32767), "Service node ports (TCP)"), ("udp", (30000, 32767), "Service node ports (UDP)"),
)


def tags(c: Cluster, role: str, name: str = "") -> Tags:
    return ({"Name": f"{c.id}-{name}"} if name else {}) | c.owned | {f"{CAPA}/cluster/{c.id}": "owned", f"{CAPA}/role": role}


def create_network(c: Cluster, shared_subnets: bool) -> None:
    """Before v2.6 (60dea7e42), it gave even its own subnets the kubernetes.io tag `shared`."""
    c.create_vpc(tags(c, "common", "vpc"))
    gateway, tables = c.internet_gateway(tags(c, "common", "igw")), []

    def subnet(tier: str, zone: str, block: int, balancers: str, **target: str) -> str:
        tables.append(c.route_table(tags(c, "common", f"rt-{tier}-{zone}"), **target))
        return c.subnet(zone, block, tables[-1], tags(c, tier, f"subnet-{tier}-{zone}") | {
            f"kubernetes.io/role/{balancers}": "1", c.key: "shared" if shared_subnets else "owned"})

    for index, zone in enumerate(c.zones):
        c.public.append(subnet("public", zone, 8 + index, "elb", GatewayId=gateway))
        nat = c.nat_gateway(c.public[-1], tags(c, "common", "eip-common"), tags(c, "common", "nat"))
        c.private.append(subnet("private", zone, index, "internal-elb", NatGatewayId=nat))
    c.s3_endpoint(tables, tags(c, "common"))


def create_groups(c: Cluster) -> None:
    """Only `lb` keeps the kubernetes.io tag, since the cloud provider wants one such group on a machine."""
    for role in ("apiserver-lb", "lb", "controlplane", "node"):
        marks = {key: value for key, value in tags(c, role, role).items() if key != c.key or role == "lb"}
        c.groups[role] = c.group(f"{c.id}-{role}", f"Kubernetes cluster {c.id}: {role}", marks)
    api, lb, masters, nodes = (c.groups[role] for role in ("apiserver-lb", "lb", "controlplane", "node"))
    both = [masters, nodes]
    cni = [rule(protocol, ports, both, description) for protocol, ports, description in CNI_RULES]
    c.allow(api, rule("tcp", 6443, [MACHINE_NETWORK], "Kubernetes API"),
            rule("tcp", 22623, both, "Machine Config Server internal traffic from cluster"),
            rule("tcp", 6443, [ANYWHERE], "Kubernetes API Server traffic for public access"))
    c.allow(lb, rule("tcp", 6443, [MACHINE_NETWORK], "Allow NLB traffic to the control plane instances."),
            rule("tcp", 22623, [MACHINE_NETWORK], "Allow NLB traffic to the control plane instances on port 22623."))
    c.allow(masters, *cni, rule("tcp", 6443, [api, *both], "Kubernetes API"), rule("tcp", 2379, [masters], "etcd"),
            rule("tcp", 2380, [masters], "etcd peer"), rule("tcp", 22623, [api, *both], "MCS traffic from cluster network"),
            rule("tcp", 10257, both, "controller-manager"), rule("tcp", 10259, both, "kube-scheduler"))
    c.allow(nodes, *cni, rule("tcp", (30000, 32767), [MACHINE_NETWORK], "Node Port Services"), rule("tcp", 10250, both, "Kubelet API"))


def control_plane_machine(c: Cluster, name: str, subnet: str, profile: str) -> Json:
    marks = tags(c, "control-plane", name) | {"MachineName": f"openshift-cluster-api-guests/{c.id}-{name}"}
    return c.machine(subnet, [c.groups[role] for role in ("node", "lb", "controlplane")], profile,
                     dict.fromkeys(("instance", "volume", "network-interface"), marks))


def create_bootstrap(c: Cluster, profile: str) -> Json:
    c.allow(c.groups["controlplane"], rule("tcp", 22, [ANYWHERE], "Bootstrap SSH Access"))
    c.bucket(f"openshift-bootstrap-data-{c.id}", tags(c, "node"), [f"control-plane/{c.id}-bootstrap"])
    return control_plane_machine(c, "bootstrap", c.public[0], profile)


def api_balancer(c: Cluster, name: str, scheme: str, subnets: list[str], ports: list[int], machines: list[Json]) -> Json:
    """Its listeners and target groups get its tags, `Name` included."""
    marks = tags(c, "apiserver", name)
    balancer = c.balancer(f"{c.id}-{name}", "network", scheme, subnets, marks, SecurityGroups=[c.groups["apiserver-lb"]])
    for port in ports:
        prefix = "apiserver-target-" if port == 6443 else "additional-listener-"
        c.listener(balancer, port, c.target_group(prefix + suffix(), port, machines, marks), marks)
    return balancer
