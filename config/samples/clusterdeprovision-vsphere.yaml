# A vSphere cluster. It needs:
#   kubectl create secret generic vsphere-creds --from-literal=username=teardown@vsphere.local --from-file=password
#   kubectl create secret generic vsphere-certs --from-file=.cacert=vcenter-ca.pem
apiVersion: teardown.dev/v1alpha1
kind: ClusterDeprovision
metadata:
  name: demo-vsphere
spec:
  infraID: demo-x7k2p
  platform:
    vsphere:
      vCenters: [vc1.example.com]
      credentialsSecretRef: {name: vsphere-creds}
      certificatesSecretRef: {name: vsphere-certs}
  # Read status.plan, then set this to false.
  dryRun: true
