"""Cuts the XML listings of EC2, Auto Scaling, ELB and IAM into small pages, as AWS may. moto ignores most page sizes."""

import uuid
from functools import cache
from typing import Any
from xml.etree import ElementTree as Xml

from botocore.exceptions import DataNotFoundError
from botocore.session import get_session

MODELS = {"2016-11-15": "ec2", "2011-01-01": "autoscaling", "2012-06-01": "elb", "2015-12-01": "elbv2", "2010-05-08": "iam"}
# What is left of each listing, by token. A token may be sent twice.
rests: dict[str, tuple[bytes, int]] = {}


@cache
def layout(version: str, action: str) -> tuple[str, str, str] | None:
    """The request's token, and the reply's token and list, as they are spelt on the wire."""
    session = get_session()
    try:
        paginator: Any = session.get_paginator_model(MODELS[version]).get_paginator(action)
    except (KeyError, ValueError, DataNotFoundError):
        return None
    if not isinstance(paginator["result_key"], str):
        return None
    members: Any = session.get_service_model(MODELS[version]).operation_model(action).output_shape.members
    token, items = (members[name].serialization.get("name", name) for name in (paginator["output_token"], paginator["result_key"]))
    return paginator["input_token"], token, items


def page(reply: bytes, start: int, size: int, token_name: str, list_name: str) -> bytes:
    root = Xml.fromstring(reply.strip())
    for element in root.iter():
        element.tag = element.tag.split("}")[-1]
    parent = next((e for e in (root, *root) if e.find(list_name) is not None), None)
    if parent is None:
        return reply
    items: Any = parent.find(list_name)
    if len(items) > start + size:
        token = uuid.uuid4().hex
        rests[token] = (reply, start + size)
        parent[:] = [e for e in parent if e.tag not in (token_name, "IsTruncated")]
        Xml.SubElement(parent, token_name).text = token
        Xml.SubElement(parent, "IsTruncated").text = "true"
    items[:] = items[start:start + size]
    return bytes(Xml.tostring(root))
