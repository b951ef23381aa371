"""The bucket of openshift/cluster-image-registry-operator, at 02bb5c2cd."""

from .cluster import Cluster, Tags, suffix


def create_bucket(c: Cluster, tags: Tags) -> None:
    c.bucket(f"{c.id}-image-registry-{c.region}-{suffix(32)}"[:62].rstrip("-"), tags | {"Name": f"{c.id}-image-registry"},
             [f"docker/registry/v2/blobs/sha256/{i:02x}/{i:064x}/data" for i in range(10)])
