apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - ../config/crd
  - ../config/rbac
  - deployment.yaml
labels:
  - pairs:
      app.kubernetes.io/name: teardown
