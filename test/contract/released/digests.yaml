# The status.target that the operator of df49914 wrote for each spec and metadata file, applied as requests.ts does.
aws-names:
  spec: {infraID: demo-x7k2p, platform: {aws: {region: us-east-1}}}
  target:
    digest: 596d8b8d6a2d70db33641f881e806d38
    infraID: demo-x7k2p
    platform: aws
    region: us-east-1
aws-name-without-domain:
  spec:
    infraID: demo-x7k2p
    clusterName: demo
    platform: {aws: {region: us-east-1}}
  target:
    clusterName: demo
    digest: 6af2122677a2abd538d6514d17176364
    infraID: demo-x7k2p
    platform: aws
    region: us-east-1
aws-domain:
  spec:
    infraID: demo-x7k2p
    clusterName: demo
    baseDomain: example.com
    platform: {aws: {region: us-east-1}}
  target:
    clusterName: demo
    digest: c3d63b031aff69ce49de103e83c1bd00
    infraID: demo-x7k2p
    platform: aws
    region: us-east-1
aws-everything:
  spec:
    clusterName: demo
    clusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15
    infraID: demo-x7k2p
    baseDomain: example.com
    platform: {aws: {region: eu-west-1, hostedZoneRole: arn:aws:iam::222222222222:role/dns}}
  target:
    clusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15
    clusterName: demo
    digest: 67c668839f5e4a0a0971f36bc9134724
    infraID: demo-x7k2p
    platform: aws
    region: eu-west-1
aws-case-and-spaces:
  spec:
    infraID: " demo-x7k2p "
    clusterName: " Demo "
    clusterID: " 3F0C1B7E-5D2A-4C89-9E41-7A6B2D8C0F15"
    baseDomain: " Example.COM. "
    platform:
      aws: {region: " US-East-1 ", hostedZoneRole: " arn:aws:iam::222222222222:role/dns "}
  target:
    clusterID: 3F0C1B7E-5D2A-4C89-9E41-7A6B2D8C0F15
    clusterName: Demo
    digest: 0434225c0732122a2e75e2cdbefd5697
    infraID: demo-x7k2p
    platform: aws
    region: us-east-1
aws-empty-fields:
  spec:
    infraID: demo-x7k2p
    clusterID: ""
    clusterName: ""
    baseDomain: ""
    platform: {aws: {region: us-east-1, hostedZoneRole: ""}}
  target:
    digest: 596d8b8d6a2d70db33641f881e806d38
    infraID: demo-x7k2p
    platform: aws
    region: us-east-1
aws-options:
  spec:
    infraID: demo-x7k2p
    ownerTags: [openshift.io/cloud-credential-operator/demo=owned]
    keep: [ec2:vpc]
    platform: {aws: {region: us-east-1}}
  target:
    digest: 596d8b8d6a2d70db33641f881e806d38
    infraID: demo-x7k2p
    platform: aws
    region: us-east-1
aws-metadata:
  spec: {platform: {aws: {}}}
  metadata:
    clusterName: demo
    clusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15
    infraID: demo-x7k2p
    aws:
      region: us-east-1
      identifier:
        - {kubernetes.io/cluster/demo-x7k2p: owned}
        - {openshiftClusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15}
        - {sigs.k8s.io/cluster-api-provider-aws/cluster/demo-x7k2p: owned}
      clusterDomain: demo.example.com
  target:
    clusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15
    clusterName: demo
    digest: 0bbe5b6827bc2bb80576a8545ef5face
    infraID: demo-x7k2p
    platform: aws
    region: us-east-1
aws-metadata-endpoints:
  spec: {platform: {aws: {}}}
  metadata:
    clusterName: demo
    clusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15
    infraID: demo-x7k2p
    aws:
      region: us-east-1
      identifier:
        - {sigs.k8s.io/cluster-api-provider-aws/cluster/demo-x7k2p: owned}
        - {openshiftClusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15}
        - {kubernetes.io/cluster/demo-x7k2p: owned}
      hostedZoneRole: arn:aws:iam::222222222222:role/dns
      serviceEndpoints:
        - {name: ec2, url: https://127.0.0.1:1}
        - {Name: S3, URL: " https://127.0.0.1:1/s3/ "}
  target:
    clusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15
    clusterName: demo
    digest: 8394c8697aa8b18f8126500715ef1cd2
    infraID: demo-x7k2p
    platform: aws
    region: us-east-1
aws-metadata-empty-fields:
  spec: {platform: {aws: {}}}
  metadata:
    infraID: demo-x7k2p
    clusterID: ""
    aws:
      region: us-east-1
      serviceEndpoints: []
      hostedZoneRole: ""
      clusterDomain: null
  target:
    digest: 5a272a9c33717c07960a0b7c8770f7c8
    infraID: demo-x7k2p
    platform: aws
    region: us-east-1
aws-metadata-base-domain:
  spec: {platform: {aws: {}}}
  metadata:
    clusterName: demo
    clusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15
    infraID: demo-x7k2p
    aws: {region: us-east-1, clusterDomain: example.com}
  target:
    clusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15
    clusterName: demo
    digest: 4a625fb0b121edaa8796caa633d6d9b7
    infraID: demo-x7k2p
    platform: aws
    region: us-east-1
aws-metadata-case-and-spaces:
  spec: {platform: {aws: {region: US-EAST-1}}}
  metadata:
    ClusterName: "demo "
    INFRAID: " demo-x7k2p"
    unknown: 1
    AWS:
      Region: " us-east-1"
      ClusterDomain: Demo.Example.com.
      Identifier: {kubernetes.io/cluster/demo-x7k2p: " owned "}
  target:
    clusterName: demo
    digest: 52badcb821fcbc1011e8a9fd036038b2
    infraID: demo-x7k2p
    platform: aws
    region: us-east-1
aws-metadata-and-spec:
  spec:
    clusterName: demo
    clusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15
    infraID: demo-x7k2p
    baseDomain: example.com
    platform: {aws: {region: us-east-1, hostedZoneRole: arn:aws:iam::222222222222:role/dns}}
  metadata: {infraID: demo-x7k2p, aws: {region: us-east-1}}
  target:
    clusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15
    clusterName: demo
    digest: b7399561a398d7a0e4098d4446ea48ba
    infraID: demo-x7k2p
    platform: aws
    region: us-east-1
aws-2018:
  spec: {platform: {aws: {}}}
  metadata:
    clusterName: demo
    aws:
      region: us-east-1
      identifier:
        - {tectonicClusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15}
        - {kubernetes.io/cluster/demo: owned}
  target:
    clusterName: demo
    digest: 6fbbafc4f73e715acfdcd81d46ecab36
    platform: aws
    region: us-east-1
aws-2018-and-spec:
  spec:
    infraID: demo
    clusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15
    baseDomain: example.com
    platform: {aws: {}}
  metadata:
    clusterName: demo
    aws:
      region: us-east-1
      identifier:
        - {openshiftClusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15}
        - {kubernetes.io/cluster/demo: owned}
  target:
    clusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15
    clusterName: demo
    digest: 516265fc184ce85c3a698f23c8036ab2
    infraID: demo
    platform: aws
    region: us-east-1
aws-scanned:
  spec: {platform: {aws: {}}}
  metadata:
    infraID: demo-x7k2p
    aws:
      region: us-east-1
      identifier:
        - {kubernetes.io/cluster/demo-x7k2p: owned}
        - {sigs.k8s.io/cluster-api-provider-aws/cluster/demo-x7k2p: owned}
  target:
    digest: 596d8b8d6a2d70db33641f881e806d38
    infraID: demo-x7k2p
    platform: aws
    region: us-east-1
openstack-names:
  spec: {infraID: demo-x7k2p, platform: {openstack: {cloud: lab}}}
  target:
    cloud: lab
    digest: 2e7ef32e9cca852cf69dc8eef4122480
    infraID: demo-x7k2p
    platform: openstack
openstack-everything:
  spec:
    clusterName: demo
    clusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15
    infraID: " demo-x7k2p"
    baseDomain: example.com
    platform: {openstack: {cloud: " Lab "}}
  target:
    cloud: Lab
    clusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15
    clusterName: demo
    digest: 7f111c4ba31a32f2914dcaaad9bbda1c
    infraID: demo-x7k2p
    platform: openstack
openstack-metadata:
  spec: {platform: {openstack: {}}}
  metadata:
    clusterName: demo
    clusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15
    infraID: demo-x7k2p
    openstack: {cloud: lab, identifier: {openshiftClusterID: demo-x7k2p}}
  target:
    cloud: lab
    clusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15
    clusterName: demo
    digest: b249409f8eb3fee7f4990b9d9d927ba5
    infraID: demo-x7k2p
    platform: openstack
openstack-metadata-and-spec:
  spec:
    clusterName: demo
    clusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15
    infraID: demo-x7k2p
    baseDomain: example.com
    platform: {openstack: {cloud: lab}}
  metadata: {infraID: demo-x7k2p, openstack: {}}
  target:
    cloud: lab
    clusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15
    clusterName: demo
    digest: b249409f8eb3fee7f4990b9d9d927ba5
    infraID: demo-x7k2p
    platform: openstack
openstack-2018:
  spec: {platform: {openstack: {cloud: lab}}}
  metadata:
    clusterName: demo
    clusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15
    openstack:
      region: regionOne
      identifier: {tectonicClusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15}
  target:
    cloud: lab
    clusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15
    clusterName: demo
    digest: 2a6322981b9e15fc70e0d48d19c578c3
    platform: openstack
openstack-2018-and-spec:
  spec: {infraID: demo-x7k2p, platform: {openstack: {cloud: lab}}}
  metadata: {clusterName: demo, openstack: {identifier: {openshiftClusterID: demo-x7k2p}}}
  target:
    cloud: lab
    clusterName: demo
    digest: fe2fdf310fcdc2d25532647412dd3cc0
    infraID: demo-x7k2p
    platform: openstack
openstack-scanned:
  spec: {platform: {openstack: {}}}
  metadata:
    infraID: demo-x7k2p
    openstack: {cloud: openstack, identifier: {openshiftClusterID: demo-x7k2p}}
  target:
    cloud: openstack
    digest: 30e65a4fc4b1469d29b51c1b447f4c36
    infraID: demo-x7k2p
    platform: openstack
libvirt-names:
  spec:
    infraID: demo-x7k2p
    platform: {libvirt: {uri: qemu+tls://127.0.0.1:1/system}}
  target:
    digest: 614894bd30fb053270a8a0546d57c84f
    infraID: demo-x7k2p
    platform: libvirt
    uri: qemu+tls://127.0.0.1:1/system
libvirt-everything:
  spec:
    clusterName: demo
    clusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15
    infraID: demo-x7k2p
    baseDomain: example.com
    platform: {libvirt: {uri: " qemu+tls://127.0.0.1:1/system "}}
  target:
    clusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15
    clusterName: demo
    digest: 133e9df6e6493c5bb91f0e6b9b7d4b57
    infraID: demo-x7k2p
    platform: libvirt
    uri: qemu+tls://127.0.0.1:1/system
libvirt-metadata:
  spec: {platform: {libvirt: {}}}
  metadata:
    clusterName: demo
    clusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15
    infraID: demo-x7k2p
    libvirt: {URI: qemu+tls://127.0.0.1:1/system}
  target:
    clusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15
    clusterName: demo
    digest: 133e9df6e6493c5bb91f0e6b9b7d4b57
    infraID: demo-x7k2p
    platform: libvirt
    uri: qemu+tls://127.0.0.1:1/system
libvirt-2018:
  spec: {platform: {libvirt: {}}}
  metadata: {clusterName: demo, libvirt: {uri: qemu+tls://127.0.0.1:1/system}}
  target:
    clusterName: demo
    digest: 9791767d033596f256cc7d680abdcd4f
    platform: libvirt
    uri: qemu+tls://127.0.0.1:1/system
libvirt-2018-and-spec:
  spec:
    infraID: demo-x7k2p
    clusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15
    platform: {libvirt: {uri: qemu+tls://127.0.0.1:1/system}}
  metadata: {clusterName: demo, libvirt: {uri: qemu+tls://127.0.0.1:1/system}}
  target:
    clusterID: 3f0c1b7e-5d2a-4c89-9e41-7a6b2d8c0f15
    clusterName: demo
    digest: 133e9df6e6493c5bb91f0e6b9b7d4b57
    infraID: demo-x7k2p
    platform: libvirt
    uri: qemu+tls://127.0.0.1:1/system
libvirt-scanned:
  spec: {platform: {libvirt: {}}}
  metadata: {infraID: demo-x7k2p, libvirt: {uri: qemu+tcp://127.0.0.1:1/system}}
  target:
    digest: dcfdd57b0c0ff8334d6f0d7578f64056
    infraID: demo-x7k2p
    platform: libvirt
    uri: qemu+tcp://127.0.0.1:1/system
