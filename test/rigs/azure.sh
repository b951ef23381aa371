#!/usr/bin/env bash
# Microsoft's own client and SDK, which judge the stand-in in test/support/azure. There is no server to start.
#   azure.sh install    install the packages (needs root)
set -euo pipefail

[[ ${1:-}:$# == install:1 ]] || { echo "usage: azure.sh install" >&2; exit 2; }
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install -y --no-install-recommends --no-upgrade azure-cli
