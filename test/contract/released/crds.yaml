# config/crd at df49914, without descriptions, CEL rules and the patterns of times.
clusterdeprovisions.teardown.dev:
  group: teardown.dev
  names:
    kind: ClusterDeprovision
    listKind: ClusterDeprovisionList
    plural: clusterdeprovisions
    singular: clusterdeprovision
    shortNames: [tcd]
  scope: Namespaced
  version:
    name: v1alpha1
    subresources: {status: {}}
    additionalPrinterColumns:
      - {name: InfraID, type: string, jsonPath: .status.target.infraID}
      - {name: Platform, type: string, jsonPath: .status.target.platform}
      - {name: Phase, type: string, jsonPath: .status.phase}
      - {name: Deleted, type: integer, jsonPath: .status.progress.deleted}
      - {name: Remaining, type: integer, jsonPath: .status.progress.remaining}
      - name: Reason
        type: string
        jsonPath: .status.conditions[?(@.type=="Ready")].reason
      - {name: Account, type: string, jsonPath: .status.target.account, priority: 1}
      - name: Message
        type: string
        jsonPath: .status.conditions[?(@.type=="Ready")].message
        priority: 1
      - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            type: object
            properties:
              infraID: {type: string, maxLength: 253}
              clusterID: {type: string, maxLength: 253}
              clusterName: {type: string, maxLength: 253}
              baseDomain: {type: string, maxLength: 253}
              metadataConfigMapRef:
                type: object
                properties:
                  name:
                    default: ""
                    type: string
                    maxLength: 253
                    pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                  key: {type: string, maxLength: 253}
              metadataJSONSecretRef:
                type: object
                properties:
                  name:
                    default: ""
                    type: string
                    maxLength: 253
                    pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                  key: {type: string, maxLength: 253}
              platform:
                type: object
                properties:
                  aws:
                    type: object
                    properties:
                      region: {type: string, maxLength: 253}
                      credentialsSecretRef:
                        type: object
                        properties:
                          name:
                            default: ""
                            type: string
                            maxLength: 253
                            pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                      credentialsAssumeRole:
                        type: object
                        properties:
                          roleARN: {type: string, minLength: 1, maxLength: 2048}
                          externalID: {type: string, maxLength: 1224}
                        required: [roleARN]
                      hostedZoneRole: {type: string, maxLength: 2048}
                  openstack:
                    type: object
                    properties:
                      cloud: {type: string, maxLength: 253}
                      credentialsSecretRef:
                        type: object
                        properties:
                          name:
                            default: ""
                            type: string
                            maxLength: 253
                            pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                      certificatesSecretRef:
                        type: object
                        properties:
                          name:
                            default: ""
                            type: string
                            maxLength: 253
                            pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                  libvirt:
                    type: object
                    properties:
                      uri: {type: string, maxLength: 2048}
                      credentialsSecretRef:
                        type: object
                        properties:
                          name:
                            default: ""
                            type: string
                            maxLength: 253
                            pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
              dryRun: {default: false, type: boolean}
              suspend: {default: false, type: boolean}
              keep:
                maxItems: 256
                type: array
                items: {type: string, minLength: 1, maxLength: 1024}
              ownerTags:
                maxItems: 256
                type: array
                items: {type: string, minLength: 1, maxLength: 1024}
              skipKinds:
                maxItems: 256
                type: array
                items: {type: string, minLength: 1, maxLength: 1024}
              liftProtection: {type: boolean}
              deleteBackups: {type: boolean}
              expectAccount: {type: string, minLength: 1, maxLength: 253}
              timeout:
                default: 1h
                type: string
                maxLength: 32
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
              runner: {type: string, enum: [InProcess, Job]}
            required: [platform]
          status:
            default: {observedGeneration: -1}
            type: object
            properties:
              completed: {type: boolean}
              phase:
                type: string
                enum: [Pending, Planned, Running, Blocked, Completed]
              observedGeneration: {default: -1, type: integer}
              target:
                type: object
                properties:
                  platform: {type: string}
                  infraID: {type: string}
                  clusterName: {type: string}
                  clusterID: {type: string}
                  region: {type: string}
                  cloud: {type: string}
                  uri: {type: string}
                  account: {type: string}
                  digest: {type: string}
                required: [platform, digest]
              progress:
                type: object
                properties:
                  total: {type: integer}
                  deleted: {type: integer}
                  remaining: {type: integer}
                required: [total, deleted, remaining]
              plan:
                type: array
                items:
                  type: object
                  properties:
                    kind: {type: string}
                    count: {type: integer}
                    sample:
                      type: array
                      items:
                        type: object
                        properties:
                          id: {type: string}
                          name: {type: string}
                          evidence: {type: string}
                        required: [id, evidence]
                  required: [kind, count, sample]
              kept:
                type: array
                items:
                  type: object
                  properties:
                    kind: {type: string}
                    count: {type: integer}
                    sample:
                      type: array
                      items:
                        type: object
                        properties:
                          id: {type: string}
                          name: {type: string}
                          evidence: {type: string}
                        required: [id, evidence]
                  required: [kind, count, sample]
              blockers:
                type: array
                items:
                  type: object
                  properties:
                    kind: {type: string}
                    id: {type: string}
                    name: {type: string}
                    reason: {type: string}
                    blockedBy:
                      type: array
                      items:
                        type: object
                        properties:
                          kind: {type: string}
                          id: {type: string}
                          name: {type: string}
                        required: [kind, id]
                  required: [kind, id, reason, blockedBy]
              unchecked:
                type: array
                items:
                  type: object
                  properties: {kind: {type: string}, reason: {type: string}}
                  required: [kind, reason]
              warnings: {type: array, items: {type: string}}
              conditions:
                type: array
                items:
                  type: object
                  properties:
                    type: {type: string}
                    status: {type: string, enum: ["True", "False", Unknown]}
                    reason: {type: string}
                    message: {type: string}
                    lastTransitionTime: {type: string, format: date-time}
                    observedGeneration: {type: integer}
                  required: [type, status, reason, message, lastTransitionTime]
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [type]
        required: [spec]
provisionings.teardown.dev:
  group: teardown.dev
  names:
    kind: Provisioning
    listKind: ProvisioningList
    plural: provisionings
    singular: provisioning
    shortNames: [tprov]
  scope: Cluster
  version:
    name: v1alpha1
    subresources: {status: {}}
    additionalPrinterColumns:
      - {name: Target, type: string, jsonPath: .spec.targetNamespace}
      - {name: Objects, type: integer, jsonPath: .status.total}
      - name: Reason
        type: string
        jsonPath: .status.conditions[?(@.type=="Ready")].reason
      - name: Message
        type: string
        jsonPath: .status.conditions[?(@.type=="Ready")].message
        priority: 1
      - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            type: object
            properties:
              targetNamespace:
                type: string
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
              preset: {type: string, enum: [metal3]}
              resources:
                maxItems: 500
                type: array
                items:
                  type: object
                  properties:
                    kind:
                      type: string
                      enum: [Secret, Deployment, Service, DaemonSet]
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  required: [kind, name]
              selector:
                type: object
                properties:
                  matchLabels:
                    type: object
                    additionalProperties:
                      type: string
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                  matchExpressions:
                    maxItems: 32
                    type: array
                    items:
                      type: object
                      properties:
                        key:
                          type: string
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                        operator: {type: string, enum: [In, NotIn, Exists, DoesNotExist]}
                        values:
                          maxItems: 64
                          type: array
                          items:
                            type: string
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                      required: [key, operator]
            required: [targetNamespace]
          status:
            default: {observedGeneration: -1}
            type: object
            properties:
              observedGeneration: {default: -1, type: integer}
              total: {type: integer}
              preview:
                type: array
                items:
                  type: object
                  properties: {kind: {type: string}, name: {type: string}}
                  required: [kind, name]
              blockers:
                type: array
                items:
                  type: object
                  properties:
                    kind: {type: string}
                    name: {type: string}
                    reason: {type: string}
                  required: [kind, name, reason]
              kept:
                type: array
                items:
                  type: object
                  properties:
                    kind: {type: string}
                    name: {type: string}
                    reason: {type: string}
                  required: [kind, name, reason]
              missing:
                type: array
                items:
                  type: object
                  properties: {kind: {type: string}, name: {type: string}}
                  required: [kind, name]
              conditions:
                type: array
                items:
                  type: object
                  properties:
                    type: {type: string}
                    status: {type: string, enum: ["True", "False", Unknown]}
                    reason: {type: string}
                    message: {type: string}
                    lastTransitionTime: {type: string, format: date-time}
                    observedGeneration: {type: integer}
                  required: [type, status, reason, message, lastTransitionTime]
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [type]
        required: [spec]
