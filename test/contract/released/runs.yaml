# The exit code and `factsOf` the JSON of df49914, run as runs.ts does. `always` is what all had in common, and
# `library` the events that consumer/listen.js heard. A run with no `exit` has no cloud, and shows only its target.
always:
  report: ["message:string", "planned:array", "deleted:array", "kept:array", "remaining:array", "unchecked:array",
    "warnings:array"]
  scan: [message:string, clusters:array, unchecked:array, warnings:array]
runs:
  a plan, from the file that scan wrote, in the default directory:
    args: destroy cluster --dry-run
    cwd: aws
    exit: 0
    facts: [outcome=Planned, target.platform=aws, target.infraID=demo-x7k2p, target.region=us-east-1,
      target.account=123456789012, "planned[ec2:instance].kind:string", "planned[ec2:instance].id:string",
      "planned[ec2:instance].name:string", "planned[ec2:instance].evidence:string",
      "planned[ec2:network-interface].kind:string", "planned[ec2:network-interface].id:string",
      "planned[ec2:network-interface].name:string", "planned[ec2:network-interface].evidence:string",
      "planned[ec2:route-table].kind:string", "planned[ec2:route-table].id:string",
      "planned[ec2:route-table].evidence:string", "planned[ec2:security-group].kind:string",
      "planned[ec2:security-group].id:string", "planned[ec2:security-group].name:string",
      "planned[ec2:security-group].evidence:string", "planned[ec2:subnet].kind:string",
      "planned[ec2:subnet].id:string", "planned[ec2:subnet].evidence:string", "planned[ec2:volume].kind:string",
      "planned[ec2:volume].id:string", "planned[ec2:volume].evidence:string", "planned[ec2:vpc].kind:string",
      "planned[ec2:vpc].id:string", "planned[ec2:vpc].name:string", "planned[ec2:vpc].evidence:string"]
  each use of a list flag counts:
    args: destroy cluster --metadata aws/metadata.json --dry-run --keep ec2:instance --keep ec2:subnet --skip-kind s3:bucket --skip-kind iam:user --owner-tag kubernetes.io/cluster/stuck-x7k2p=owned --owner-tag kubernetes.io/cluster/spare-x7k2p=owned
    exit: 0
    facts: [outcome=Planned, target.platform=aws, target.infraID=demo-x7k2p, target.region=us-east-1,
      target.account=123456789012, "planned[ec2:internet-gateway].kind:string",
      "planned[ec2:internet-gateway].id:string", "planned[ec2:internet-gateway].name:string",
      "planned[ec2:internet-gateway].evidence:string", "planned[ec2:route-table].kind:string",
      "planned[ec2:route-table].id:string", "planned[ec2:route-table].evidence:string",
      "planned[ec2:security-group].kind:string", "planned[ec2:security-group].id:string",
      "planned[ec2:security-group].name:string", "planned[ec2:security-group].evidence:string",
      "planned[ec2:vpc].kind:string", "planned[ec2:vpc].id:string", "planned[ec2:vpc].name:string",
      "planned[ec2:vpc].evidence:string", "kept[ec2:instance].kind:string", "kept[ec2:instance].id:string",
      "kept[ec2:instance].name:string", "kept[ec2:instance].evidence:string", "kept[ec2:instance].reason:string",
      "kept[ec2:network-interface].kind:string", "kept[ec2:network-interface].id:string",
      "kept[ec2:network-interface].name:string", "kept[ec2:network-interface].evidence:string",
      "kept[ec2:network-interface].reason:string", "kept[ec2:route-table].kind:string",
      "kept[ec2:route-table].id:string", "kept[ec2:route-table].evidence:string",
      "kept[ec2:route-table].reason:string", "kept[ec2:security-group].kind:string",
      "kept[ec2:security-group].id:string", "kept[ec2:security-group].name:string",
      "kept[ec2:security-group].evidence:string", "kept[ec2:security-group].reason:string",
      "kept[ec2:subnet].kind:string", "kept[ec2:subnet].id:string", "kept[ec2:subnet].evidence:string",
      "kept[ec2:subnet].reason:string", "kept[ec2:volume].kind:string", "kept[ec2:volume].id:string",
      "kept[ec2:volume].evidence:string", "kept[ec2:volume].reason:string", "kept[ec2:vpc].kind:string",
      "kept[ec2:vpc].id:string", "kept[ec2:vpc].name:string", "kept[ec2:vpc].evidence:string",
      "kept[ec2:vpc].reason:string", "unchecked[s3:bucket].kind:string", "unchecked[s3:bucket].reason:string",
      "unchecked[iam:user].kind:string", "unchecked[iam:user].reason:string"]
  a cluster is deleted:
    args: destroy cluster --platform aws --region us-east-1 --infra-id gone-x7k2p --cluster-name gone --base-domain example.com --expect-account 123456789012 --yes
    exit: 0
    facts: [outcome=Completed, target.platform=aws, target.infraID=gone-x7k2p, target.clusterName=gone,
      target.region=us-east-1, target.account=123456789012, "planned[ec2:route-table].kind:string",
      "planned[ec2:route-table].id:string", "planned[ec2:route-table].evidence:string",
      "planned[ec2:security-group].kind:string", "planned[ec2:security-group].id:string",
      "planned[ec2:security-group].name:string", "planned[ec2:security-group].evidence:string",
      "planned[ec2:vpc].kind:string", "planned[ec2:vpc].id:string", "planned[ec2:vpc].name:string",
      "planned[ec2:vpc].evidence:string", "deleted[ec2:vpc].kind:string", "deleted[ec2:vpc].id:string",
      "deleted[ec2:vpc].name:string", "deleted[ec2:vpc].evidence:string", "deleted[ec2:route-table].kind:string",
      "deleted[ec2:route-table].id:string", "deleted[ec2:route-table].evidence:string",
      "deleted[ec2:security-group].kind:string", "deleted[ec2:security-group].id:string",
      "deleted[ec2:security-group].name:string", "deleted[ec2:security-group].evidence:string"]
  nothing is found:
    args: destroy cluster --platform aws --region us-east-1 --infra-id none-x7k2p --dry-run
    exit: 0
    facts: [outcome=NothingFound, target.platform=aws, target.infraID=none-x7k2p, target.region=us-east-1,
      target.account=123456789012, "warnings[]:string"]
  a stranger blocks it:
    args: destroy cluster --platform aws --region us-east-1 --infra-id held-x7k2p --yes
    exit: 3
    facts: [outcome=Incomplete, target.platform=aws, target.infraID=held-x7k2p, target.region=us-east-1,
      target.account=123456789012, "remaining[ec2:route-table].kind:string", "remaining[ec2:route-table].id:string",
      "remaining[ec2:route-table].evidence:string", "remaining[ec2:route-table].reason:string",
      "remaining[ec2:route-table].blockedBy:array", "remaining[ec2:route-table].blockedBy[ec2:instance].kind:string",
      "remaining[ec2:route-table].blockedBy[ec2:instance].id:string",
      "remaining[ec2:route-table].blockedBy[ec2:instance].evidence:string",
      "remaining[ec2:security-group].kind:string", "remaining[ec2:security-group].id:string",
      "remaining[ec2:security-group].name:string", "remaining[ec2:security-group].evidence:string",
      "remaining[ec2:security-group].reason:string", "remaining[ec2:security-group].blockedBy:array",
      "remaining[ec2:security-group].blockedBy[ec2:instance].kind:string",
      "remaining[ec2:security-group].blockedBy[ec2:instance].id:string",
      "remaining[ec2:security-group].blockedBy[ec2:instance].evidence:string", "remaining[ec2:subnet].kind:string",
      "remaining[ec2:subnet].id:string", "remaining[ec2:subnet].evidence:string",
      "remaining[ec2:subnet].reason:string", "remaining[ec2:subnet].blockedBy:array",
      "remaining[ec2:subnet].blockedBy[ec2:instance].kind:string",
      "remaining[ec2:subnet].blockedBy[ec2:instance].id:string",
      "remaining[ec2:subnet].blockedBy[ec2:instance].evidence:string", "remaining[ec2:vpc].kind:string",
      "remaining[ec2:vpc].id:string", "remaining[ec2:vpc].name:string", "remaining[ec2:vpc].evidence:string",
      "remaining[ec2:vpc].reason:string", "remaining[ec2:vpc].blockedBy:array",
      "remaining[ec2:vpc].blockedBy[ec2:instance].kind:string",
      "remaining[ec2:vpc].blockedBy[ec2:instance].id:string",
      "remaining[ec2:vpc].blockedBy[ec2:instance].evidence:string"]
  an unknown flag: {args: destroy cluster --no-such-flag, exit: 2, facts: [outcome=InvalidInput]}
  destroy takes no region from the environment:
    args: destroy cluster --platform aws --infra-id demo-x7k2p --dry-run
    env: {AWS_REGION: us-east-1}
    exit: 2
    facts: [outcome=InvalidInput]
  a wrong key:
    args: destroy cluster --platform aws --region us-east-1 --infra-id demo-x7k2p --dry-run
    env: {AWS_ACCESS_KEY_ID: AKIAINVALID}
    exit: 4
    facts: [outcome=AuthenticationFailed, target.platform=aws, target.infraID=demo-x7k2p, target.region=us-east-1]
  another account:
    args: destroy cluster --platform aws --region us-east-1 --infra-id demo-x7k2p --dry-run --expect-account 222222222222
    exit: 5
    facts: [outcome=Refused, target.platform=aws, target.infraID=demo-x7k2p, target.region=us-east-1,
      target.account=123456789012]
  no --yes and no terminal:
    args: destroy cluster --platform aws --region us-east-1 --infra-id demo-x7k2p
    exit: 5
    facts: [outcome=Refused]
  Hive's command, in its default region:
    args: aws-tag-deprovision kubernetes.io/cluster/spare-x7k2p=owned openshiftClusterID=c0ffee --cluster-domain spare.example.com --creds-dir . --loglevel warning --dry-run
    exit: 0
    facts: [outcome=Planned, target.platform=aws, target.infraID=spare-x7k2p, target.clusterID=c0ffee,
      target.region=us-east-1, target.account=123456789012, "planned[ec2:route-table].kind:string",
      "planned[ec2:route-table].id:string", "planned[ec2:route-table].evidence:string",
      "planned[ec2:security-group].kind:string", "planned[ec2:security-group].id:string",
      "planned[ec2:security-group].name:string", "planned[ec2:security-group].evidence:string",
      "planned[ec2:vpc].kind:string", "planned[ec2:vpc].id:string", "planned[ec2:vpc].name:string",
      "planned[ec2:vpc].evidence:string"]
  destroy bootstrap, in the default directory:
    args: destroy bootstrap --force --dry-run
    cwd: aws
    exit: 0
    facts: [outcome=NothingFound, target.platform=aws, target.infraID=demo-x7k2p, target.region=us-east-1,
      target.account=123456789012]
  delete cluster takes a name:
    args: delete cluster prod -n fleet --kubeconfig absent --dry-run
    exit: 2
    facts: [outcome=InvalidInput]
  scan's file for OpenStack opens:
    args: destroy cluster --dir openstack --dry-run --timeout 1s
    facts: [target.platform=openstack, target.infraID=demo-x7k2p, target.cloud=openstack]
  scan's file for libvirt opens:
    args: destroy cluster --dir libvirt --dry-run --timeout 1s
    facts: [target.platform=libvirt, target.infraID=demo-x7k2p, "target.uri=qemu+tcp://127.0.0.1:1/system"]
  the cloud defaults to OS_CLOUD:
    args: destroy cluster --platform openstack --infra-id demo-x7k2p --dry-run --timeout 1s
    env: {OS_CLOUD: lab}
    facts: [target.platform=openstack, target.infraID=demo-x7k2p, target.cloud=lab]
  the URI defaults to LIBVIRT_DEFAULT_URI:
    args: destroy cluster --platform libvirt --infra-id demo-x7k2p --dry-run --timeout 1s
    env: {LIBVIRT_DEFAULT_URI: qemu+tcp://127.0.0.1:1/system}
    facts: [target.platform=libvirt, target.infraID=demo-x7k2p, "target.uri=qemu+tcp://127.0.0.1:1/system"]
  scan, in AWS_REGION:
    args: scan --platform aws --match demo* --match spare* --skip-kind s3:bucket --write-metadata found
    env: {AWS_REGION: us-east-1, AWS_DEFAULT_REGION: us-west-2}
    exit: 0
    facts: [outcome=Completed, target.platform=aws, target.region=us-east-1, target.account=123456789012,
      "clusters[].infraID=demo-x7k2p", "clusters[].region=us-east-1", "clusters[].createdAt:string",
      "clusters[].running=true", "clusters[].counts.ec2:instance:number",
      "clusters[].counts.ec2:network-interface:number", "clusters[].counts.ec2:route-table:number",
      "clusters[].counts.ec2:security-group:number", "clusters[].counts.ec2:subnet:number",
      "clusters[].counts.ec2:volume:number", "clusters[].counts.ec2:vpc:number", "clusters[].metadata:string",
      "clusters[].infraID=spare-x7k2p", "clusters[].createdAt=null", "clusters[].running=false",
      "unchecked[s3:bucket].kind:string", "unchecked[s3:bucket].reason:string"]
  scan, in AWS_DEFAULT_REGION:
    args: scan --platform aws --match none*
    env: {AWS_DEFAULT_REGION: us-west-2}
    exit: 0
    facts: [outcome=NothingFound, target.platform=aws, target.region=us-west-2, target.account=123456789012]
  scan with a bad value:
    args: scan --platform aws --older-than soon
    exit: 2
    facts: [outcome=InvalidInput]
library: ["[call].type:string", "[call].action:string", "[call].write:boolean", "[call].result:string",
  "[call].ms:number", "[connected].type:string", "[connected].place:string", "[connected].account:string",
  "[discovering].type:string", "[discovering].round:number", "[discovered].type:string", "[discovered].round:number",
  "[discovered].plan.account:string", "[discovered].plan.planned:array",
  "[discovered].plan.planned[ec2:route-table].kind:string", "[discovered].plan.planned[ec2:route-table].id:string",
  "[discovered].plan.planned[ec2:route-table].evidence:string",
  "[discovered].plan.planned[ec2:security-group].kind:string",
  "[discovered].plan.planned[ec2:security-group].id:string",
  "[discovered].plan.planned[ec2:security-group].name:string",
  "[discovered].plan.planned[ec2:security-group].evidence:string", "[discovered].plan.planned[ec2:vpc].kind:string",
  "[discovered].plan.planned[ec2:vpc].id:string", "[discovered].plan.planned[ec2:vpc].name:string",
  "[discovered].plan.planned[ec2:vpc].evidence:string", "[discovered].plan.kept:array",
  "[discovered].plan.remaining:array", "[discovered].plan.unchecked:array", "[discovered].plan.edges.returns:array",
  "[discovered].plan.edges.returns[].from.kind:string", "[discovered].plan.edges.returns[].from.id:string",
  "[discovered].plan.edges.returns[].from.name:string", "[discovered].plan.edges.returns[].from.evidence:string",
  "[discovered].plan.edges.returns[].to.kind:string", "[discovered].plan.edges.returns[].to.id:string",
  "[discovered].plan.edges.returns[].to.evidence:string", "[discovered].plan.edges.returns[].to.name:string",
  "[discovered].progress.total:number", "[discovered].progress.deleted:number",
  "[discovered].progress.remaining:number", "[warning].type:string", "[warning].message:string",
  "[deleting].type:string", "[deleting].resource.kind:string", "[deleting].resource.id:string",
  "[deleting].resource.name:string", "[deleting].resource.evidence:string", "[deleted].type:string",
  "[deleted].resource.kind:string", "[deleted].resource.id:string", "[deleted].resource.name:string",
  "[deleted].resource.evidence:string", "[deleted].progress.total:number", "[deleted].progress.deleted:number",
  "[deleted].progress.remaining:number", "[failed].type:string", "[failed].resource.kind:string",
  "[failed].resource.id:string", "[failed].resource.name:string", "[failed].resource.evidence:string",
  "[failed].reason:string", "[retrying].type:string", "[retrying].resource.kind:string",
  "[retrying].resource.id:string", "[retrying].resource.name:string", "[retrying].resource.evidence:string",
  "[retrying].reason:string"]
