"""An Ingress of kubernetes-sigs/aws-load-balancer-controller, at 225f44568 (after v3.5). Nothing has the kubernetes.io tag.

Its --cluster-name is the infraID, as openshift/aws-load-balancer-operator sets it at a7bf441d.
"""

import hashlib
import re

from account import client

from .cluster import ANYWHERE, Cluster, Tags, listed, rule, suffix

NODE_PORT = 30880


def create_ingress(c: Cluster) -> None:
    cluster = {"elbv2.k8s.aws/cluster": c.id}

    def tags(resource: str) -> Tags:
        return cluster | {"ingress.k8s.aws/stack": "shop/web", "ingress.k8s.aws/resource": resource}

    front = c.group(f"k8s-shop-web-{suffix(10)}", "[k8s] Managed SecurityGroup for LoadBalancer", tags("ManagedLBSecurityGroup"),
                    rule("tcp", 80, [ANYWHERE]))
    back = c.group(f"k8s-traffic-{re.sub('[^A-Za-z0-9]', '', c.id)}-{hashlib.sha256(c.id.encode()).hexdigest()[:10]}",
                   "[k8s] Shared Backend SecurityGroup for LoadBalancer", cluster | {"elbv2.k8s.aws/resource": "backend-sg"})
    for firewall in c.firewalls:
        c.allow(firewall, rule("tcp", NODE_PORT, [back], "elbv2.k8s.aws/targetGroupBinding=shared"))
    c.ingress = c.balancer(f"k8s-shop-web-{suffix(10)}", "application", "internet-facing", c.public, tags("LoadBalancer"), SecurityGroups=[front, back])
    forward = c.target_group(f"k8s-shop-web-{suffix(10)}", NODE_PORT, c.workers, tags("shop/web-web:80"), "HTTP")
    not_found = {"Type": "fixed-response", "FixedResponseConfig": {"ContentType": "text/plain", "StatusCode": "404"}}
    client("elbv2", c.region).create_rule(
        ListenerArn=c.listener(c.ingress, 80, not_found, tags("80"), "HTTP"), Priority=1, Actions=[forward],
        Conditions=[{"Field": "path-pattern", "PathPatternConfig": {"Values": ["/*"]}}], Tags=listed(tags("80:1")))
