#!/usr/bin/env bash
# Debian's prometheus and promtool. The package is only unpacked, since installing it would start a system service.
#   prometheus.sh install    unpack it into the cache (needs root, for apt's lists)
#   prometheus.sh root       print the folder that holds its usr/, or fail if it is not there
set -euo pipefail
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/teardown/prometheus

install() {
  rm -rf "$CACHE"; mkdir -p "$CACHE"; cd "$CACHE"
  fetch() { apt-get -qq -o APT::Sandbox::User=root download prometheus; }
  fetch 2>/dev/null || { apt-get update -qq; fetch; }
  dpkg-deb -x prometheus_*.deb .
  rm prometheus_*.deb
  touch "$CACHE/done"
}

case "${1:-}:$#" in
  install:1) install ;;
  root:1) [[ -e $CACHE/done ]] && echo "$CACHE" ;;
  *) echo "usage: prometheus.sh install | root" >&2; exit 2 ;;
esac
