# A libvirt cluster. It needs the Secret libvirt-creds, whose keys docs/libvirt.md lists.
apiVersion: teardown.dev/v1alpha1
kind: ClusterDeprovision
metadata:
  name: demo-libvirt
spec:
  infraID: demo-x7k2p
  platform:
    libvirt:
      uri: qemu+ssh://teardown@hypervisor.example.com/system
      credentialsSecretRef: {name: libvirt-creds}
  # Read status.plan, then set this to false.
  dryRun: true
