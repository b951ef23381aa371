"""Holds requests and bodies against Microsoft's SDK, which is generated from the API's specification.

It reads {"calls": [[method, path, version]], "bodies": [resource]} on stdin, and prints a line for each fault.
"""
import functools
import importlib
import json
import pathlib
import re
import sys

import azure.mgmt.dns

ROOT = pathlib.Path(azure.mgmt.dns.__file__).parent.parent
PACKAGES = ["compute", "network", "dns", "storage", "msi", "authorization", "resource/resources", "resource/locks", "resource/subscriptions"]
UNVERSIONED = {"network": "2022-07-01", "privatedns": "2020-06-01"}
# Each type's package and model.
MODELS = {
    "compute.v2022_08_01": "VirtualMachine:virtualMachines AvailabilitySet:availabilitySets Image:Compute/images VirtualMachineExtension:extensions",
    "compute.v2022_07_02": "Disk:disks Snapshot:snapshots",
    "compute.v2022_03_03": "Gallery:galleries GalleryImage:galleries/images GalleryImageVersion:versions",
    "network.v2022_07_01": "VirtualNetwork:virtualNetworks NetworkInterface:networkInterfaces PublicIPAddress:publicIPAddresses"
    " LoadBalancer:loadBalancers NetworkSecurityGroup:networkSecurityGroups RouteTable:routeTables NatGateway:natGateways"
    " PrivateEndpoint:privateEndpoints",
    "privatedns": "PrivateZone:privateDnsZones VirtualNetworkLink:virtualNetworkLinks RecordSet:privateDnsZones/A",
    "dns.v2018_05_01": "Zone:dnszones RecordSet:A RecordSet:CNAME",
    "storage.v2022_09_01": "StorageAccount:storageAccounts BlobContainer:containers",
    "msi.v2018_11_30": "Identity:userAssignedIdentities",
    "authorization.v2022_04_01": "RoleAssignment:roleAssignments",
    "resource.locks.v2016_09_01": "ManagementLockObject:locks",
    "resource.resources.v2021_04_01": "ResourceGroup:resourceGroups",
}


@functools.cache
def routes(version):
    folders = [ROOT / package / f"v{version.replace('-', '_')}" for package in PACKAGES]
    folders += [ROOT / package for package, newest in UNVERSIONED.items() if version == newest]
    text = "\n".join(file.read_text() for folder in folders for file in folder.glob("operations/*.py"))
    # The SDK's generators have had two styles.
    built = re.findall(r'"template_url",\s*["\']([^"\']+).*?method="(\w+)"', text, re.S)
    older = re.findall(r"self\._client\.(get|put|patch|post|delete)\(url.*?\.metadata = \{'url': '([^']+)", text, re.S)
    return [
        (method.upper(), re.sub(r"\{\w+\}", "[^/]+", template.replace("/{scope}", "/.+")).rstrip("/"))
        for template, method in built + [pair[::-1] for pair in older]
        # The generic routes would fit any path.
        if not re.search(r"^/\{resourceId\}$|\{parentResourcePath\}/\{resourceType\}/\{resourceName\}$", template)
    ]


def unknown_fields(value, name, models, where):
    """The fields that the model lacks. Its map has keys such as properties.subnets."""
    if name.startswith("["):
        return [fault for item in value for fault in unknown_fields(item, name[1:-1], models, where)]
    fields = {one["key"]: one["type"] for one in getattr(getattr(models, name, None), "_attribute_map", {}).values()}

    def walk(body, prefix):
        for key, inner in body.items():
            if prefix + key in fields:
                yield from unknown_fields(inner, fields[prefix + key], models, f"{where}.{prefix}{key}")
            elif any(field.startswith(f"{prefix}{key}.") for field in fields):
                yield from walk(inner, f"{prefix}{key}.")
            else:
                yield f"{where}.{prefix}{key} is not a field"

    return list(walk(value, "")) if fields else []


given = json.load(sys.stdin)
faults = [
    f"{method} {path} is not a route of {version}"
    for method, path, version in given["calls"]
    if not any(method == known and re.fullmatch(pattern, path, re.I) for known, pattern in routes(version))
]
for body in given["bodies"]:
    pairs = [(package, *pair.split(":")) for package, line in MODELS.items() for pair in line.split()]
    package, model, _ = next(one for one in pairs if re.search(rf"[./]{one[2]}$", body["type"]))
    faults += unknown_fields(body, model, importlib.import_module(f"azure.mgmt.{package}.models"), model)
print("\n".join(sorted(set(faults))))
