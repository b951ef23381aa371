# The whole installation, serving Hive's requests too: a base for your own kustomization. Applied over an installation
# as it is, it resets the image and the flags. Read docs/hive.md first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../../manifests
patches:
  - target: {kind: Deployment, name: teardown}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --watch-hive}
