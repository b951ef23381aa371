# Applying this removes nothing. Deleting it removes all that cluster-baremetal-operator has created.
apiVersion: teardown.dev/v1alpha1
kind: Provisioning
metadata:
  name: metal3
spec:
  targetNamespace: openshift-machine-api
  preset: metal3
