# An AWS cluster, named by the installer's metadata.json. Its buckets are kept. It needs:
#   kubectl create configmap demo-metadata --from-file=metadata.json
#   kubectl create secret generic aws-creds --from-literal=aws_access_key_id=... --from-literal=aws_secret_access_key=...
apiVersion: teardown.dev/v1alpha1
kind: ClusterDeprovision
metadata:
  name: demo-from-metadata
spec:
  metadataConfigMapRef: {name: demo-metadata}
  platform:
    aws:
      credentialsSecretRef: {name: aws-creds}
  expectAccount: "123456789012"
  keep: ["s3:bucket"]
  timeout: 30m
  # Read status.plan, then set this to false.
  dryRun: true
