"""Corrections for the rules of security groups. They follow AWS's API reference."""

from typing import Any

from aws_rules import Rule, corrects
from moto.ec2.models.security_groups import SecurityGroupRule

WITH_PORTS = ("tcp", "udp", "icmp", "icmpv6", "6", "17", "1", "58")


@corrects(SecurityGroupRule, "__init__")
def rule_without_ports(stock: Rule, rule: Any, ec2: Any, protocol: Any, group_id: str, low: Any, high: Any, *args: Any, **kwargs: Any) -> None:
    """A protocol such as ESP has no ports, whatever was asked."""
    if protocol is None or str(protocol).lower() in WITH_PORTS:
        return stock(rule, ec2, protocol, group_id, low, high, *args, **kwargs)
    stock(rule, ec2, protocol, group_id, -1, -1, *args, **kwargs)
    rule.from_port = rule.to_port = None


def identity(rule: Any) -> tuple[Any, ...]:
    return (rule.ip_protocol, rule.from_port, rule.to_port, rule.cidr_ipv4, rule.cidr_ipv6, rule.prefix_list_id,
            rule.source_group.get("GroupId") or rule.source_group.get("GroupName"))


# A description is no part of it, so a rule can be revoked without one.
SecurityGroupRule.__eq__ = lambda rule, other: identity(rule) == identity(other)
