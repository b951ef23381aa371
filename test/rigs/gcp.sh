#!/usr/bin/env bash
# Google's own command and discovery documents, which judge the stand-in in test/support/gcp. There is no server to start.
# Prints the folder that has bin/gcloud and the documents. They are installed from conda-forge, once.
set -euo pipefail
prefix=${TEARDOWN_SERVERS:-${XDG_CACHE_HOME:-$HOME/.cache}/teardown/servers}-gcp

exec 9<"${BASH_SOURCE[0]}"
! command -v flock >/dev/null || flock 9
if [[ ! -e $prefix/complete ]]; then
  conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    { echo "gcloud and Google's discovery documents are missing. Install micromamba, mamba or conda, and run this again." >&2; exit 1; }
  echo "Installing gcloud and Google's discovery documents into $prefix" >&2
  "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    python=3.12 google-cloud-sdk google-api-python-client=2.193 >&2
  touch "$prefix/complete"
fi
echo "$prefix"
