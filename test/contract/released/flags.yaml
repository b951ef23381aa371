# `factsOfHelp` of each command's --help at df49914, and two values for each flag that it calls repeatable.
teardown: {flags: [--version, -V is --version, --help, -h is --help]}
teardown destroy cluster:
  flags: [--dir VALUE, --metadata VALUE, --keep-files, --platform VALUE, --region VALUE, --cloud VALUE,
    --libvirt-uri VALUE, --infra-id VALUE, --cluster-name VALUE, --base-domain VALUE, --hosted-zone-role VALUE, --yes,
    -y is --yes, --keep VALUE, --owner-tag VALUE, --skip-kind VALUE, --lift-protection, --delete-backups,
    --expect-account VALUE, --dry-run, --graph VALUE, --timeout VALUE, --timeout=1h, --output VALUE, -o is --output,
    --output=text, --log-level VALUE, --log-level=info, --help, -h is --help]
  repeatable:
    --keep: [ec2:vpc, tag:a=b]
    --owner-tag: [cluster=a-x7k2p, "cluster=b-x7k2p,c=d"]
    --skip-kind: [ec2:vpc, s3:bucket]
teardown destroy bootstrap:
  flags: [--dir VALUE, --platform VALUE, --region VALUE, --cloud VALUE, --libvirt-uri VALUE, --kubeconfig VALUE,
    --wait VALUE, --force, --keep VALUE, --owner-tag VALUE, --skip-kind VALUE, --lift-protection, --delete-backups,
    --expect-account VALUE, --dry-run, --graph VALUE, --timeout VALUE, --timeout=1h, --output VALUE, -o is --output,
    --output=text, --log-level VALUE, --log-level=info, --help, -h is --help]
  repeatable:
    --keep: [ec2:vpc, tag:a=b]
    --owner-tag: [cluster=a-x7k2p, "cluster=b-x7k2p,c=d"]
    --skip-kind: [ec2:vpc, s3:bucket]
teardown delete cluster:
  flags: [--namespace VALUE, -n is --namespace, --kubeconfig VALUE, --context VALUE, --skip-kind VALUE, --yes,
    -y is --yes, --to-kubeconfig VALUE, --to-context VALUE, --provider-components VALUE, -p is --provider-components,
    --dry-run, --graph VALUE, --timeout VALUE, --timeout=1h, --output VALUE, -o is --output, --output=text,
    --log-level VALUE, --log-level=info, --help, -h is --help]
  repeatable: {--skip-kind: [ec2:vpc, s3:bucket]}
teardown scan:
  flags: [--platform VALUE, --region VALUE, --cloud VALUE, --libvirt-uri VALUE, --all-regions, --skip-kind VALUE,
    --match VALUE, --exclude-tag VALUE, --older-than VALUE, --include-undated, --write-metadata VALUE,
    --timeout VALUE, --timeout=1h, --output VALUE, -o is --output, --output=text, --log-level VALUE, --log-level=info,
    --help, -h is --help]
  repeatable:
    --skip-kind: [ec2:vpc, s3:bucket]
    --match: [a*, b*]
    --exclude-tag: [a, b=c]
teardown aws-tag-deprovision:
  flags: [--region VALUE, --region=us-east-1, --cluster-domain VALUE, --hosted-zone-role VALUE, --creds-dir VALUE,
    --loglevel VALUE, --help, -h is --help, --keep VALUE, --owner-tag VALUE, --skip-kind VALUE, --lift-protection,
    --delete-backups, --expect-account VALUE, --dry-run, --graph VALUE, --timeout VALUE, --timeout=1h, --output VALUE,
    -o is --output, --output=text, --log-level VALUE, --log-level=info]
  repeatable:
    --keep: [ec2:vpc, tag:a=b]
    --owner-tag: [cluster=a-x7k2p, "cluster=b-x7k2p,c=d"]
    --skip-kind: [ec2:vpc, s3:bucket]
teardown operator:
  flags: [--kubeconfig VALUE, --namespace VALUE, --lease-duration VALUE, --lease-duration=15s, --concurrency VALUE,
    --concurrency=20, --runner VALUE, --runner=InProcess, --job-image VALUE, --health-address VALUE,
    "--health-address=:8081", --metrics-address VALUE, "--metrics-address=:8080",
    --ambient-credentials-namespaces VALUE, --watch-hive, --hive-dry-run, --log-level VALUE, --log-level=info, --help,
    -h is --help]
  repeatable: {--ambient-credentials-namespaces: [a, "b-*,c"]}
