# A GCP cluster in the project of the key. It needs:
#   kubectl create secret generic gcp-creds --from-file=$HOME/.gcp/osServiceAccount.json
apiVersion: teardown.dev/v1alpha1
kind: ClusterDeprovision
metadata:
  name: demo-gcp
spec:
  infraID: demo-x7k2p
  platform:
    gcp:
      region: us-east1
      credentialsSecretRef: {name: gcp-creds}
  # Read status.plan, then set this to false.
  dryRun: true
