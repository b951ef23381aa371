"""The workers of openshift/machine-api-provider-aws, at 10718580c. Their interfaces get no tags."""

from .cluster import Cluster, suffix


def create_worker(c: Cluster, pool: str, index: int, groups: list[str]) -> None:
    index %= len(c.zones)
    tags = c.owned | {"Name": f"{c.id}-{pool}-{c.zones[index]}-{suffix()}"}
    c.workers.append(c.machine(c.private[index], groups, c.worker_profile, {"instance": tags, "volume": tags}))


def create_workers(c: Cluster, count: int) -> None:
    """In a user's network, one more MachineSet has only the user's group. Controllers open a machine's only group, tagged or not."""
    for index in range(count):
        create_worker(c, "worker", index, [c.groups["node"], c.groups["lb"]])
    c.firewalls.append(c.groups["lb"])
    if "user" in c.groups:
        create_worker(c, "infra", 0, [c.groups["user"]])
        c.firewalls.append(c.groups["user"])
