# What `scan --write-metadata` of df49914 wrote on the emulator, on OpenStack's services and on a libvirtd. Only the
# libvirt URI is replaced, by one where nothing listens.
aws: |
  {
    "infraID": "demo-x7k2p",
    "aws": {
      "region": "us-east-1",
      "identifier": [
        {
          "kubernetes.io/cluster/demo-x7k2p": "owned"
        },
        {
          "sigs.k8s.io/cluster-api-provider-aws/cluster/demo-x7k2p": "owned"
        }
      ]
    }
  }
openstack: |
  {
    "infraID": "demo-x7k2p",
    "openstack": {
      "cloud": "openstack",
      "identifier": {
        "openshiftClusterID": "demo-x7k2p"
      }
    }
  }
libvirt: |
  {
    "infraID": "demo-x7k2p",
    "libvirt": {
      "uri": "qemu+tcp://127.0.0.1:1/system"
    }
  }
