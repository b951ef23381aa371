"""Sets up and inspects the emulator for test/support/aws.ts: one JSON request a line in, one reply a line out."""

import json
import sys
from typing import Any

from account import client
from inventory import inventory
from seed_cluster import main


def call(service: str, operation: str, params: dict[str, Any], region: str, account: str | None) -> Any:
    return getattr(client(service, region, account), operation)(**params)


for line in sys.stdin:
    name, *args = json.loads(line)
    try:
        reply = {"value": {"seed": main, "inventory": inventory, "call": call}[name](*args)}  # type: ignore[operator]
    except (Exception, SystemExit) as problem:
        reply = {"error": f"{name} {args[:2]}: {problem!r}"}
    print(json.dumps(reply, default=str), flush=True)
