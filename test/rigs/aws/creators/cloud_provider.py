"""The load balancers that kubernetes/cloud-provider-aws makes for Services, at 63ec440c (after v1.34)."""

from account import items

from .cluster import ANYWHERE, Cluster, Json, rule, suffix

NLB_RULE = "kubernetes.io/rule/nlb"


def balancer_name() -> str:
    """The Service's UID, shortened. It says nothing of the cluster."""
    return f"a{suffix(31)}"


def classic_service(c: Cluster, service: str) -> Json:
    name = balancer_name()
    group = c.group(f"k8s-elb-{name}", f"Security group for Kubernetes ELB {name} ({service})", c.owned,
                    rule("tcp", 80, [ANYWHERE]), rule("tcp", 443, [ANYWHERE]), rule("icmp", (3, 4), [ANYWHERE]))
    for firewall in c.firewalls:
        c.allow(firewall, rule("-1", None, [group]))
    return c.classic_balancer(name, group, c.workers, c.owned | {"kubernetes.io/service-name": service})


def nlb_service(c: Cluster) -> None:
    """One with no group of its own and a port for health checks, so that the machines' groups are opened to addresses."""
    name, tags = balancer_name(), c.owned | {"kubernetes.io/service-name": "shop/queue"}
    balancer = c.balancer(name, "network", "internet-facing", c.public, tags)
    ranges = items(c.ec2, "describe_subnets", "Subnets[].CidrBlock", SubnetIds=c.public)
    groups = items(c.ec2, "describe_security_groups", "SecurityGroups", GroupIds=c.firewalls)
    rules = [permission for group in groups for permission in group["IpPermissions"]]
    port = max(31000, *(permission.get("FromPort", 0) for permission in rules)) + 1  # a group takes no rule twice
    c.listener(balancer, 5671, c.target_group(f"k8s-shop-queue-{suffix(10)}", port, c.workers, tags), tags)
    for group in groups:
        c.allow(group["GroupId"], rule("tcp", port, [ANYWHERE], f"{NLB_RULE}/client={name}"), rule("tcp", port + 1, ranges, f"{NLB_RULE}/health={name}"))
        if not any(source.get("Description") == f"{NLB_RULE}/mtu" for p in group["IpPermissions"] for source in p["IpRanges"]):
            c.allow(group["GroupId"], rule("icmp", (3, 4), [ANYWHERE], f"{NLB_RULE}/mtu"))  # one for all load balancers
