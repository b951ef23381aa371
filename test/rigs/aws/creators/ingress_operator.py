"""The default router of openshift/cluster-ingress-operator, at acca9642a."""

from . import cloud_provider
from .cluster import Cluster, alias


def publish_router(c: Cluster) -> None:
    c.router = cloud_provider.classic_service(c, "openshift-ingress/router-default")
    for zone in (c.private_zone, c.public_zone()):
        c.records(zone, alias(c.apps, c.router))
