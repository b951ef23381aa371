#!/usr/bin/env bash
# The programs that judge the chart and the shell completion. There is no server to start.
# Prints the folder that has helm and zsh. They are installed from conda-forge, once.
set -euo pipefail
prefix=${TEARDOWN_SERVERS:-${XDG_CACHE_HOME:-$HOME/.cache}/teardown/servers}-tools

exec 9<"${BASH_SOURCE[0]}"
! command -v flock >/dev/null || flock 9
if [[ ! -e $prefix/complete ]]; then
  conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    { echo "helm and zsh are missing. Install micromamba, mamba or conda, and run this again." >&2; exit 1; }
  echo "Installing helm and zsh into $prefix" >&2
  "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge kubernetes-helm=4.2 zsh=5.9 >&2
  touch "$prefix/complete"
fi
echo "$prefix/bin"
