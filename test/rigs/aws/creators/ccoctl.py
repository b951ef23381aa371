"""`ccoctl aws create-all --name CLUSTER_NAME` of openshift/cloud-credential-operator, at b187feee6.

It runs before the installer has chosen an infraID, so nothing of it has the cluster's tag.
"""

from .cluster import Cluster, listed, policy, suffix

# The namespace and Secret of each CredentialsRequest, and a service account that it names.
REQUESTS = (
    ("openshift-cloud-credential-operator", "cloud-credential-operator-iam-ro-creds", "cloud-credential-operator"),
    ("openshift-cloud-network-config-controller", "cloud-credentials", "cloud-network-config-controller"),
    ("openshift-cluster-csi-drivers", "ebs-cloud-credentials", "aws-ebs-csi-driver-controller-sa"),
    ("openshift-image-registry", "installer-cloud-credentials", "registry"),
    ("openshift-ingress-operator", "cloud-credentials", "ingress-operator"),
    ("openshift-machine-api", "aws-cloud-credentials", "machine-api-controllers"),
)


def create_all(c: Cluster) -> None:
    tags = {f"openshift.io/cloud-credential-operator/{c.name}": "owned", "Name": c.name}
    c.bucket(f"{c.name}-oidc", tags, [".well-known/openid-configuration", "keys.json"])
    issuer = f"{c.name}-oidc.s3.{c.region}.amazonaws.com"
    provider = c.iam.create_open_id_connect_provider(Url=f"https://{issuer}", ClientIDList=["openshift", "sts.amazonaws.com"],
                                                     ThumbprintList=[suffix(20) * 2])["OpenIDConnectProviderArn"]
    c.iam.tag_open_id_connect_provider(OpenIDConnectProviderArn=provider, Tags=listed(tags))
    for namespace, secret, account in REQUESTS:
        name = f"{c.name}-{namespace}-{secret}"[:64]
        trust = policy(Principal={"Federated": provider}, Action="sts:AssumeRoleWithWebIdentity",
                       Condition={"StringEquals": {f"{issuer}:sub": [f"system:serviceaccount:{namespace}:{account}"]}})
        c.role(name, name, tags, trust, Description=f"OpenShift role for {namespace}/{secret}")
