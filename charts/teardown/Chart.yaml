# Generated from package.json by `make generate`.
apiVersion: v2
name: teardown
description: Removes everything that a Kubernetes or OpenShift cluster owns in a cloud, and nothing else
type: application
version: 0.1.0
appVersion: 0.1.0
annotations:
  artifacthub.io/license: Apache-2.0
  artifacthub.io/operator: "true"
