"""The records of kubernetes-sigs/external-dns, at 2bf1bf8af (after v0.22), with the cluster's name as --txt-owner-id."""

from .cluster import Cluster, alias


def publish(c: Cluster, zone: str, host: str) -> None:
    """A load balancer gets an alias of each type, and each alias a TXT record that says who keeps it."""
    registry = f'"heritage=external-dns,external-dns/owner={c.name},external-dns/resource=ingress/shop/web"'
    for kind in ("A", "AAAA"):
        c.records(zone, alias(host, c.ingress or c.router, kind, check_health=True),
                  {"Name": f"{kind.lower()}-{host}.", "Type": "TXT", "TTL": 300, "ResourceRecords": [{"Value": registry}]})


def publish_hosts(c: Cluster) -> None:
    """One host in the cluster's domain and one beside it, in every private zone that fits and in the nearest public one."""
    for zone in (c.public_zone(), c.private_zone):
        apex = c.route53.get_hosted_zone(Id=zone)["HostedZone"]["Name"]
        for host in (f"shop.{c.domain}", f"shop-{c.domain}"):
            if f"{host}.".endswith(f".{apex}"):
                publish(c, zone, host)
