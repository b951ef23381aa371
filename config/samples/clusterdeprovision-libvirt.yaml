# A libvirt cluster. It needs:
#   kubectl create secret generic libvirt-creds --from-file=ssh-privatekey=id_ed25519 --from-file=known_hosts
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
