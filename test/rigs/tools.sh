#!/usr/bin/env bash
# The programs that judge the chart and the shell completion. There is no server to start.
# Prints the folder that has helm and zsh. They are installed from conda-forge, once.
set -euo pipefail
prefix=$("$(dirname "$0")/conda-prefix.sh" tools "helm and zsh" kubernetes-helm=4.2 zsh=5.9)
echo "$prefix/bin"
