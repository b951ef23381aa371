# `kubectl kustomize manifests` at df49914.
apiVersion: v1
kind: Namespace
metadata:
  labels:
    app.kubernetes.io/name: teardown
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
  name: teardown-system
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/name: teardown
  name: clusterdeprovisions.teardown.dev
spec:
  group: teardown.dev
  names:
    kind: ClusterDeprovision
    listKind: ClusterDeprovisionList
    plural: clusterdeprovisions
    shortNames:
    - tcd
    singular: clusterdeprovision
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.target.infraID
      name: InfraID
      type: string
    - jsonPath: .status.target.platform
      name: Platform
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.progress.deleted
      name: Deleted
      type: integer
    - jsonPath: .status.progress.remaining
      name: Remaining
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.target.account
      name: Account
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A request to remove everything that one cluster owns in a cloud.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              baseDomain:
                description: The domain above the cluster's own.
                maxLength: 253
                type: string
              clusterID:
                description: The cluster's UUID.
                maxLength: 253
                type: string
              clusterName:
                description: With baseDomain, it gives the cluster's DNS domain.
                maxLength: 253
                type: string
              deleteBackups:
                description: Deletes the snapshots that a backup tool has marked.
                type: boolean
              dryRun:
                default: false
                description: Only writes the plan to the status.
                type: boolean
              expectAccount:
                description: Refuses credentials of any other AWS account or OpenStack
                  project.
                maxLength: 253
                minLength: 1
                type: string
              infraID:
                description: The identifier in the cluster's tags and names. Optional
                  with metadata.
                maxLength: 253
                type: string
              keep:
                description: What to leave, with what it uses. Each is a kind, an
                  ID or tag:K[=V].
                items:
                  maxLength: 1024
                  minLength: 1
                  type: string
                maxItems: 256
                type: array
              liftProtection:
                description: Turns off termination or deletion protection on owned
                  resources.
                type: boolean
              metadataConfigMapRef:
                description: A ConfigMap with the installer's metadata.json.
                properties:
                  key:
                    description: The key that holds the file. Default metadata.json.
                    maxLength: 253
                    type: string
                  name:
                    default: ""
                    description: In this namespace. Empty means none.
                    maxLength: 253
                    pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                    type: string
                type: object
              metadataJSONSecretRef:
                description: A Secret with the installer's metadata.json.
                properties:
                  key:
                    description: The key that holds the file. Default metadata.json.
                    maxLength: 253
                    type: string
                  name:
                    default: ""
                    description: In this namespace. Empty means none.
                    maxLength: 253
                    pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                    type: string
                type: object
              ownerTags:
                description: More identifiers, each K=V[,K=V]. All the pairs of one
                  must match.
                items:
                  maxLength: 1024
                  minLength: 1
                  type: string
                maxItems: 256
                type: array
              platform:
                description: Exactly one.
                properties:
                  aws:
                    properties:
                      credentialsAssumeRole:
                        description: A role that the operator's own identity assumes.
                          It applies when no Secret is named.
                        properties:
                          externalID:
                            maxLength: 1224
                            type: string
                          roleARN:
                            maxLength: 2048
                            minLength: 1
                            type: string
                        required:
                        - roleARN
                        type: object
                      credentialsSecretRef:
                        description: A Secret with aws_access_key_id and aws_secret_access_key,
                          or with aws_config.
                        properties:
                          name:
                            default: ""
                            description: In this namespace. Empty means none.
                            maxLength: 253
                            pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                            type: string
                        type: object
                      hostedZoneRole:
                        description: The role through which a private zone in another
                          account is reached.
                        maxLength: 2048
                        type: string
                      region:
                        description: Optional with metadata.
                        maxLength: 253
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: region identifies the cluster and is immutable; create
                        a new ClusterDeprovision instead
                      rule: 'has(self.region) ? has(oldSelf.region) && self.region
                        == oldSelf.region : !has(oldSelf.region)'
                    - message: hostedZoneRole identifies the cluster and is immutable;
                        create a new ClusterDeprovision instead
                      rule: 'has(self.hostedZoneRole) ? has(oldSelf.hostedZoneRole)
                        && self.hostedZoneRole == oldSelf.hostedZoneRole : !has(oldSelf.hostedZoneRole)'
                  libvirt:
                    properties:
                      credentialsSecretRef:
                        description: A Secret with the keys or certificates of the
                          connection.
                        properties:
                          name:
                            default: ""
                            description: In this namespace. Empty means none.
                            maxLength: 253
                            pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                            type: string
                        type: object
                      uri:
                        description: The connection URI. Optional with metadata.
                        maxLength: 2048
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: uri identifies the cluster and is immutable; create
                        a new ClusterDeprovision instead
                      rule: 'has(self.uri) ? has(oldSelf.uri) && self.uri == oldSelf.uri
                        : !has(oldSelf.uri)'
                  openstack:
                    properties:
                      certificatesSecretRef:
                        description: A Secret whose keys hold the CA certificates
                          to trust.
                        properties:
                          name:
                            default: ""
                            description: In this namespace. Empty means none.
                            maxLength: 253
                            pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                            type: string
                        type: object
                      cloud:
                        description: The entry in clouds.yaml. Optional with metadata.
                        maxLength: 253
                        type: string
                      credentialsSecretRef:
                        description: A Secret with clouds.yaml, and optionally secure.yaml.
                        properties:
                          name:
                            default: ""
                            description: In this namespace. Empty means none.
                            maxLength: 253
                            pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                            type: string
                        type: object
                    type: object
                    x-kubernetes-validations:
                    - message: cloud identifies the cluster and is immutable; create
                        a new ClusterDeprovision instead
                      rule: 'has(self.cloud) ? has(oldSelf.cloud) && self.cloud ==
                        oldSelf.cloud : !has(oldSelf.cloud)'
                type: object
                x-kubernetes-validations:
                - message: set exactly one of aws, openstack and libvirt
                  rule: '[has(self.aws), has(self.openstack), has(self.libvirt)].exists_one(given,
                    given)'
                - message: the platform identifies the cluster and is immutable; create
                    a new ClusterDeprovision instead
                  rule: has(self.aws) == has(oldSelf.aws) && has(self.openstack) ==
                    has(oldSelf.openstack)
              runner:
                description: 'Where attempts run. Default: the operator''s --runner.'
                enum:
                - InProcess
                - Job
                type: string
              skipKinds:
                description: Kinds that are not listed, and do not stand in the way
                  of success.
                items:
                  maxLength: 1024
                  minLength: 1
                  type: string
                maxItems: 256
                type: array
              suspend:
                default: false
                description: Cancels the run, and holds it.
                type: boolean
              timeout:
                default: 1h
                description: The deadline of one attempt.
                maxLength: 32
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
                x-kubernetes-validations:
                - message: must be a duration of at least 1s, such as 90m
                  rule: duration(self) >= duration('1s')
            required:
            - platform
            type: object
            x-kubernetes-validations:
            - message: name the cluster with infraID, metadataConfigMapRef or metadataJSONSecretRef
              rule: (has(self.infraID) && size(self.infraID) > 0) || (has(self.metadataConfigMapRef)
                && size(self.metadataConfigMapRef.name) > 0) || (has(self.metadataJSONSecretRef)
                && size(self.metadataJSONSecretRef.name) > 0)
            - message: set only one of metadataConfigMapRef and metadataJSONSecretRef
              rule: '!((has(self.metadataConfigMapRef) && size(self.metadataConfigMapRef.name)
                > 0) && (has(self.metadataJSONSecretRef) && size(self.metadataJSONSecretRef.name)
                > 0))'
            - message: platform.aws.region is required unless metadata is named
              rule: '!has(self.platform.aws) || (has(self.platform.aws.region) &&
                size(self.platform.aws.region) > 0) || (has(self.metadataConfigMapRef)
                && size(self.metadataConfigMapRef.name) > 0) || (has(self.metadataJSONSecretRef)
                && size(self.metadataJSONSecretRef.name) > 0)'
            - message: platform.openstack.cloud is required unless metadata is named
              rule: '!has(self.platform.openstack) || (has(self.platform.openstack.cloud)
                && size(self.platform.openstack.cloud) > 0) || (has(self.metadataConfigMapRef)
                && size(self.metadataConfigMapRef.name) > 0) || (has(self.metadataJSONSecretRef)
                && size(self.metadataJSONSecretRef.name) > 0)'
            - message: platform.libvirt.uri is required unless metadata is named
              rule: '!has(self.platform.libvirt) || (has(self.platform.libvirt.uri)
                && size(self.platform.libvirt.uri) > 0) || (has(self.metadataConfigMapRef)
                && size(self.metadataConfigMapRef.name) > 0) || (has(self.metadataJSONSecretRef)
                && size(self.metadataJSONSecretRef.name) > 0)'
            - message: infraID identifies the cluster and is immutable; create a new
                ClusterDeprovision instead
              rule: 'has(self.infraID) ? has(oldSelf.infraID) && self.infraID == oldSelf.infraID
                : !has(oldSelf.infraID)'
            - message: clusterID identifies the cluster and is immutable; create a
                new ClusterDeprovision instead
              rule: 'has(self.clusterID) ? has(oldSelf.clusterID) && self.clusterID
                == oldSelf.clusterID : !has(oldSelf.clusterID)'
            - message: clusterName identifies the cluster and is immutable; create
                a new ClusterDeprovision instead
              rule: 'has(self.clusterName) ? has(oldSelf.clusterName) && self.clusterName
                == oldSelf.clusterName : !has(oldSelf.clusterName)'
            - message: baseDomain identifies the cluster and is immutable; create
                a new ClusterDeprovision instead
              rule: 'has(self.baseDomain) ? has(oldSelf.baseDomain) && self.baseDomain
                == oldSelf.baseDomain : !has(oldSelf.baseDomain)'
            - message: metadataConfigMapRef identifies the cluster and is immutable;
                create a new ClusterDeprovision instead
              rule: 'has(self.metadataConfigMapRef) ? has(oldSelf.metadataConfigMapRef)
                && self.metadataConfigMapRef == oldSelf.metadataConfigMapRef : !has(oldSelf.metadataConfigMapRef)'
            - message: metadataJSONSecretRef identifies the cluster and is immutable;
                create a new ClusterDeprovision instead
              rule: 'has(self.metadataJSONSecretRef) ? has(oldSelf.metadataJSONSecretRef)
                && self.metadataJSONSecretRef == oldSelf.metadataJSONSecretRef : !has(oldSelf.metadataJSONSecretRef)'
          status:
            default:
              observedGeneration: -1
            properties:
              blockers:
                description: The first of the resources that cannot go, and why.
                items:
                  properties:
                    blockedBy:
                      items:
                        properties:
                          id:
                            type: string
                          kind:
                            type: string
                          name:
                            type: string
                        required:
                        - kind
                        - id
                        type: object
                      type: array
                    id:
                      type: string
                    kind:
                      type: string
                    name:
                      type: string
                    reason:
                      type: string
                  required:
                  - kind
                  - id
                  - reason
                  - blockedBy
                  type: object
                type: array
              completed:
                description: True once the cluster is verified gone. It is final.
                type: boolean
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      type: string
                    observedGeneration:
                      type: integer
                    reason:
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              kept:
                description: What is left on purpose.
                items:
                  properties:
                    count:
                      type: integer
                    kind:
                      type: string
                    sample:
                      items:
                        properties:
                          evidence:
                            type: string
                          id:
                            type: string
                          name:
                            type: string
                        required:
                        - id
                        - evidence
                        type: object
                      type: array
                  required:
                  - kind
                  - count
                  - sample
                  type: object
                type: array
              observedGeneration:
                default: -1
                description: The generation that this status describes. It is -1 until
                  the operator has seen the resource.
                type: integer
              phase:
                enum:
                - Pending
                - Planned
                - Running
                - Blocked
                - Completed
                type: string
              plan:
                description: What the last attempt set out to delete, or would.
                items:
                  properties:
                    count:
                      type: integer
                    kind:
                      type: string
                    sample:
                      items:
                        properties:
                          evidence:
                            type: string
                          id:
                            type: string
                          name:
                            type: string
                        required:
                        - id
                        - evidence
                        type: object
                      type: array
                  required:
                  - kind
                  - count
                  - sample
                  type: object
                type: array
              progress:
                properties:
                  deleted:
                    type: integer
                  remaining:
                    type: integer
                  total:
                    type: integer
                required:
                - total
                - deleted
                - remaining
                type: object
              target:
                description: What the spec resolved to at the first plan or run. No
                  other is accepted.
                properties:
                  account:
                    description: The AWS account or OpenStack project, once resources
                      are seen in it.
                    type: string
                  cloud:
                    type: string
                  clusterID:
                    type: string
                  clusterName:
                    type: string
                  digest:
                    description: 'Covers the whole target: also its owner tags, domain
                      and endpoints.'
                    type: string
                  infraID:
                    type: string
                  platform:
                    type: string
                  region:
                    type: string
                  uri:
                    type: string
                required:
                - platform
                - digest
                type: object
              unchecked:
                description: The kinds that were not listed.
                items:
                  properties:
                    kind:
                      type: string
                    reason:
                      type: string
                  required:
                  - kind
                  - reason
                  type: object
                type: array
              warnings:
                items:
                  type: string
                type: array
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: spec.runner cannot change during an attempt; set spec.suspend first
          rule: '!has(oldSelf.status) || !has(oldSelf.status.phase) || oldSelf.status.phase
            != ''Running'' || (has(self.spec.runner) ? has(oldSelf.spec.runner) &&
            self.spec.runner == oldSelf.spec.runner : !has(oldSelf.spec.runner))'
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/name: teardown
  name: provisionings.teardown.dev
spec:
  group: teardown.dev
  names:
    kind: Provisioning
    listKind: ProvisioningList
    plural: provisionings
    shortNames:
    - tprov
    singular: provisioning
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.targetNamespace
      name: Target
      type: string
    - jsonPath: .status.total
      name: Objects
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A set of objects in one namespace. Deleting this resource deletes
          them.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              preset:
                description: 'metal3: all that cluster-baremetal-operator creates.'
                enum:
                - metal3
                type: string
              resources:
                description: Objects by exact name.
                items:
                  properties:
                    kind:
                      enum:
                      - Secret
                      - Deployment
                      - Service
                      - DaemonSet
                      type: string
                    name:
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                maxItems: 500
                type: array
              selector:
                description: Selects Secrets, Deployments, Services and DaemonSets
                  by label.
                properties:
                  matchExpressions:
                    items:
                      properties:
                        key:
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                          type: string
                        operator:
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          items:
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                            type: string
                          maxItems: 64
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - message: In and NotIn need values; Exists and DoesNotExist
                          take none
                        rule: (has(self.values) && size(self.values) > 0) == (self.operator
                          in ['In', 'NotIn'])
                    maxItems: 32
                    type: array
                  matchLabels:
                    additionalProperties:
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                      type: string
                    type: object
                type: object
                x-kubernetes-validations:
                - message: the selector must not be empty or only exclude, since it
                    would match unrelated objects
                  rule: (has(self.matchLabels) && size(self.matchLabels) > 0) || (has(self.matchExpressions)
                    && self.matchExpressions.exists(e, e.operator in ['In', 'Exists']))
              targetNamespace:
                description: The namespace of the objects.
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                type: string
            required:
            - targetNamespace
            type: object
            x-kubernetes-validations:
            - message: the metal3 preset is valid only with targetNamespace openshift-machine-api,
                since it names pull-secret
              rule: '!has(self.preset) || self.targetNamespace == ''openshift-machine-api'''
          status:
            default:
              observedGeneration: -1
            properties:
              blockers:
                description: The first of those that cannot go now, and why.
                items:
                  properties:
                    kind:
                      type: string
                    name:
                      type: string
                    reason:
                      type: string
                  required:
                  - kind
                  - name
                  - reason
                  type: object
                type: array
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      type: string
                    observedGeneration:
                      type: integer
                    reason:
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              kept:
                description: The first of the objects that match, but stay on purpose.
                items:
                  properties:
                    kind:
                      type: string
                    name:
                      type: string
                    reason:
                      type: string
                  required:
                  - kind
                  - name
                  - reason
                  type: object
                type: array
              missing:
                description: The entries of spec.resources that do not exist.
                items:
                  properties:
                    kind:
                      type: string
                    name:
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                type: array
              observedGeneration:
                default: -1
                description: The generation that this status describes. It is -1 until
                  the operator has seen the resource.
                type: integer
              preview:
                description: The first of the objects that are to be removed.
                items:
                  properties:
                    kind:
                      type: string
                    name:
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                type: array
              total:
                description: How many objects are to be removed, blocked ones included.
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/name: teardown
  name: teardown
  namespace: teardown-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: teardown
  name: teardown-leader-election
  namespace: teardown-system
rules:
- apiGroups:
  - coordination.k8s.io
  resourceNames:
  - teardown
  resources:
  - leases
  verbs:
  - get
  - update
  - patch
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: teardown
  name: teardown-cleanup
rules:
- apiGroups:
  - ""
  resources:
  - secrets
  - services
  verbs:
  - get
  - list
  - delete
- apiGroups:
  - apps
  resources:
  - deployments
  - daemonsets
  verbs:
  - get
  - list
  - delete
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - list
- apiGroups:
  - apps
  resources:
  - statefulsets
  verbs:
  - list
- apiGroups:
  - batch
  resources:
  - cronjobs
  verbs:
  - list
- apiGroups:
  - ""
  resourceNames:
  - machine-os-images-mirror-config
  resources:
  - configmaps
  verbs:
  - get
  - delete
- apiGroups:
  - monitoring.coreos.com
  resourceNames:
  - metal3-ironic-prometheus-exporter
  resources:
  - servicemonitors
  verbs:
  - get
  - delete
- apiGroups:
  - monitoring.coreos.com
  resourceNames:
  - metal3-defaults
  resources:
  - prometheusrules
  verbs:
  - get
  - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: teardown
  name: teardown-cluster-operator
rules:
- apiGroups:
  - config.openshift.io
  resourceNames:
  - teardown
  resources:
  - clusteroperators
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - config.openshift.io
  resourceNames:
  - teardown
  resources:
  - clusteroperators/status
  verbs:
  - patch
- apiGroups:
  - config.openshift.io
  resources:
  - clusteroperators
  verbs:
  - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: teardown
  name: teardown-deprovision
rules:
- apiGroups:
  - teardown.dev
  resources:
  - clusterdeprovisions
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - teardown.dev
  resources:
  - clusterdeprovisions/status
  verbs:
  - patch
- apiGroups:
  - ""
  resources:
  - secrets
  - configmaps
  verbs:
  - get
- apiGroups:
  - batch
  resources:
  - jobs
  verbs:
  - get
  - list
  - watch
  - create
  - delete
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - list
- apiGroups:
  - ""
  resources:
  - nodes
  verbs:
  - list
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: teardown
  name: teardown-hive
rules:
- apiGroups:
  - hive.openshift.io
  resources:
  - clusterdeprovisions
  - clusterdeployments
  - hiveconfigs
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - hive.openshift.io
  resources:
  - clusterdeprovisions
  - clusterdeprovisions/status
  verbs:
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: teardown
  name: teardown-provisioning
rules:
- apiGroups:
  - teardown.dev
  resources:
  - provisionings
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - teardown.dev
  resources:
  - provisionings/status
  verbs:
  - patch
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - provisionings.teardown.dev
  resources:
  - customresourcedefinitions
  verbs:
  - get
- apiGroups:
  - metal3.io
  resources:
  - provisionings
  verbs:
  - list
- apiGroups:
  - admissionregistration.k8s.io
  resourceNames:
  - baremetal-operator-validating-webhook-configuration
  resources:
  - validatingwebhookconfigurations
  verbs:
  - get
  - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: teardown
  name: teardown-leader-election
  namespace: teardown-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: teardown-leader-election
subjects:
- kind: ServiceAccount
  name: teardown
  namespace: teardown-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: teardown
  name: teardown-cleanup
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: teardown-cleanup
subjects:
- kind: ServiceAccount
  name: teardown
  namespace: teardown-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: teardown
  name: teardown-cluster-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: teardown-cluster-operator
subjects:
- kind: ServiceAccount
  name: teardown
  namespace: teardown-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: teardown
  name: teardown-deprovision
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: teardown-deprovision
subjects:
- kind: ServiceAccount
  name: teardown
  namespace: teardown-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: teardown
  name: teardown-hive
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: teardown-hive
subjects:
- kind: ServiceAccount
  name: teardown
  namespace: teardown-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: teardown
  name: teardown-provisioning
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: teardown-provisioning
subjects:
- kind: ServiceAccount
  name: teardown
  namespace: teardown-system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: teardown
  name: teardown
  namespace: teardown-system
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/component: operator
      app.kubernetes.io/name: teardown
  template:
    metadata:
      labels:
        app.kubernetes.io/component: operator
        app.kubernetes.io/name: teardown
    spec:
      containers:
      - args:
        - operator
        - --namespace=$(POD_NAMESPACE)
        - --health-address=:8081
        - --metrics-address=:8080
        env:
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        image: teardown:0.1.0
        livenessProbe:
          httpGet:
            path: /healthz
            port: health
          initialDelaySeconds: 10
          timeoutSeconds: 5
        name: operator
        ports:
        - containerPort: 8080
          name: metrics
        - containerPort: 8081
          name: health
        readinessProbe:
          httpGet:
            path: /readyz
            port: health
          periodSeconds: 5
          timeoutSeconds: 5
        resources:
          limits:
            memory: 1Gi
          requests:
            cpu: 50m
            memory: 192Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /tmp
          name: tmp
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: teardown
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app.kubernetes.io/component: operator
            app.kubernetes.io/name: teardown
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
      volumes:
      - emptyDir:
          medium: Memory
          sizeLimit: 16Mi
        name: tmp
