apiVersion: v1
kind: ServiceAccount
metadata:
  name: teardown
  namespace: teardown-system
