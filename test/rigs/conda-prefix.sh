#!/usr/bin/env bash
# conda-prefix.sh SUFFIX WHAT PACKAGE...
# Installs the packages from conda-forge beside the servers, once, and prints their folder. WHAT names them in messages.
set -euo pipefail
prefix=${TEARDOWN_SERVERS:-${XDG_CACHE_HOME:-$HOME/.cache}/teardown/servers}-$1
what=$2
shift 2

# Each folder has its own lock, so that a long installation holds up no other.
mkdir -p "$(dirname "$prefix")"
exec 9>>"$prefix.lock"
! command -v flock >/dev/null || flock 9
if [[ ! -e $prefix/complete ]]; then
  conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    { echo "$what are missing. Install micromamba, mamba or conda, and run this again." >&2; exit 1; }
  echo "Installing $what into $prefix" >&2
  "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
  touch "$prefix/complete"
fi
echo "$prefix"
