#!/usr/bin/env bash
# The system packages behind the OpenStack, libvirt, vSphere, Azure, Pod and monitoring suites.
#   packages.sh install    install what is missing, where that is possible (root on Debian 12)
#   packages.sh check RIG  succeed if RIG can run here; otherwise print why not
set -euo pipefail
cd "$(dirname "$0")"
PATH=$PATH:/usr/sbin:/sbin

present() {
  case $1 in
    openstack)
      command -v curl >/dev/null && /usr/bin/python3 -c '
import importlib.util, sys
sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))' \
        keystone keystonemiddleware neutron swift nova placement glance cinder 2>/dev/null
      ;;
    libvirt)
      for program in libvirtd virsh qemu-system-x86_64 qemu-img dnsmasq iptables ssh-keygen; do
        command -v "$program" >/dev/null || return 1
      done
      [[ -d /usr/share/OVMF ]] && getent passwd libvirt-qemu >/dev/null && /usr/bin/python3 -c 'import paramiko' 2>/dev/null
      ;;
    vsphere) [[ -x /usr/bin/go && -d /usr/share/gocode/src/github.com/vmware/govmomi ]] && command -v openssl >/dev/null ;;
    azure) [[ -x /usr/bin/az ]] ;;
    node) ./node.sh check >/dev/null ;;
    prometheus) ./prometheus.sh root >/dev/null ;;
    *) echo "packages.sh: unknown rig $1" >&2; exit 2 ;;
  esac
}

on_debian_12() { grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; }

check() {
  present "$1" && return
  if [[ $1 == node ]]; then
    ./node.sh check
  elif on_debian_12; then
    echo "its packages are missing; as root, \`test/rigs/$1.sh install\` adds them"
  else
    echo "it needs packages of Debian 12, which this system is not"
  fi
  return 1
}

# An install may run beside the tests: a check waits for it.
exec 9<"${BASH_SOURCE[0]##*/}"
! command -v flock >/dev/null || flock 9

case "${1:-}:$#" in
  install:1)
    for rig in openstack libvirt vsphere node azure prometheus; do
      if ! present $rig && on_debian_12 && ((EUID == 0)); then
        echo "Installing the packages of $rig"
        ./$rig.sh install >/dev/null 9<&- || echo "packages.sh: the packages of $rig could not be installed" >&2
      fi
    done
    ;;
  check:2) check "$2" ;;
  *) echo "usage: packages.sh install | check openstack|libvirt|vsphere|azure|node|prometheus" >&2; exit 2 ;;
esac
