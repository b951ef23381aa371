# An OpenStack cluster. It needs:
#   kubectl create secret generic openstack-creds --from-file=clouds.yaml
apiVersion: teardown.dev/v1alpha1
kind: ClusterDeprovision
metadata:
  name: demo-openstack
spec:
  infraID: demo-x7k2p
  platform:
    openstack:
      cloud: openstack
      credentialsSecretRef: {name: openstack-creds}
  # Read status.plan, then set this to false.
  dryRun: true
