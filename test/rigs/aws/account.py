"""Clients for the emulator. They refuse to exist unless AWS_ENDPOINT_URL names a loopback host."""

import os
from functools import cache
from typing import Any
from urllib.parse import urlparse

import boto3
from botocore.config import Config


@cache
def client(service: str, region: str, account: str | None = None) -> Any:
    endpoint = os.environ.get("AWS_ENDPOINT_URL", "")
    if urlparse(endpoint).hostname not in ("127.0.0.1", "localhost", "::1"):
        raise RuntimeError("AWS_ENDPOINT_URL must point at a mock on loopback")
    api = boto3.client(service, region_name=region, endpoint_url=endpoint, config=Config(retries={"total_max_attempts": 1}, read_timeout=300))
    if account:
        api.meta.events.register("before-sign", lambda request, **_: request.headers.add_header("x-moto-account-id", account))
    return api


def items(api: Any, operation: str, path: str, **params: Any) -> list[Any]:
    """Everything that the JMESPath `path` selects, over all pages of `operation`."""
    return [item for item in api.get_paginator(operation).paginate(**params).search(path) if item is not None]
