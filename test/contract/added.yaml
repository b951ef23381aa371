# What has been promised since version 0.1.0, in the forms of the files in released/. Types are in consumer/added.ts.
flags:
  teardown destroy cluster:
    flags: [--out VALUE, --plan VALUE, --kubeconfig VALUE, --context VALUE, --delete-retained, --exact, --require-clean,
      --check-permissions, --deny-account VALUE, --record VALUE, --reason VALUE, --cost, --prices VALUE,
      --vcenter VALUE, --resource-group VALUE, --base-domain-resource-group VALUE,
      --project VALUE, --network-project VALUE, --private-zone-project VALUE, --ccoctl-name VALUE]
    repeatable: {--deny-account: ["1", "2"], --vcenter: [a.test, b.test]}
  teardown destroy bootstrap: &control
    flags: [--exact, --require-clean, --check-permissions, --deny-account VALUE, --record VALUE, --reason VALUE]
  teardown aws-tag-deprovision: *control
  teardown scan:
    flags: [--role VALUE, --profile VALUE, --expect-account VALUE, --show-tag VALUE, --cost, --prices VALUE,
      --vcenter VALUE, --project VALUE]
    repeatable: {--region: [us-east-1, eu-west-1]}
  teardown sweep:
    flags: [--platform VALUE, --region VALUE, --all-regions, --role VALUE, --profile VALUE, --expect-account VALUE,
      --match VALUE, --older-than VALUE, --include-undated, --exclude-tag VALUE, --max-clusters VALUE, --grace VALUE,
      --delete-data, --yes, --dry-run, --keep VALUE, --record VALUE, --reason VALUE, --cost, --prices VALUE]
  teardown delete cluster:
    flags: [--provider-components VALUE, --exact, --require-clean, --record VALUE, --reason VALUE]
    repeatable: {-p: [core.yaml, aws.yaml]}
  teardown operator:
    flags: [--job-pull-secret VALUE, --job-toleration VALUE, --job-node-selector VALUE, --job-ca-bundle VALUE,
      --job-proxy-secret VALUE, --deny-account VALUE]
    repeatable:
      --job-pull-secret: [a, "b,c"]
      --job-toleration: ["a=b:NoSchedule", "*"]
      --job-node-selector: [a=b, c=]
  teardown completion:
    flags: [--help]
# The words that a saved completion script passes, and the start of the answer that it reads.
completion:
  shells: [bash, zsh]
  answers:
    - {words: [destroy, boot], answer: "words\nbootstrap:"}
    - {words: [scan, --output, "=", j], answer: "words\njson\n"}
    - {words: [destroy, cluster, --plan, ""], answer: "files\n"}
    - {words: [destroy, cluster, --dir, ""], answer: "directories\n"}
signals: {SIGHUP: 129}
report: ["related:array", "usage:array"]
completed: ["planned[ec2:vpc].category:string", "deleted[ec2:vpc].category:string"]
events: ["[discovered].plan.related:array", "[discovered].lingering.returns:array"]
metrics: [teardown_runs_waiting gauge, teardown_sweeps_total counter, teardown_sweep_clusters gauge,
  teardown_sweep_next_timestamp_seconds gauge, teardown_sweep_failing gauge, teardown_deprovisions_nothing_found gauge,
  teardown_request_state gauge, teardown_request_state api_group, teardown_request_state request_namespace,
  teardown_request_state request, teardown_request_state platform, teardown_request_state state,
  teardown_request_state reason, teardown_request_created_timestamp_seconds gauge,
  teardown_request_blocked_timestamp_seconds gauge, teardown_request_resources_remaining gauge]
statuses:
  Running: ["startedAt:string"]
  Completed: ["startedAt:string"]
statusSchemas:
  clusterdeprovisions.teardown.dev:
    startedAt: &time {type: string, format: date-time}
    relatedCount: {type: integer}
    related:
      type: array
      items:
        type: object
        required: [kind, id, reason]
        properties: {kind: &text {type: string}, id: *text, name: *text, reason: *text}
    planID: *text
    rejectedInputs: *text
    planRef: &stored {type: object, required: [name, parts], properties: {name: *text, parts: {type: integer}}}
    recordRef: *stored
    awaiting:
      type: array
      items:
        type: object
        required: [kind, id, reason, since]
        properties: {kind: *text, id: *text, name: *text, reason: *text, since: *time}
