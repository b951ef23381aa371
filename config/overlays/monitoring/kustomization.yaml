# Needs the Prometheus Operator's CRDs. Apply it beside manifests/.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: teardown-system
resources:
  - service-monitor.yaml
  - rules.yaml
configMapGenerator:
  - name: teardown-dashboard
    # Grafana's sidecar writes each key into one folder, so it must differ from other dashboards'.
    files: [teardown.json=dashboard.json]
    options:
      disableNameSuffixHash: true
      labels: {grafana_dashboard: "1"}
labels:
  - pairs:
      app.kubernetes.io/name: teardown
