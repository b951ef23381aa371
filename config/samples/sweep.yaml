# Says each night which CI clusters have leaked. With dryRun: false it destroys them.
apiVersion: teardown.dev/v1alpha1
kind: Sweep
metadata:
  name: nightly
spec:
  schedule: "30 2 * * *"
  timeZone: Europe/Berlin
  match: ["ci-*"]
  olderThan: 2d
  places:
    - aws:
        region: us-east-1
        credentialsSecretRef: {name: aws-creds}
      allRegions: true
