"""The IAM users that openshift/cloud-credential-operator mints in a running cluster, at b187feee6."""

from .cluster import POLICY, Cluster, Tags, listed, suffix

REQUESTS = ("aws-ebs-csi-driver-operator", "cloud-credential-operator-iam-ro", "openshift-cloud-network-config-controller-aws",
            "openshift-image-registry", "openshift-ingress", "openshift-machine-api-aws")


def mint_users(c: Cluster, tags: Tags) -> None:
    for request in REQUESTS:
        name = f"{c.id[:20]}-{request[:37]}-{suffix()}"
        c.iam.create_user(UserName=name, Tags=listed(tags))
        c.iam.put_user_policy(UserName=name, PolicyName=f"{name}-policy", PolicyDocument=POLICY)
        c.iam.create_access_key(UserName=name)
