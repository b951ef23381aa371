#!/usr/bin/env bash
# Prints a PATH on which the control plane and a python3 with the AWS emulator are found.
# What the present PATH lacks is installed from conda-forge, once, into TEARDOWN_SERVERS.
set -euo pipefail
prefix=${TEARDOWN_SERVERS:-${XDG_CACHE_HOME:-$HOME/.cache}/teardown/servers}
packages=(moto=5.1.22 flask flask-cors kubernetes-server=1.34 kubernetes-client=1.34 etcd)

# The emulator's corrections patch one exact version of moto.
complete() {
  for program in etcd kube-apiserver kube-controller-manager kubectl openssl python3; do
    command -v "$program" >/dev/null || return 1
  done
  python3 -c 'import flask_cors, importlib.metadata as m; assert m.version("moto") == "5.1.22"' 2>/dev/null
}

if ! complete; then
  PATH=$prefix/bin:$PATH
  if ! complete; then
    if ! conda=$(command -v micromamba || command -v mamba || command -v conda); then
      echo "The test servers are missing. Install micromamba, mamba or conda and run this again," \
        "or put these on PATH: etcd, kube-apiserver, kube-controller-manager, kubectl, openssl," \
        "and a python3 with moto 5.1.22, flask and flask-cors." >&2
      exit 1
    fi
    echo "Installing the test servers into $prefix" >&2
    "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${packages[@]}" >&2
  fi
fi
echo "$PATH"
