#!/bin/sh
# Sets how an installed operator treats Hive's requests, and changes nothing else in its Deployment.
# Further arguments go to kubectl, such as --context or --namespace.
set -eu

case ${1-} in
  off) flag= ;;
  dry-run) flag=',"--hive-dry-run"' ;;
  serve) flag=',"--watch-hive"' ;;
  *) echo "usage: hive-mode.sh off|dry-run|serve [kubectl flags]" >&2; exit 2 ;;
esac
shift

set -- deployment teardown --namespace teardown-system "$@"
old=$(kubectl get "$@" -o 'jsonpath={.spec.template.spec.containers[?(@.name=="operator")].args}')
[ -n "$old" ] || { echo "hive-mode.sh: the Deployment has no container named operator with arguments" >&2; exit 1; }
new=$(printf '%s\n' "$old" | sed -E -e 's/^\[/[,/; s/,"--(watch-hive|hive-dry-run)"//g' -e "s/]\$/$flag]/" -e 's/^\[,/[/')
kubectl patch "$@" -p '{"spec":{"template":{"spec":{"containers":[{"name":"operator","args":'"$new"'}]}}}}'
