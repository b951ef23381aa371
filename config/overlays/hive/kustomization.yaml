# The whole installation, serving Hive's requests too. Read docs/hive.md first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../../manifests
patches:
  - target: {kind: Deployment, name: teardown}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --watch-hive}
