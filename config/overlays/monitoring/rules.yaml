apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: teardown
spec:
  groups:
    - name: teardown
      rules:
        - alert: TeardownNoLeader
          expr: absent(teardown_leader == 1)
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: No replica of teardown leads, so no cluster is being removed.
            description: The replicas' logs and /readyz say why the Lease cannot be used.
        - alert: TeardownBlocked
          expr: max(teardown_deprovisions_blocked) > 0
          for: 1h
          labels: {severity: warning}
          annotations:
            summary: ClusterDeprovisions have been failing for an hour.
            description: kubectl get tcd -A -o wide gives each cause. For Hive's requests, read their conditions.
        - alert: TeardownAbandoned
          expr: sum by (cause) (increase(teardown_abandoned_runs_total[1h])) > 0
          labels: {severity: warning}
          annotations:
            summary: A ClusterDeprovision was deleted before it had completed.
            description: The Abandoned events in the operator's namespace name what is left.
        - alert: TeardownQueueStuck
          expr: max(teardown_queue_depth) > 0
          for: 1h
          labels: {severity: info}
          annotations:
            summary: Attempts have been waiting for a turn for an hour.
            description: Raise --concurrency, or use the Job runner.
        - alert: TeardownThrottled
          expr: >-
            sum by (platform) (rate(teardown_cloud_throttles_total[10m]))
            / sum by (platform) (rate(teardown_cloud_calls_total[10m])) > 0.1
          for: 15m
          labels: {severity: info}
          annotations:
            summary: "{{ $labels.platform }} throttles more than a tenth of the operator's requests."
            description: Something else is using the same account's rate limits. Lowering --concurrency leaves it room.
