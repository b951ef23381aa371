# Specs, with the verdicts of a real API server under the CRDs of df49914. One with no platform is a Provisioning's.
accepted:
  - {infraID: demo-x7k2p, platform: {aws: {region: us-east-1}}}
  - {infraID: demo-x7k2p, platform: {openstack: {cloud: lab}}}
  - {infraID: demo-x7k2p, platform: {libvirt: {uri: "qemu+tls://127.0.0.1:1/system"}}}
  - {metadataConfigMapRef: {name: m}, platform: {aws: {}}}
  - {metadataJSONSecretRef: {name: m, key: file.json}, platform: {openstack: {}}}
  - {metadataConfigMapRef: {name: m}, platform: {libvirt: {}}, timeout: 1s}
  - {metadataConfigMapRef: {name: m}, metadataJSONSecretRef: {name: ""}, infraID: "", platform: {aws: {region: ""}}}
  - {infraID: demo-x7k2p, metadataConfigMapRef: {}, platform: {aws: {region: us-east-1, credentialsSecretRef: {}}}}
  - {targetNamespace: demo}
  - {targetNamespace: openshift-machine-api, preset: metal3}
  - {targetNamespace: demo, resources: [{kind: Secret, name: a.b}], selector: {matchLabels: {a/b: ""}}}
  - {targetNamespace: demo, selector: {matchExpressions: [{key: a, operator: Exists}, {key: b, operator: NotIn, values: [c]}]}}
  - {targetNamespace: demo, selector: {matchExpressions: [{key: a, operator: In, values: [c]}, {key: b, operator: DoesNotExist}]}}
rejected:
  - {infraID: demo-x7k2p, platform: {}}
  - {infraID: demo-x7k2p, platform: {aws: {region: us-east-1}, openstack: {cloud: lab}}}
  - {infraID: demo-x7k2p, platform: {aws: {}}}
  - {infraID: demo-x7k2p, platform: {openstack: {}}}
  - {infraID: demo-x7k2p, platform: {libvirt: {}}}
  - {platform: {aws: {region: us-east-1}}}
  - {metadataConfigMapRef: {name: m}, metadataJSONSecretRef: {name: m}, platform: {aws: {}}}
  - {infraID: demo-x7k2p, platform: {aws: {region: us-east-1}}, timeout: 0s}
  - {targetNamespace: demo, preset: metal3}
  - {targetNamespace: demo, selector: {}}
  - {targetNamespace: demo, selector: {matchExpressions: [{key: a, operator: DoesNotExist}]}}
# Merge patches of each spec.
changes:
  aws:
    spec:
      infraID: demo-x7k2p
      clusterID: c0ffee
      clusterName: demo
      baseDomain: example.com
      metadataConfigMapRef: {name: m}
      platform: {aws: {region: us-east-1, hostedZoneRole: "arn:aws:iam::222222222222:role/dns"}}
    accepted:
      - {dryRun: true, suspend: true, keep: [a], ownerTags: [a=b], skipKinds: [a], liftProtection: true, deleteBackups: true}
      - {expectAccount: "1", timeout: 1h30m0.5s, runner: Job}
      - {platform: {aws: {credentialsSecretRef: {name: other}, credentialsAssumeRole: {roleARN: r, externalID: e}}}}
    rejected:
      - {infraID: other-x7k2p}
      - {clusterID: null}
      - {clusterName: other}
      - {baseDomain: example.org}
      - {metadataConfigMapRef: {key: other.json}}
      - {platform: {aws: {region: us-west-2}}}
      - {platform: {aws: {hostedZoneRole: null}}}
      - {platform: {aws: null, libvirt: {}}}
  openstack:
    spec: {metadataJSONSecretRef: {name: m}, platform: {openstack: {cloud: lab}}}
    accepted:
      - {platform: {openstack: {credentialsSecretRef: {name: other}, certificatesSecretRef: {name: other}}}}
    rejected:
      - {infraID: demo-x7k2p}
      - {metadataJSONSecretRef: {name: other}}
      - {platform: {openstack: {cloud: other}}}
      - {platform: {openstack: null, libvirt: {}}}
  running-libvirt:
    spec: {metadataConfigMapRef: {name: m}, platform: {libvirt: {uri: "qemu+tls://127.0.0.1:1/system"}}}
    status: {phase: Running}
    accepted:
      - {suspend: true, platform: {libvirt: {credentialsSecretRef: {name: other}}}}
    rejected:
      - {runner: Job}
      - {platform: {libvirt: {uri: "qemu+tls://127.0.0.1:1/session"}}}
      - {platform: {libvirt: null, aws: {}}}
