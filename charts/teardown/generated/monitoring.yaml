# Generated from config/overlays/monitoring by `make generate`.
- apiVersion: v1
  kind: Service
  metadata:
    name: teardown-metrics
  spec:
    clusterIP: None
    publishNotReadyAddresses: true
    selector:
      app.kubernetes.io/name: teardown
      app.kubernetes.io/component: operator
    ports:
      - name: metrics
        port: 8080
        targetPort: metrics
- apiVersion: monitoring.coreos.com/v1
  kind: ServiceMonitor
  metadata:
    name: teardown
  spec:
    selector:
      matchLabels:
        app.kubernetes.io/name: teardown
    endpoints:
      - port: metrics
        interval: 30s
- apiVersion: monitoring.coreos.com/v1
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
            labels:
              severity: warning
            annotations:
              summary: No replica of teardown leads, so no cluster is being removed.
              description: The replicas' logs and /readyz say why the Lease cannot be used.
              runbook_url: docs/troubleshooting.md#teardownnoleader
          - alert: TeardownBlocked
            expr: time() - max by (api_group, request_namespace, request, platform)
              (max_over_time(teardown_request_blocked_timestamp_seconds[3m])) > 3600
            for: 3m
            labels:
              severity: warning
            annotations:
              summary: The ClusterDeprovision {{ $labels.request_namespace }}/{{ $labels.request }} has been failing for over an hour.
              description: "Its condition DeprovisionFailed gives the cause: kubectl describe clusterdeprovisions.{{ $labels.api_group
                }} {{ $labels.request }} -n {{ $labels.request_namespace }}"
              runbook_url: docs/troubleshooting.md#teardownblocked
          - alert: TeardownAwaitingApproval
            expr: max by (api_group, request_namespace, request, platform)
              (max_over_time(teardown_request_state{state="AwaitingApproval"}[3m]))
            for: 30m
            labels:
              severity: info
            annotations:
              summary: The plan of the ClusterDeprovision {{ $labels.request_namespace }}/{{ $labels.request }} awaits approval.
              description: "Nothing is deleted until somebody approves it. The request names the plan: kubectl describe
                clusterdeprovisions.{{ $labels.api_group }} {{ $labels.request }} -n {{ $labels.request_namespace }}"
              runbook_url: docs/troubleshooting.md#teardownawaitingapproval
          - alert: TeardownNothingFound
            expr: max by (request_namespace, platform) (max_over_time(teardown_deprovisions_nothing_found[3m])) > 0
            labels:
              severity: warning
            annotations:
              summary: "{{ $value }} of the ClusterDeprovisions in {{ $labels.request_namespace }} completed without finding anything
                on {{ $labels.platform }}."
              description: "With another account's credentials or a wrong infraID, the cluster is still there. Look for the reason
                NothingFound: kubectl get tcd -n {{ $labels.request_namespace }} -o wide"
              runbook_url: docs/troubleshooting.md#teardownnothingfound
          - alert: TeardownSweepFailing
            expr: max by (sweep_namespace, sweep) (max_over_time(teardown_sweep_failing[3m])) > 0
            for: 15m
            labels:
              severity: warning
            annotations:
              summary: The Sweep {{ $labels.sweep_namespace }}/{{ $labels.sweep }} is failing, so leaked clusters may stay.
              description: "Its condition Degraded gives the cause: kubectl describe sweeps.teardown.dev {{ $labels.sweep }} -n {{
                $labels.sweep_namespace }}"
              runbook_url: docs/troubleshooting.md#teardownsweepfailing
          - alert: TeardownAbandoned
            expr: sum by (cause) (increase(teardown_abandoned_runs_total[1h])) > 0
            labels:
              severity: warning
            annotations:
              summary: A ClusterDeprovision was deleted before it had completed.
              description: The Abandoned events in the operator's namespace name what is left.
              runbook_url: docs/troubleshooting.md#teardownabandoned
          - alert: TeardownQueueStuck
            expr: max(teardown_queue_depth) > 0
            for: 1h
            labels:
              severity: info
            annotations:
              summary: Attempts have been waiting for a turn for an hour.
              description: Raise --concurrency, or use the Job runner.
              runbook_url: docs/troubleshooting.md#teardownqueuestuck
          - alert: TeardownThrottled
            expr: sum by (platform) (rate(teardown_cloud_throttles_total[10m])) / sum by (platform)
              (rate(teardown_cloud_calls_total[10m])) > 0.1
            for: 15m
            labels:
              severity: info
            annotations:
              summary: "{{ $labels.platform }} throttles more than a tenth of the operator's requests."
              description: Something else is using the same account's rate limits. Lowering --concurrency leaves it room.
              runbook_url: docs/troubleshooting.md#teardownthrottled
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: teardown-dashboard
    labels:
      grafana_dashboard: "1"
  data:
    teardown.json: |
      {
        "uid": "teardown",
        "title": "teardown",
        "description": "The clusters that the teardown operator is removing, and what holds them up.",
        "tags": [
          "teardown"
        ],
        "schemaVersion": 39,
        "time": {
          "from": "now-24h",
          "to": "now"
        },
        "refresh": "1m",
        "graphTooltip": 1,
        "templating": {
          "list": [
            {
              "name": "datasource",
              "label": "Data source",
              "type": "datasource",
              "query": "prometheus"
            },
            {
              "name": "request_namespace",
              "label": "Namespace",
              "type": "query",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "query": "label_values(teardown_request_state, request_namespace)",
              "refresh": 2,
              "sort": 1,
              "multi": true,
              "includeAll": true,
              "allValue": ".*",
              "current": {
                "text": "All",
                "value": "$__all"
              }
            }
          ]
        },
        "panels": [
          {
            "id": 1,
            "type": "stat",
            "title": "Leaders",
            "gridPos": {
              "x": 0,
              "y": 0,
              "w": 3,
              "h": 4
            },
            "description": "Replicas that hold the Lease. With none, nothing is removed and the other panels are empty.",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "targets": [
              {
                "refId": "A",
                "expr": "sum(teardown_leader) or vector(0)",
                "instant": true
              }
            ],
            "fieldConfig": {
              "defaults": {
                "decimals": 0,
                "noValue": "No leader",
                "thresholds": {
                  "mode": "absolute",
                  "steps": [
                    {
                      "color": "red",
                      "value": null
                    },
                    {
                      "color": "green",
                      "value": 1
                    },
                    {
                      "color": "orange",
                      "value": 2
                    }
                  ]
                }
              },
              "overrides": []
            },
            "options": {
              "reduceOptions": {
                "calcs": [
                  "lastNotNull"
                ]
              },
              "colorMode": "value",
              "graphMode": "none"
            }
          },
          {
            "id": 2,
            "type": "stat",
            "title": "Unfinished",
            "gridPos": {
              "x": 3,
              "y": 0,
              "w": 3,
              "h": 4
            },
            "description": "Requests that have not completed, dry runs aside.",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "targets": [
              {
                "refId": "A",
                "expr": "count(count by (api_group, request_namespace, request, platform) (teardown_request_state{request_namespace=~\"$request_namespace\"})) or 0 * max(teardown_leader == 1)",
                "instant": true
              }
            ],
            "fieldConfig": {
              "defaults": {
                "decimals": 0,
                "noValue": "No leader",
                "thresholds": {
                  "mode": "absolute",
                  "steps": [
                    {
                      "color": "text",
                      "value": null
                    }
                  ]
                }
              },
              "overrides": []
            },
            "options": {
              "reduceOptions": {
                "calcs": [
                  "lastNotNull"
                ]
              },
              "colorMode": "value",
              "graphMode": "none"
            }
          },
          {
            "id": 3,
            "type": "stat",
            "title": "Blocked",
            "gridPos": {
              "x": 6,
              "y": 0,
              "w": 3,
              "h": 4
            },
            "description": "Requests whose last attempt failed, or whose Job is held up.",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "targets": [
              {
                "refId": "A",
                "expr": "count(count by (api_group, request_namespace, request, platform) (teardown_request_state{request_namespace=~\"$request_namespace\", state=\"Blocked\"})) or 0 * max(teardown_leader == 1)",
                "instant": true
              }
            ],
            "fieldConfig": {
              "defaults": {
                "decimals": 0,
                "noValue": "No leader",
                "thresholds": {
                  "mode": "absolute",
                  "steps": [
                    {
                      "color": "green",
                      "value": null
                    },
                    {
                      "color": "red",
                      "value": 1
                    }
                  ]
                }
              },
              "overrides": []
            },
            "options": {
              "reduceOptions": {
                "calcs": [
                  "lastNotNull"
                ]
              },
              "colorMode": "value",
              "graphMode": "none"
            }
          },
          {
            "id": 4,
            "type": "stat",
            "title": "Awaiting approval",
            "gridPos": {
              "x": 9,
              "y": 0,
              "w": 3,
              "h": 4
            },
            "description": "Requests that wait at their plan.",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "targets": [
              {
                "refId": "A",
                "expr": "count(count by (api_group, request_namespace, request, platform) (teardown_request_state{request_namespace=~\"$request_namespace\", state=\"AwaitingApproval\"})) or 0 * max(teardown_leader == 1)",
                "instant": true
              }
            ],
            "fieldConfig": {
              "defaults": {
                "decimals": 0,
                "noValue": "No leader",
                "thresholds": {
                  "mode": "absolute",
                  "steps": [
                    {
                      "color": "green",
                      "value": null
                    },
                    {
                      "color": "orange",
                      "value": 1
                    }
                  ]
                }
              },
              "overrides": []
            },
            "options": {
              "reduceOptions": {
                "calcs": [
                  "lastNotNull"
                ]
              },
              "colorMode": "value",
              "graphMode": "none"
            }
          },
          {
            "id": 5,
            "type": "stat",
            "title": "Found nothing",
            "gridPos": {
              "x": 12,
              "y": 0,
              "w": 3,
              "h": 4
            },
            "description": "Requests that completed in the last day without finding anything. The cluster may be in another account.",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "targets": [
              {
                "refId": "A",
                "expr": "sum(teardown_deprovisions_nothing_found{request_namespace=~\"$request_namespace\"}) or 0 * max(teardown_leader == 1)",
                "instant": true
              }
            ],
            "fieldConfig": {
              "defaults": {
                "decimals": 0,
                "noValue": "No leader",
                "thresholds": {
                  "mode": "absolute",
                  "steps": [
                    {
                      "color": "green",
                      "value": null
                    },
                    {
                      "color": "orange",
                      "value": 1
                    }
                  ]
                }
              },
              "overrides": []
            },
            "options": {
              "reduceOptions": {
                "calcs": [
                  "lastNotNull"
                ]
              },
              "colorMode": "value",
              "graphMode": "none"
            }
          },
          {
            "id": 6,
            "type": "stat",
            "title": "Failing sweeps",
            "gridPos": {
              "x": 15,
              "y": 0,
              "w": 3,
              "h": 4
            },
            "description": "Sweeps whose last sweep failed, or whose spec is invalid.",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "targets": [
              {
                "refId": "A",
                "expr": "sum(teardown_sweep_failing{sweep_namespace=~\"$request_namespace\"}) or 0 * max(teardown_leader == 1)",
                "instant": true
              }
            ],
            "fieldConfig": {
              "defaults": {
                "decimals": 0,
                "noValue": "No leader",
                "thresholds": {
                  "mode": "absolute",
                  "steps": [
                    {
                      "color": "green",
                      "value": null
                    },
                    {
                      "color": "red",
                      "value": 1
                    }
                  ]
                }
              },
              "overrides": []
            },
            "options": {
              "reduceOptions": {
                "calcs": [
                  "lastNotNull"
                ]
              },
              "colorMode": "value",
              "graphMode": "none"
            }
          },
          {
            "id": 7,
            "type": "stat",
            "title": "Abandoned",
            "gridPos": {
              "x": 18,
              "y": 0,
              "w": 3,
              "h": 4
            },
            "description": "Requests of all namespaces that were deleted unfinished, in the time range.",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "targets": [
              {
                "refId": "A",
                "expr": "round(sum(increase(teardown_abandoned_runs_total[$__range])))",
                "instant": true
              }
            ],
            "fieldConfig": {
              "defaults": {
                "decimals": 0,
                "noValue": "No leader",
                "thresholds": {
                  "mode": "absolute",
                  "steps": [
                    {
                      "color": "green",
                      "value": null
                    },
                    {
                      "color": "orange",
                      "value": 1
                    }
                  ]
                }
              },
              "overrides": []
            },
            "options": {
              "reduceOptions": {
                "calcs": [
                  "lastNotNull"
                ]
              },
              "colorMode": "value",
              "graphMode": "none"
            }
          },
          {
            "id": 8,
            "type": "stat",
            "title": "Not served",
            "gridPos": {
              "x": 21,
              "y": 0,
              "w": 3,
              "h": 4
            },
            "description": "Hive's requests, of all namespaces, for a platform that teardown lacks.",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "targets": [
              {
                "refId": "A",
                "expr": "sum(teardown_hive_requests_unserved) or 0 * max(teardown_leader == 1)",
                "instant": true
              }
            ],
            "fieldConfig": {
              "defaults": {
                "decimals": 0,
                "noValue": "No leader",
                "thresholds": {
                  "mode": "absolute",
                  "steps": [
                    {
                      "color": "green",
                      "value": null
                    },
                    {
                      "color": "orange",
                      "value": 1
                    }
                  ]
                }
              },
              "overrides": []
            },
            "options": {
              "reduceOptions": {
                "calcs": [
                  "lastNotNull"
                ]
              },
              "colorMode": "value",
              "graphMode": "none"
            }
          },
          {
            "id": 9,
            "type": "row",
            "title": "Requests",
            "gridPos": {
              "x": 0,
              "y": 4,
              "w": 24,
              "h": 1
            },
            "collapsed": false,
            "panels": []
          },
          {
            "id": 10,
            "type": "table",
            "title": "Unfinished requests",
            "gridPos": {
              "x": 0,
              "y": 5,
              "w": 24,
              "h": 8
            },
            "description": "Hive's requests store no count of what is left.",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "targets": [
              {
                "refId": "A",
                "expr": "(time() - max by (api_group, request_namespace, request, platform) (teardown_request_created_timestamp_seconds{request_namespace=~\"$request_namespace\"})) * on (api_group, request_namespace, request, platform) group_right () max by (api_group, request_namespace, request, platform, state, reason) (teardown_request_state)",
                "instant": true,
                "format": "table"
              },
              {
                "refId": "B",
                "expr": "time() - max by (api_group, request_namespace, request, platform) (teardown_request_blocked_timestamp_seconds{request_namespace=~\"$request_namespace\"})",
                "instant": true,
                "format": "table"
              },
              {
                "refId": "C",
                "expr": "max by (api_group, request_namespace, request, platform) (teardown_request_resources_remaining{request_namespace=~\"$request_namespace\"})",
                "instant": true,
                "format": "table"
              }
            ],
            "fieldConfig": {
              "defaults": {},
              "overrides": [
                {
                  "matcher": {
                    "id": "byName",
                    "options": "Age"
                  },
                  "properties": [
                    {
                      "id": "unit",
                      "value": "s"
                    }
                  ]
                },
                {
                  "matcher": {
                    "id": "byName",
                    "options": "Blocked for"
                  },
                  "properties": [
                    {
                      "id": "unit",
                      "value": "s"
                    }
                  ]
                }
              ]
            },
            "options": {
              "sortBy": [
                {
                  "displayName": "Age",
                  "desc": true
                }
              ]
            },
            "transformations": [
              {
                "id": "merge",
                "options": {}
              },
              {
                "id": "organize",
                "options": {
                  "excludeByName": {
                    "Time": true
                  },
                  "indexByName": {
                    "request_namespace": 0,
                    "request": 1,
                    "api_group": 2,
                    "platform": 3,
                    "state": 4,
                    "reason": 5,
                    "Value #A": 6,
                    "Value #B": 7,
                    "Value #C": 8
                  },
                  "renameByName": {
                    "request_namespace": "Namespace",
                    "request": "Request",
                    "api_group": "API",
                    "platform": "Platform",
                    "state": "State",
                    "reason": "Reason",
                    "Value #A": "Age",
                    "Value #B": "Blocked for",
                    "Value #C": "Resources left"
                  }
                }
              }
            ]
          },
          {
            "id": 11,
            "type": "timeseries",
            "title": "Requests by state",
            "gridPos": {
              "x": 0,
              "y": 13,
              "w": 12,
              "h": 8
            },
            "description": "Unfinished requests.",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "targets": [
              {
                "refId": "A",
                "expr": "sum by (state) (teardown_request_state{request_namespace=~\"$request_namespace\"})",
                "legendFormat": "{{state}}"
              }
            ],
            "fieldConfig": {
              "defaults": {
                "unit": "short",
                "min": 0,
                "custom": {
                  "drawStyle": "line",
                  "fillOpacity": 10,
                  "stacking": {
                    "mode": "normal"
                  }
                }
              },
              "overrides": []
            }
          },
          {
            "id": 12,
            "type": "timeseries",
            "title": "Resources left",
            "gridPos": {
              "x": 12,
              "y": 13,
              "w": 12,
              "h": 8
            },
            "description": "What the unfinished requests of teardown's own API have yet to delete.",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "targets": [
              {
                "refId": "A",
                "expr": "sum by (platform) (teardown_request_resources_remaining{request_namespace=~\"$request_namespace\"})",
                "legendFormat": "{{platform}}"
              }
            ],
            "fieldConfig": {
              "defaults": {
                "unit": "short",
                "min": 0,
                "custom": {
                  "drawStyle": "line",
                  "fillOpacity": 10,
                  "stacking": {
                    "mode": "normal"
                  }
                }
              },
              "overrides": []
            }
          },
          {
            "id": 13,
            "type": "row",
            "title": "Sweeps",
            "gridPos": {
              "x": 0,
              "y": 21,
              "w": 24,
              "h": 1
            },
            "collapsed": false,
            "panels": []
          },
          {
            "id": 14,
            "type": "table",
            "title": "Sweeps",
            "gridPos": {
              "x": 0,
              "y": 22,
              "w": 24,
              "h": 8
            },
            "description": "Found and spared are of the last sweep.",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "targets": [
              {
                "refId": "A",
                "expr": "max by (sweep_namespace, sweep, reason) (teardown_sweep_failing{sweep_namespace=~\"$request_namespace\"})",
                "instant": true,
                "format": "table"
              },
              {
                "refId": "B",
                "expr": "max by (sweep_namespace, sweep) (teardown_sweep_clusters{sweep_namespace=~\"$request_namespace\", state=\"found\"})",
                "instant": true,
                "format": "table"
              },
              {
                "refId": "C",
                "expr": "max by (sweep_namespace, sweep) (teardown_sweep_clusters{sweep_namespace=~\"$request_namespace\", state=\"spared\"})",
                "instant": true,
                "format": "table"
              },
              {
                "refId": "D",
                "expr": "max by (sweep_namespace, sweep) (teardown_sweep_clusters{sweep_namespace=~\"$request_namespace\", state=\"active\"})",
                "instant": true,
                "format": "table"
              },
              {
                "refId": "E",
                "expr": "max by (sweep_namespace, sweep) (teardown_sweep_clusters{sweep_namespace=~\"$request_namespace\", state=\"removed\"})",
                "instant": true,
                "format": "table"
              },
              {
                "refId": "F",
                "expr": "1000 * max by (sweep_namespace, sweep) (teardown_sweep_next_timestamp_seconds{sweep_namespace=~\"$request_namespace\"})",
                "instant": true,
                "format": "table"
              }
            ],
            "fieldConfig": {
              "defaults": {},
              "overrides": [
                {
                  "matcher": {
                    "id": "byName",
                    "options": "Failing"
                  },
                  "properties": [
                    {
                      "id": "unit",
                      "value": "bool_yes_no"
                    }
                  ]
                },
                {
                  "matcher": {
                    "id": "byName",
                    "options": "Next"
                  },
                  "properties": [
                    {
                      "id": "unit",
                      "value": "dateTimeFromNow"
                    }
                  ]
                }
              ]
            },
            "options": {
              "sortBy": [
                {
                  "displayName": "Failing",
                  "desc": true
                }
              ]
            },
            "transformations": [
              {
                "id": "merge",
                "options": {}
              },
              {
                "id": "organize",
                "options": {
                  "excludeByName": {
                    "Time": true
                  },
                  "indexByName": {
                    "sweep_namespace": 0,
                    "sweep": 1,
                    "reason": 2,
                    "Value #A": 3,
                    "Value #B": 4,
                    "Value #C": 5,
                    "Value #D": 6,
                    "Value #E": 7,
                    "Value #F": 8
                  },
                  "renameByName": {
                    "sweep_namespace": "Namespace",
                    "sweep": "Sweep",
                    "reason": "Reason",
                    "Value #A": "Failing",
                    "Value #B": "Found",
                    "Value #C": "Spared",
                    "Value #D": "Active",
                    "Value #E": "Removed",
                    "Value #F": "Next"
                  }
                }
              }
            ]
          },
          {
            "id": 15,
            "type": "row",
            "title": "Work, in all namespaces",
            "gridPos": {
              "x": 0,
              "y": 30,
              "w": 24,
              "h": 1
            },
            "collapsed": false,
            "panels": []
          },
          {
            "id": 16,
            "type": "timeseries",
            "title": "Attempts ended",
            "gridPos": {
              "x": 0,
              "y": 31,
              "w": 8,
              "h": 8
            },
            "description": "Each retry and each dry run counts.",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "targets": [
              {
                "refId": "A",
                "expr": "round(sum by (outcome) (increase(teardown_runs_total[$__interval]))) > 0",
                "legendFormat": "{{outcome}}"
              }
            ],
            "fieldConfig": {
              "defaults": {
                "unit": "short",
                "min": 0,
                "custom": {
                  "drawStyle": "bars",
                  "fillOpacity": 80,
                  "stacking": {
                    "mode": "normal"
                  }
                }
              },
              "overrides": []
            },
            "interval": "5m"
          },
          {
            "id": 17,
            "type": "timeseries",
            "title": "Resources deleted",
            "gridPos": {
              "x": 8,
              "y": 31,
              "w": 8,
              "h": 8
            },
            "description": "In process and by Jobs.",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "targets": [
              {
                "refId": "A",
                "expr": "round(sum by (platform) (increase(teardown_resources_deleted_total[$__interval]))) > 0",
                "legendFormat": "{{platform}}"
              }
            ],
            "fieldConfig": {
              "defaults": {
                "unit": "short",
                "min": 0,
                "custom": {
                  "drawStyle": "bars",
                  "fillOpacity": 80,
                  "stacking": {
                    "mode": "normal"
                  }
                }
              },
              "overrides": []
            },
            "interval": "5m"
          },
          {
            "id": 18,
            "type": "timeseries",
            "title": "Time to complete",
            "gridPos": {
              "x": 16,
              "y": 31,
              "w": 8,
              "h": 8
            },
            "description": "The mean length of the attempts that completed in the hour before.",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "targets": [
              {
                "refId": "A",
                "expr": "sum by (platform) (increase(teardown_run_duration_seconds_sum{outcome=\"Completed\"}[1h])) / (sum by (platform) (increase(teardown_run_duration_seconds_count{outcome=\"Completed\"}[1h])) > 0)",
                "legendFormat": "{{platform}}"
              }
            ],
            "fieldConfig": {
              "defaults": {
                "unit": "s",
                "min": 0,
                "custom": {
                  "drawStyle": "line",
                  "fillOpacity": 10,
                  "stacking": {
                    "mode": "none"
                  }
                }
              },
              "overrides": []
            }
          },
          {
            "id": 19,
            "type": "timeseries",
            "title": "Turns",
            "gridPos": {
              "x": 0,
              "y": 39,
              "w": 8,
              "h": 8
            },
            "description": "A queue that stays calls for more --concurrency.",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "targets": [
              {
                "refId": "A",
                "expr": "sum(teardown_runs_active)",
                "legendFormat": "At work"
              },
              {
                "refId": "B",
                "expr": "sum(teardown_runs_waiting)",
                "legendFormat": "Waiting for the cloud"
              },
              {
                "refId": "C",
                "expr": "sum(teardown_queue_depth)",
                "legendFormat": "Queued"
              }
            ],
            "fieldConfig": {
              "defaults": {
                "unit": "short",
                "min": 0,
                "custom": {
                  "drawStyle": "line",
                  "fillOpacity": 10,
                  "stacking": {
                    "mode": "normal"
                  }
                }
              },
              "overrides": []
            }
          },
          {
            "id": 20,
            "type": "timeseries",
            "title": "Cloud requests",
            "gridPos": {
              "x": 8,
              "y": 39,
              "w": 8,
              "h": 8
            },
            "description": "Those of Jobs are not counted.",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "targets": [
              {
                "refId": "A",
                "expr": "sum by (platform, result) (rate(teardown_cloud_calls_total[$__rate_interval]))",
                "legendFormat": "{{platform}} {{result}}"
              }
            ],
            "fieldConfig": {
              "defaults": {
                "unit": "reqps",
                "min": 0,
                "custom": {
                  "drawStyle": "line",
                  "fillOpacity": 10,
                  "stacking": {
                    "mode": "normal"
                  }
                }
              },
              "overrides": []
            }
          },
          {
            "id": 21,
            "type": "timeseries",
            "title": "Throttled",
            "gridPos": {
              "x": 16,
              "y": 39,
              "w": 8,
              "h": 8
            },
            "description": "The share of requests that a cloud throttled.",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "targets": [
              {
                "refId": "A",
                "expr": "clamp_max(sum by (platform) (rate(teardown_cloud_throttles_total[$__rate_interval])) / (sum by (platform) (rate(teardown_cloud_calls_total[$__rate_interval])) > 0), 1)",
                "legendFormat": "{{platform}}"
              }
            ],
            "fieldConfig": {
              "defaults": {
                "unit": "percentunit",
                "min": 0,
                "custom": {
                  "drawStyle": "line",
                  "fillOpacity": 10,
                  "stacking": {
                    "mode": "none"
                  }
                }
              },
              "overrides": []
            }
          },
          {
            "id": 22,
            "type": "row",
            "title": "Replicas",
            "gridPos": {
              "x": 0,
              "y": 47,
              "w": 24,
              "h": 1
            },
            "collapsed": false,
            "panels": []
          },
          {
            "id": 23,
            "type": "timeseries",
            "title": "Memory",
            "gridPos": {
              "x": 0,
              "y": 48,
              "w": 12,
              "h": 8
            },
            "description": "Resident memory.",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "targets": [
              {
                "refId": "A",
                "expr": "process_resident_memory_bytes and on (job, instance) teardown_leader",
                "legendFormat": "{{pod}}"
              }
            ],
            "fieldConfig": {
              "defaults": {
                "unit": "bytes",
                "min": 0,
                "custom": {
                  "drawStyle": "line",
                  "fillOpacity": 10,
                  "stacking": {
                    "mode": "none"
                  }
                }
              },
              "overrides": []
            }
          },
          {
            "id": 24,
            "type": "timeseries",
            "title": "CPU",
            "gridPos": {
              "x": 12,
              "y": 48,
              "w": 12,
              "h": 8
            },
            "description": "In cores.",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "targets": [
              {
                "refId": "A",
                "expr": "rate(process_cpu_seconds_total[$__rate_interval]) and on (job, instance) teardown_leader",
                "legendFormat": "{{pod}}"
              }
            ],
            "fieldConfig": {
              "defaults": {
                "unit": "short",
                "min": 0,
                "custom": {
                  "drawStyle": "line",
                  "fillOpacity": 10,
                  "stacking": {
                    "mode": "none"
                  }
                }
              },
              "overrides": []
            }
          }
        ]
      }
