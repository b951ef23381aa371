#!/usr/bin/env bash
# VMware's vCenter simulator (vcsim) on loopback: SOAP /sdk, tags /rest, policies /pbm, volumes /vsanHealth.
#   vsphere.sh install    install the packages (needs root) and compile the server
#   vsphere.sh up DIR     start a vCenter with datacenters DC0 and DC1 and no VMs; prints its URL
#   vsphere.sh down DIR   stop it; the inventory lives in memory and is lost
# `up` writes DIR/url, user, password and ca.pem. Datastore files lie under DIR/datastores.
# Rigs run side by side.
# Debian 12 ships the simulator as a library (govmomi 0.24) with no vcsim or govc command, hence vsphere/main.go.
# It allows much that a real vCenter refuses: test/support/vsphere/front.ts adds those refusals.
set -euo pipefail

die() { echo "vsphere.sh: $*" >&2; exit 1; }
SOURCE=$(realpath "$(dirname "$0")/vsphere/main.go")
SERVER=${XDG_CACHE_HOME:-$HOME/.cache}/teardown/vcsim-$(sha256sum <"$SOURCE" | cut -c1-12)

install_packages() {
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install -y --no-install-recommends --no-upgrade \
    golang-go golang-github-vmware-govmomi-dev openssl
}

compile() {
  [[ -x $SERVER ]] && return
  [[ -x /usr/bin/go && -d /usr/share/gocode/src/github.com/vmware/govmomi ]] || die "run 'vsphere.sh install' first"
  mkdir -p "${SERVER%/*}"
  env -u GOROOT GO111MODULE=off GOPATH=/usr/share/gocode GOFLAGS= CGO_ENABLED=0 \
    /usr/bin/go build -o "$SERVER.$$" "$SOURCE"
  mv "$SERVER.$$" "$SERVER"
}

# True only while the recorded pid is a process whose command line names DIR.
alive() { [[ -s $DIR/pid ]] && grep -qszxF "$DIR/" "/proc/$(<"$DIR/pid")/cmdline"; }

up() {
  [[ -e $DIR/.vsphere-rig || -z $(ls -A "$DIR") ]] || die "$DIR is not empty"
  down
  compile
  cd "$DIR"
  umask 077
  touch .vsphere-rig
  rm -rf datastores && mkdir datastores
  echo administrator@vsphere.local >user
  echo "p<&:$(openssl rand -hex 8)" >password # needs escaping in XML and in a URL, as real ones do
  local new=(openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 30 -config /dev/null)
  "${new[@]}" -subj "/CN=vsphere-rig-$$" -keyout ca.key -out ca.pem \
    -addext basicConstraints=critical,CA:TRUE -addext keyUsage=critical,keyCertSign 2>vcsim.log
  "${new[@]}" -subj /CN=localhost -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key \
    -addext subjectAltName=IP:127.0.0.1,DNS:localhost -addext authorityKeyIdentifier=keyid 2>>vcsim.log

  trap down EXIT # a failed start leaves nothing running
  TMPDIR=$DIR/datastores setsid "$SERVER" "$DIR/" </dev/null >>vcsim.log 2>&1 &
  echo $! >pid
  local deadline=$((SECONDS + 60))
  until [[ -s url ]]; do
    sleep 0.1
    kill -0 $! 2>/dev/null && ((SECONDS < deadline)) && continue
    tail -n 15 vcsim.log >&2
    die "vcsim did not start"
  done
  trap - EXIT
  cat url
}

down() {
  [[ -e $DIR/.vsphere-rig ]] || return 0
  if alive; then kill -KILL "$(<"$DIR/pid")"; fi # the state is disposable
  while alive; do sleep 0.05; done
  rm -f "$DIR/url" "$DIR/pid"
}

case "${1:-}:$#" in
  install:1) install_packages; compile ;;
  up:2) mkdir -p "$2"; DIR=$(realpath "$2"); up ;;
  down:2) DIR=$(realpath -m "$2"); down ;;
  *) die "usage: vsphere.sh install | up DIR | down DIR" ;;
esac
