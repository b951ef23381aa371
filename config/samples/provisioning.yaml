# Applying this removes nothing. Deleting it removes what status.preview shows.
apiVersion: teardown.dev/v1alpha1
kind: Provisioning
metadata:
  name: demo
spec:
  targetNamespace: demo
  resources:
    - {kind: Secret, name: demo-password}
    - {kind: Deployment, name: demo}
  selector:
    matchLabels: {app.kubernetes.io/part-of: demo}
