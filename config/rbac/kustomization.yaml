apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - service-account.yaml
  - leader-election.yaml
  - deprovision.yaml
  - hive.yaml
  - sweep.yaml
  - provisioning.yaml
  - cluster-operator.yaml
