"""Prints all that is alive in the OpenStack rig at DIR, one JSON line a row, from the services' own databases."""
import glob
import json
import sqlite3
import sys

QUERIES = {
    "neutron/db.sqlite": {
        "network": "select id, name from networks",
        "subnet": "select id, name from subnets",
        "port": "select id, name, device_id from ports",
        "membership": "select port_id, security_group_id from securitygroupportbindings",
        "group": "select id, name from securitygroups",
        "rule": "select id, security_group_id from securitygrouprules",
        "router": "select id, name from routers",
        "route": "select router_id, destination, nexthop from routerroutes",
        "address": "select id, fixed_port_id from floatingips",
        "trunk": "select id, name from trunks",
        "tag": "select standard_attr_id, tag from tags",
    },
    "nova/db.sqlite": {"server": "select uuid, display_name, vm_state, task_state, locked from instances where deleted = 0"},
    "nova/api.sqlite": {"server-group": "select uuid, name from instance_groups"},
    "cinder/db.sqlite": {
        "volume": "select id, display_name, status from volumes where not deleted",
        "snapshot": "select id, display_name from snapshots where not deleted",
    },
    "glance/db.sqlite": {"image": "select id, name, protected from images where not deleted"},
    "swift/d1/containers/*/*/*/*.db": {
        "container": "select account, container from container_stat where put_timestamp > delete_timestamp",
    },
    "swift/d1/objects/*/*/*/*.data": {},
}

for pattern, queries in QUERIES.items():
    for path in glob.glob(f"{sys.argv[1]}/data/{pattern}"):
        if not queries:
            print(json.dumps(["object", path.split("/")[-2]]))
        for kind, query in queries.items():
            for row in sqlite3.connect(f"file:{path}?mode=ro", uri=True, timeout=60).execute(query):
                print(json.dumps([kind, *row]))
