apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: teardown
spec:
  groups:
    - name: teardown
      # A request's or a Sweep's series moves to another Pod at a failover, and is missing for a moment. So its alerts
      # drop the Pod's labels, and look three minutes back.
      rules:
        - alert: TeardownNoLeader
          expr: absent(teardown_leader == 1)
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: No replica of teardown leads, so no cluster is being removed.
            description: The replicas' logs and /readyz say why the Lease cannot be used.
            runbook_url: docs/troubleshooting.md#teardownnoleader
        - alert: TeardownBlocked
          expr: >-
            time() - max by (api_group, request_namespace, request, platform)
            (max_over_time(teardown_request_blocked_timestamp_seconds[3m])) > 3600
          # As long as the look back, so that a request which recovers within its hour never fires.
          for: 3m
          labels: {severity: warning}
          annotations:
            summary: The ClusterDeprovision {{ $labels.request_namespace }}/{{ $labels.request }} has been failing for over an hour.
            description: >-
              Its condition DeprovisionFailed gives the cause:
              kubectl describe clusterdeprovisions.{{ $labels.api_group }} {{ $labels.request }} -n {{ $labels.request_namespace }}
            runbook_url: docs/troubleshooting.md#teardownblocked
        - alert: TeardownAwaitingApproval
          expr: >-
            max by (api_group, request_namespace, request, platform)
            (max_over_time(teardown_request_state{state="AwaitingApproval"}[3m]))
          for: 30m
          labels: {severity: info}
          annotations:
            summary: The plan of the ClusterDeprovision {{ $labels.request_namespace }}/{{ $labels.request }} awaits approval.
            description: >-
              Nothing is deleted until somebody approves it. The request names the plan:
              kubectl describe clusterdeprovisions.{{ $labels.api_group }} {{ $labels.request }} -n {{ $labels.request_namespace }}
            runbook_url: docs/troubleshooting.md#teardownawaitingapproval
        - alert: TeardownNothingFound
          expr: max by (request_namespace, platform) (max_over_time(teardown_deprovisions_nothing_found[3m])) > 0
          labels: {severity: warning}
          annotations:
            summary: "{{ $value }} of the ClusterDeprovisions in {{ $labels.request_namespace }} completed without finding anything on {{ $labels.platform }}."
            description: >-
              With another account's credentials or a wrong infraID, the cluster is still there. Look for the reason NothingFound:
              kubectl get tcd -n {{ $labels.request_namespace }} -o wide
            runbook_url: docs/troubleshooting.md#teardownnothingfound
        - alert: TeardownSweepFailing
          expr: max by (sweep_namespace, sweep) (max_over_time(teardown_sweep_failing[3m])) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: The Sweep {{ $labels.sweep_namespace }}/{{ $labels.sweep }} is failing, so leaked clusters may stay.
            description: >-
              Its condition Degraded gives the cause:
              kubectl describe sweeps.teardown.dev {{ $labels.sweep }} -n {{ $labels.sweep_namespace }}
            runbook_url: docs/troubleshooting.md#teardownsweepfailing
        - alert: TeardownAbandoned
          expr: sum by (cause) (increase(teardown_abandoned_runs_total[1h])) > 0
          labels: {severity: warning}
          annotations:
            summary: A ClusterDeprovision was deleted before it had completed.
            description: The Abandoned events in the operator's namespace name what is left.
            runbook_url: docs/troubleshooting.md#teardownabandoned
        - alert: TeardownQueueStuck
          expr: max(teardown_queue_depth) > 0
          for: 1h
          labels: {severity: info}
          annotations:
            summary: Attempts have been waiting for a turn for an hour.
            description: Raise --concurrency, or use the Job runner.
            runbook_url: docs/troubleshooting.md#teardownqueuestuck
        - alert: TeardownThrottled
          expr: >-
            sum by (platform) (rate(teardown_cloud_throttles_total[10m]))
            / sum by (platform) (rate(teardown_cloud_calls_total[10m])) > 0.1
          for: 15m
          labels: {severity: info}
          annotations:
            summary: "{{ $labels.platform }} throttles more than a tenth of the operator's requests."
            description: Something else is using the same account's rate limits. Lowering --concurrency leaves it room.
            runbook_url: docs/troubleshooting.md#teardownthrottled
