# An Azure cluster. It needs:
#   kubectl create secret generic azure-creds --from-file=$HOME/.azure/osServicePrincipal.json
apiVersion: teardown.dev/v1alpha1
kind: ClusterDeprovision
metadata:
  name: demo-azure
spec:
  infraID: demo-x7k2p
  platform:
    azure:
      baseDomainResourceGroupName: dns-zones
      credentialsSecretRef: {name: azure-creds}
  # Read status.plan, then set this to false.
  dryRun: true
