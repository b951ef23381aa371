# Generated from src/api by `make generate`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - teardown.dev_clusterdeprovisions.yaml
  - teardown.dev_provisionings.yaml
  - teardown.dev_sweeps.yaml
