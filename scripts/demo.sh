#!/usr/bin/env bash
# Plans the end of one of two clusters in the AWS emulator, meets a blocker, and then destroys the cluster through an
# approved ClusterDeprovision on a real control plane.
# Everything listens on loopback and is stopped at the end. It fails unless exactly the neighbour is left.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$(test/rigs/servers.sh)

main=$PWD/dist/main.js
work=$(mktemp -d)
pids=()
stop() {
  local status=$?
  trap '' INT TERM
  if ((status == 1)); then tail -n 20 "$work"/*.log >&2 || true; fi
  for pid in ${pids[@]+"${pids[@]}"}; do kill "$pid" 2>/dev/null || true; done
  wait
  test/rigs/kube.sh down "$work/kube"
  rm -rf "$work"
}
trap stop EXIT
trap 'exit 130' INT
trap 'exit 143' TERM

step() { printf '\n== %s\n' "$*"; }
show() { echo "\$ $*" | sed "s/{.*}/'&'/"; "$@"; }
kubectl() { command kubectl --cache-dir "$work/cache" "$@"; }
emulator() { python3 -c 'import sys, urllib.request as r; r.urlopen(sys.argv[1], sys.argv[2].encode())' "$AWS_ENDPOINT_URL/_rig/config" "$1"; }
seed() { AWS_ACCESS_KEY_ID=RIGADMIN AWS_SECRET_ACCESS_KEY=dummy python3 test/rigs/aws/seed_cluster.py "$@"; }
teardown() { AWS_ACCESS_KEY_ID=AKIADEMO AWS_SECRET_ACCESS_KEY=dummy node "$main" "$@"; }
# Runs Python with `ec2`, as somebody else in the account.
colleague() {
  AWS_ACCESS_KEY_ID=RIGADMIN AWS_SECRET_ACCESS_KEY=dummy python3 -c "import boto3; ec2 = boto3.client('ec2', 'us-east-1'); $1"
}
count() { grep -c '"' "$work/$1.json"; }

# None of the user's own accounts, clusters or proxies is within reach from here on.
for name in $(compgen -e | grep -iE '^AWS_|_proxy$'); do unset "$name"; done
port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
export AWS_ENDPOINT_URL=http://127.0.0.1:$port AWS_EC2_METADATA_DISABLED=true
export AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null
export KUBECONFIG=$work/kube/kubeconfig PYTHONDONTWRITEBYTECODE=1

step "Starting the AWS emulator, etcd, kube-apiserver and kube-controller-manager"
python3 test/rigs/aws/strict_moto.py "$port" >"$work/emulator.log" 2>&1 &
pids+=($!)
test/rigs/kube.sh up "$work/kube" >/dev/null
for _ in {1..120}; do emulator '{}' 2>/dev/null && break || sleep 0.5; done

step "Creating the cluster demo-x7k2p and its neighbour demo-x7k2p2"
seed --infra-id demo-x7k2p2 --cluster-name demo2 --dir "$work/neighbour" >/dev/null
seed --inventory >"$work/neighbour.json"
seed --infra-id demo-x7k2p --dir "$work/demo" >/dev/null
seed --inventory >"$work/both.json"
echo "The account holds $(count both) things, $(count neighbour) of them not demo-x7k2p's."

step "A plan: what would go, data first, and the evidence"
(cd "$work" && show teardown destroy cluster --dir demo --dry-run)

step "A colleague starts a machine in the cluster's network, and the plan names it"
jenkins=$(colleague "
subnet = ec2.describe_subnets(Filters=[{'Name': 'tag-key', 'Values': ['kubernetes.io/cluster/demo-x7k2p']}])['Subnets'][0]
name = [{'ResourceType': 'instance', 'Tags': [{'Key': 'Name', 'Value': 'jenkins'}]}]
made = ec2.run_instances(ImageId='ami-12345678', MinCount=1, MaxCount=1, SubnetId=subnet['SubnetId'], TagSpecifications=name)
print(made['Instances'][0]['InstanceId'])")
(cd "$work" && show teardown destroy cluster --dir demo --dry-run --require-clean) || (($? == 3))
echo "The colleague ends that machine."
colleague "ec2.terminate_instances(InstanceIds=['$jenkins'])"
emulator '{"slow": 0.15}'

step "Installing the operator"
show kubectl apply -k manifests
# kubectl does not wait for a CRD that is too new to have any condition.
established() { kubectl wait --for=condition=Established crd --all >/dev/null; }
established 2>/dev/null || { sleep 2; established; }
echo "This control plane has no nodes, so the operator runs as a process, with the token of its ServiceAccount."
cp "$KUBECONFIG" "$work/operator.kubeconfig"
token=$(kubectl create token teardown -n teardown-system)
kubectl --kubeconfig "$work/operator.kubeconfig" config set-credentials rig --token "$token" >/dev/null
node dist/main.js operator --kubeconfig "$work/operator.kubeconfig" --namespace teardown-system \
  --health-address 0 --metrics-address 0 2>"$work/operator.log" &
pids+=($!)

step "Asking the operator for a plan to approve"
show kubectl create secret generic aws-creds --from-literal=aws_access_key_id=AKIADEMO --from-literal=aws_secret_access_key=dummy
show kubectl apply -f config/samples/clusterdeprovision-aws.yaml
show kubectl patch tcd/demo --type=merge -p '{"spec":{"dryRun":false,"approval":"Manual"}}'
plan= deadline=$((SECONDS + 120))
until [[ $plan ]] || ((SECONDS > deadline)); do
  sleep 1
  plan=$(kubectl get tcd/demo -o jsonpath='{.status.planID}')
done
kubectl get tcd/demo -o jsonpath='{range .status.plan[*]}{.count}{"\t"}{.kind}{"\n"}{end}'

step "Approving it, which destroys demo-x7k2p"
show kubectl patch tcd/demo --type=merge -p "{\"spec\":{\"approvedPlan\":\"$plan\"}}"
echo '$ kubectl get tcd/demo'
columns() { awk '{ printf "%-6s %-12s %-10s %-11s %-9s %-11s %s\n", $1, $2, $3, $4, $5, $6, $7 }'; }
kubectl get tcd/demo | sed -n 1p | columns
last= deadline=$((SECONDS + 300))
until [[ $last =~ Completed|Blocked ]] || ((SECONDS > deadline)); do
  row=$(kubectl get tcd/demo --no-headers | columns)
  if [[ $row != "$last" ]]; then echo "$row"; fi
  last=$row
  sleep 1
done
show kubectl wait tcd/demo --for=condition=Completed --timeout=0s

step "Comparing the account with how it was before demo-x7k2p was created"
seed --inventory >"$work/after.json"
diff "$work/neighbour.json" "$work/after.json"
echo "demo-x7k2p is gone, and its neighbour is whole: the same $(count after) things are there."
