apiVersion: v1
kind: Service
metadata:
  name: teardown-metrics
spec:
  clusterIP: None
  # A replica that is not ready is the one worth looking at.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: teardown
    app.kubernetes.io/component: operator
  ports:
    - {name: metrics, port: 8080, targetPort: metrics}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: teardown
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: teardown
  endpoints:
    - {port: metrics, interval: 30s}
