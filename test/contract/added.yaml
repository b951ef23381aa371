# What has been promised since version 0.1.0, in the forms of the files in released/. Types are in consumer/added.ts.
flags:
  teardown delete cluster:
    flags: [--provider-components VALUE]
    repeatable: {-p: [core.yaml, aws.yaml]}
  teardown operator:
    flags: [--job-pull-secret VALUE, --job-toleration VALUE, --job-node-selector VALUE, --job-ca-bundle VALUE,
      --job-proxy-secret VALUE]
    repeatable:
      --job-pull-secret: [a, "b,c"]
      --job-toleration: ["a=b:NoSchedule", "*"]
      --job-node-selector: [a=b, c=]
signals: {SIGHUP: 129}
report: ["related:array"]
events: ["[discovered].plan.related:array", "[discovered].lingering.returns:array"]
metrics: [teardown_runs_waiting gauge]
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
    awaiting:
      type: array
      items:
        type: object
        required: [kind, id, reason, since]
        properties: {kind: *text, id: *text, name: *text, reason: *text, since: *time}
