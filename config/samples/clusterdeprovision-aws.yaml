# An AWS cluster, named in the spec. It needs:
#   kubectl create secret generic aws-creds --from-literal=aws_access_key_id=... --from-literal=aws_secret_access_key=...
apiVersion: teardown.dev/v1alpha1
kind: ClusterDeprovision
metadata:
  name: demo
spec:
  infraID: demo-x7k2p
  clusterName: demo
  baseDomain: example.com
  platform:
    aws:
      region: us-east-1
      credentialsSecretRef: {name: aws-creds}
  # Read status.plan, then set this to false.
  dryRun: true
