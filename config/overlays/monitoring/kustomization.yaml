# Needs the Prometheus Operator's CRDs. Apply it beside manifests/.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: teardown-system
resources:
  - service-monitor.yaml
  - rules.yaml
labels:
  - pairs:
      app.kubernetes.io/name: teardown
