# Generated from src/api by `make generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterdeprovisions.teardown.dev
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    helm.sh/resource-policy: keep
spec:
  group: teardown.dev
  names:
    kind: ClusterDeprovision
    listKind: ClusterDeprovisionList
    plural: clusterdeprovisions
    singular: clusterdeprovision
    shortNames:
      - tcd
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: InfraID
          type: string
          jsonPath: .status.target.infraID
        - name: Platform
          type: string
          jsonPath: .status.target.platform
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Deleted
          type: integer
          jsonPath: .status.progress.deleted
        - name: Remaining
          type: integer
          jsonPath: .status.progress.remaining
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Account
          type: string
          jsonPath: .status.target.account
          priority: 1
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                infraID:
                  type: string
                  maxLength: 253
                  description: The identifier in the cluster's tags and names. Optional with metadata.
                clusterID:
                  type: string
                  maxLength: 253
                  description: The cluster's UUID.
                clusterName:
                  type: string
                  maxLength: 253
                  description: With baseDomain, it gives the cluster's DNS domain.
                baseDomain:
                  type: string
                  maxLength: 253
                  description: The domain above the cluster's own.
                metadataConfigMapRef:
                  type: object
                  properties:
                    name:
                      default: ""
                      description: In this namespace. Empty means none.
                      type: string
                      maxLength: 253
                      pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                    key:
                      type: string
                      maxLength: 253
                      description: The key that holds the file. Default metadata.json.
                  description: A ConfigMap with the installer's metadata.json.
                metadataJSONSecretRef:
                  type: object
                  properties:
                    name:
                      default: ""
                      description: In this namespace. Empty means none.
                      type: string
                      maxLength: 253
                      pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                    key:
                      type: string
                      maxLength: 253
                      description: The key that holds the file. Default metadata.json.
                  description: A Secret with the installer's metadata.json.
                platform:
                  type: object
                  properties:
                    aws:
                      type: object
                      properties:
                        region:
                          type: string
                          maxLength: 253
                          description: Optional with metadata.
                        hostedZoneRole:
                          type: string
                          maxLength: 2048
                          description: The role through which a private zone in another account is reached.
                        credentialsSecretRef:
                          type: object
                          properties:
                            name:
                              default: ""
                              description: In this namespace. Empty means none.
                              type: string
                              maxLength: 253
                              pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                          description: A Secret with aws_access_key_id and aws_secret_access_key, or with aws_config.
                        credentialsAssumeRole:
                          type: object
                          properties:
                            roleARN:
                              type: string
                              minLength: 1
                              maxLength: 2048
                            externalID:
                              type: string
                              maxLength: 1224
                          required:
                            - roleARN
                          description: A role that the operator's own identity assumes. It applies when no Secret is named.
                      x-kubernetes-validations:
                        - rule: "has(self.region) ? has(oldSelf.region) && self.region == oldSelf.region : !has(oldSelf.region)"
                          message: region identifies the cluster and is immutable; create a new ClusterDeprovision instead
                        - rule: "has(self.hostedZoneRole) ? has(oldSelf.hostedZoneRole) && self.hostedZoneRole == oldSelf.hostedZoneRole :
                            !has(oldSelf.hostedZoneRole)"
                          message: hostedZoneRole identifies the cluster and is immutable; create a new ClusterDeprovision instead
                    openstack:
                      type: object
                      properties:
                        cloud:
                          type: string
                          maxLength: 253
                          description: The entry in clouds.yaml. Optional with metadata.
                        credentialsSecretRef:
                          type: object
                          properties:
                            name:
                              default: ""
                              description: In this namespace. Empty means none.
                              type: string
                              maxLength: 253
                              pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                          description: A Secret with clouds.yaml, and optionally secure.yaml.
                        certificatesSecretRef:
                          type: object
                          properties:
                            name:
                              default: ""
                              description: In this namespace. Empty means none.
                              type: string
                              maxLength: 253
                              pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                          description: A Secret whose keys hold the CA certificates to trust.
                      x-kubernetes-validations:
                        - rule: "has(self.cloud) ? has(oldSelf.cloud) && self.cloud == oldSelf.cloud : !has(oldSelf.cloud)"
                          message: cloud identifies the cluster and is immutable; create a new ClusterDeprovision instead
                    libvirt:
                      type: object
                      properties:
                        uri:
                          type: string
                          maxLength: 2048
                          description: The connection URI. Optional with metadata.
                        credentialsSecretRef:
                          type: object
                          properties:
                            name:
                              default: ""
                              description: In this namespace. Empty means none.
                              type: string
                              maxLength: 253
                              pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                          description: A Secret with the keys or certificates of the connection.
                      x-kubernetes-validations:
                        - rule: "has(self.uri) ? has(oldSelf.uri) && self.uri == oldSelf.uri : !has(oldSelf.uri)"
                          message: uri identifies the cluster and is immutable; create a new ClusterDeprovision instead
                    vsphere:
                      type: object
                      properties:
                        vCenters:
                          maxItems: 16
                          type: array
                          items:
                            type: string
                            maxLength: 253
                          description: The host of each vCenter. Optional with metadata.
                        vCenter:
                          type: string
                          maxLength: 253
                          description: The older form of vCenters.
                        credentialsSecretRef:
                          type: object
                          properties:
                            name:
                              default: ""
                              description: In this namespace. Empty means none.
                              type: string
                              maxLength: 253
                              pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                          description: A Secret with username and password, or with a list of vCenters.
                        certificatesSecretRef:
                          type: object
                          properties:
                            name:
                              default: ""
                              description: In this namespace. Empty means none.
                              type: string
                              maxLength: 253
                              pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                          description: A Secret whose keys hold the CA certificates to trust.
                      x-kubernetes-validations:
                        - rule: "has(self.vCenters) ? has(oldSelf.vCenters) && self.vCenters == oldSelf.vCenters : !has(oldSelf.vCenters)"
                          message: vCenters identifies the cluster and is immutable; create a new ClusterDeprovision instead
                        - rule: "has(self.vCenter) ? has(oldSelf.vCenter) && self.vCenter == oldSelf.vCenter : !has(oldSelf.vCenter)"
                          message: vCenter identifies the cluster and is immutable; create a new ClusterDeprovision instead
                    azure:
                      type: object
                      properties:
                        cloudName:
                          type: string
                          maxLength: 253
                          description: One of AzurePublicCloud, AzureUSGovernmentCloud, AzureChinaCloud. Default the first.
                        resourceGroupName:
                          type: string
                          maxLength: 253
                          description: "The cluster's resource group. Default: the one with its tag."
                        baseDomainResourceGroupName:
                          type: string
                          maxLength: 253
                          description: The resource group of the public zone.
                        credentialsSecretRef:
                          type: object
                          properties:
                            name:
                              default: ""
                              description: In this namespace. Empty means none.
                              type: string
                              maxLength: 253
                              pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                          description: A Secret with osServicePrincipal.json, which has a clientSecret.
                      x-kubernetes-validations:
                        - rule: "has(self.cloudName) ? has(oldSelf.cloudName) && self.cloudName == oldSelf.cloudName : !has(oldSelf.cloudName)"
                          message: cloudName identifies the cluster and is immutable; create a new ClusterDeprovision instead
                        - rule: "has(self.resourceGroupName) ? has(oldSelf.resourceGroupName) && self.resourceGroupName ==
                            oldSelf.resourceGroupName : !has(oldSelf.resourceGroupName)"
                          message: resourceGroupName identifies the cluster and is immutable; create a new ClusterDeprovision instead
                        - rule: "has(self.baseDomainResourceGroupName) ? has(oldSelf.baseDomainResourceGroupName) &&
                            self.baseDomainResourceGroupName == oldSelf.baseDomainResourceGroupName :
                            !has(oldSelf.baseDomainResourceGroupName)"
                          message: baseDomainResourceGroupName identifies the cluster and is immutable; create a new ClusterDeprovision instead
                    gcp:
                      type: object
                      properties:
                        projectID:
                          type: string
                          maxLength: 253
                          description: "The cluster's project. Default: the metadata's, or else that of the key."
                        region:
                          type: string
                          maxLength: 253
                          description: Optional. Every region is searched.
                        networkProjectID:
                          type: string
                          maxLength: 253
                          description: The host project of a shared VPC.
                        privateZoneProjectID:
                          type: string
                          maxLength: 253
                          description: The project of the private zone, if that is neither the cluster's nor the host project.
                        ccoctlName:
                          type: string
                          maxLength: 253
                          description: Also deletes what ccoctl made with this --name.
                        credentialsSecretRef:
                          type: object
                          properties:
                            name:
                              default: ""
                              description: In this namespace. Empty means none.
                              type: string
                              maxLength: 253
                              pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                          description: A Secret with osServiceAccount.json, the key of a service account.
                      x-kubernetes-validations:
                        - rule: "has(self.projectID) ? has(oldSelf.projectID) && self.projectID == oldSelf.projectID : !has(oldSelf.projectID)"
                          message: projectID identifies the cluster and is immutable; create a new ClusterDeprovision instead
                        - rule: "has(self.region) ? has(oldSelf.region) && self.region == oldSelf.region : !has(oldSelf.region)"
                          message: region identifies the cluster and is immutable; create a new ClusterDeprovision instead
                        - rule: "has(self.networkProjectID) ? has(oldSelf.networkProjectID) && self.networkProjectID == oldSelf.networkProjectID :
                            !has(oldSelf.networkProjectID)"
                          message: networkProjectID identifies the cluster and is immutable; create a new ClusterDeprovision instead
                        - rule: "has(self.privateZoneProjectID) ? has(oldSelf.privateZoneProjectID) && self.privateZoneProjectID ==
                            oldSelf.privateZoneProjectID : !has(oldSelf.privateZoneProjectID)"
                          message: privateZoneProjectID identifies the cluster and is immutable; create a new ClusterDeprovision instead
                        - rule: "has(self.ccoctlName) ? has(oldSelf.ccoctlName) && self.ccoctlName == oldSelf.ccoctlName :
                            !has(oldSelf.ccoctlName)"
                          message: ccoctlName identifies the cluster and is immutable; create a new ClusterDeprovision instead
                  description: Exactly one.
                  x-kubernetes-validations:
                    - rule: "[has(self.aws), has(self.openstack), has(self.libvirt), has(self.vsphere), has(self.azure),
                        has(self.gcp)].exists_one(given, given)"
                      message: set exactly one of aws, openstack, libvirt, vsphere, azure and gcp
                    - rule: has(self.aws) == has(oldSelf.aws) && has(self.openstack) == has(oldSelf.openstack) && has(self.libvirt) ==
                        has(oldSelf.libvirt) && has(self.vsphere) == has(oldSelf.vsphere) && has(self.azure) ==
                        has(oldSelf.azure) && has(self.gcp) == has(oldSelf.gcp)
                      message: the platform identifies the cluster and is immutable; create a new ClusterDeprovision instead
                dryRun:
                  default: false
                  description: Only writes the plan to the status.
                  type: boolean
                suspend:
                  default: false
                  description: Cancels the run, and holds it.
                  type: boolean
                keep:
                  description: What to leave, with what it uses. Each is a kind, an ID or tag:K[=V].
                  maxItems: 256
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 1024
                ownerTags:
                  description: More identifiers, each K=V[,K=V]. All the pairs of one must match.
                  maxItems: 256
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 1024
                skipKinds:
                  description: Kinds that are not listed, and do not stand in the way of success.
                  maxItems: 256
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 1024
                liftProtection:
                  description: Turns off termination or deletion protection on owned resources.
                  type: boolean
                deleteBackups:
                  description: Deletes what a backup tool has made or restored.
                  type: boolean
                expectAccount:
                  description: Refuses credentials of any other account or project.
                  type: string
                  minLength: 1
                  maxLength: 253
                timeout:
                  default: 1h
                  description: The deadline of one attempt.
                  type: string
                  maxLength: 32
                  pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                  x-kubernetes-validations:
                    - rule: duration(self) >= duration('1s')
                      message: must be a duration of at least 1s, such as 90m
                exact:
                  description: Deletes nothing that the plan does not list, even if it holds no data.
                  type: boolean
                requireClean:
                  description: Refuses if anything would be blocked or unchecked.
                  type: boolean
                checkPermissions:
                  description: Refuses if the plan needs an action that the credentials lack.
                  type: boolean
                runner:
                  type: string
                  enum:
                    - InProcess
                    - Job
                  description: "Where attempts run. Default: the operator's --runner."
                approval:
                  type: string
                  enum:
                    - Automatic
                    - Manual
                  description: "Manual: stops at Planned until approvedPlan names the plan. Default Automatic."
                approvedPlan:
                  type: string
                  maxLength: 253
                  description: The status.planID that is to be carried out. It implies Manual.
                sweep:
                  type: object
                  properties:
                    olderThan:
                      type: string
                      maxLength: 32
                      pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h|d))+$
                      description: Spares a cluster that is younger, such as 2d.
                    includeUndated:
                      type: boolean
                      description: Counts remains that carry no date as old.
                    excludeTags:
                      maxItems: 64
                      type: array
                      items:
                        type: string
                        minLength: 1
                        maxLength: 512
                      description: Spares a cluster that has any of these tags, each K or K=V.
                    deleteData:
                      type: boolean
                      description: Also takes a cluster of which only data is left.
                    needsMark:
                      type: boolean
                      description: Spares a cluster that lacks teardown.dev/sweep-after.
                  required:
                    - olderThan
                  description: "Set by a Sweep: each attempt checks this again, and leaves marked data."
              required:
                - platform
              x-kubernetes-validations:
                - rule: (has(self.infraID) && size(self.infraID) > 0) || (has(self.metadataConfigMapRef) &&
                    size(self.metadataConfigMapRef.name) > 0) || (has(self.metadataJSONSecretRef) &&
                    size(self.metadataJSONSecretRef.name) > 0)
                  message: name the cluster with infraID, metadataConfigMapRef or metadataJSONSecretRef
                - rule: "!((has(self.metadataConfigMapRef) && size(self.metadataConfigMapRef.name) > 0) &&
                    (has(self.metadataJSONSecretRef) && size(self.metadataJSONSecretRef.name) > 0))"
                  message: set only one of metadataConfigMapRef and metadataJSONSecretRef
                - rule: "!has(self.platform.aws) || (has(self.platform.aws.region) && size(self.platform.aws.region) > 0) ||
                    (has(self.metadataConfigMapRef) && size(self.metadataConfigMapRef.name) > 0) ||
                    (has(self.metadataJSONSecretRef) && size(self.metadataJSONSecretRef.name) > 0)"
                  message: platform.aws.region is required unless metadata is named
                - rule: "!has(self.platform.openstack) || (has(self.platform.openstack.cloud) && size(self.platform.openstack.cloud) > 0)
                    || (has(self.metadataConfigMapRef) && size(self.metadataConfigMapRef.name) > 0) ||
                    (has(self.metadataJSONSecretRef) && size(self.metadataJSONSecretRef.name) > 0)"
                  message: platform.openstack.cloud is required unless metadata is named
                - rule: "!has(self.platform.libvirt) || (has(self.platform.libvirt.uri) && size(self.platform.libvirt.uri) > 0) ||
                    (has(self.metadataConfigMapRef) && size(self.metadataConfigMapRef.name) > 0) ||
                    (has(self.metadataJSONSecretRef) && size(self.metadataJSONSecretRef.name) > 0)"
                  message: platform.libvirt.uri is required unless metadata is named
                - rule: "!has(self.platform.vsphere) || (has(self.platform.vsphere.vCenters) && size(self.platform.vsphere.vCenters) > 0)
                    || (has(self.platform.vsphere.vCenter) && size(self.platform.vsphere.vCenter) > 0) ||
                    (has(self.metadataConfigMapRef) && size(self.metadataConfigMapRef.name) > 0) ||
                    (has(self.metadataJSONSecretRef) && size(self.metadataJSONSecretRef.name) > 0)"
                  message: platform.vsphere.vCenters is required unless metadata is named
                - rule: "has(self.infraID) ? has(oldSelf.infraID) && self.infraID == oldSelf.infraID : !has(oldSelf.infraID)"
                  message: infraID identifies the cluster and is immutable; create a new ClusterDeprovision instead
                - rule: "has(self.clusterID) ? has(oldSelf.clusterID) && self.clusterID == oldSelf.clusterID : !has(oldSelf.clusterID)"
                  message: clusterID identifies the cluster and is immutable; create a new ClusterDeprovision instead
                - rule: "has(self.clusterName) ? has(oldSelf.clusterName) && self.clusterName == oldSelf.clusterName :
                    !has(oldSelf.clusterName)"
                  message: clusterName identifies the cluster and is immutable; create a new ClusterDeprovision instead
                - rule: "has(self.baseDomain) ? has(oldSelf.baseDomain) && self.baseDomain == oldSelf.baseDomain :
                    !has(oldSelf.baseDomain)"
                  message: baseDomain identifies the cluster and is immutable; create a new ClusterDeprovision instead
                - rule: "has(self.metadataConfigMapRef) ? has(oldSelf.metadataConfigMapRef) && self.metadataConfigMapRef ==
                    oldSelf.metadataConfigMapRef : !has(oldSelf.metadataConfigMapRef)"
                  message: metadataConfigMapRef identifies the cluster and is immutable; create a new ClusterDeprovision instead
                - rule: "has(self.metadataJSONSecretRef) ? has(oldSelf.metadataJSONSecretRef) && self.metadataJSONSecretRef ==
                    oldSelf.metadataJSONSecretRef : !has(oldSelf.metadataJSONSecretRef)"
                  message: metadataJSONSecretRef identifies the cluster and is immutable; create a new ClusterDeprovision instead
            status:
              default:
                observedGeneration: -1
              type: object
              properties:
                completed:
                  type: boolean
                  description: True once the cluster is verified gone. It is final.
                phase:
                  type: string
                  enum:
                    - Pending
                    - Planned
                    - Running
                    - Blocked
                    - Completed
                observedGeneration:
                  default: -1
                  description: The generation that this status describes. It is -1 until the operator has seen the resource.
                  type: integer
                target:
                  type: object
                  properties:
                    platform:
                      type: string
                    infraID:
                      type: string
                    clusterName:
                      type: string
                    clusterID:
                      type: string
                    region:
                      type: string
                    cloud:
                      type: string
                    uri:
                      type: string
                    vCenters:
                      type: string
                    cloudName:
                      type: string
                    projectID:
                      type: string
                    account:
                      type: string
                      description: The account or project, once resources are seen in it.
                    digest:
                      type: string
                      description: "Covers the whole target: also its owner tags, domain and endpoints."
                  required:
                    - platform
                    - digest
                  description: What the spec resolved to at the first plan or run. No other is accepted.
                startedAt:
                  type: string
                  format: date-time
                  pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
                  description: When the first attempt began to delete.
                planID:
                  type: string
                  description: "With manual approval: the plan that spec.approvedPlan must name."
                planRef:
                  type: object
                  properties:
                    name:
                      type: string
                      description: A ConfigMap in this namespace.
                    parts:
                      type: integer
                      description: How many ConfigMaps it takes. Each has the label teardown.dev/document with that name.
                  required:
                    - name
                    - parts
                  description: The whole of that plan, under the key plan.json.
                recordRef:
                  type: object
                  properties:
                    name:
                      type: string
                      description: A ConfigMap in this namespace.
                    parts:
                      type: integer
                      description: How many ConfigMaps it takes. Each has the label teardown.dev/document with that name.
                  required:
                    - name
                    - parts
                  description: All that the attempts have deleted, under the key record.json.
                rejectedInputs:
                  type: string
                  description: The versions of the Secrets whose password was rejected. Nothing is tried until one changes.
                progress:
                  type: object
                  properties:
                    total:
                      type: integer
                    deleted:
                      type: integer
                    remaining:
                      type: integer
                  required:
                    - total
                    - deleted
                    - remaining
                plan:
                  type: array
                  items:
                    type: object
                    properties:
                      kind:
                        type: string
                      count:
                        type: integer
                      category:
                        type: string
                        description: data, machines, network, identity, dns or other.
                      sample:
                        type: array
                        items:
                          type: object
                          properties:
                            id:
                              type: string
                            name:
                              type: string
                            evidence:
                              type: string
                            sizeBytes:
                              type: integer
                            pvc:
                              type: string
                              description: The claim that it was made for, as namespace/name.
                          required:
                            - id
                            - evidence
                    required:
                      - kind
                      - count
                      - sample
                  description: What the last attempt set out to delete, or would.
                kept:
                  type: array
                  items:
                    type: object
                    properties:
                      kind:
                        type: string
                      count:
                        type: integer
                      category:
                        type: string
                        description: data, machines, network, identity, dns or other.
                      sample:
                        type: array
                        items:
                          type: object
                          properties:
                            id:
                              type: string
                            name:
                              type: string
                            evidence:
                              type: string
                            sizeBytes:
                              type: integer
                            pvc:
                              type: string
                              description: The claim that it was made for, as namespace/name.
                          required:
                            - id
                            - evidence
                    required:
                      - kind
                      - count
                      - sample
                  description: What is left on purpose.
                blockers:
                  type: array
                  items:
                    type: object
                    properties:
                      kind:
                        type: string
                      id:
                        type: string
                      name:
                        type: string
                      reason:
                        type: string
                      blockedBy:
                        type: array
                        items:
                          type: object
                          properties:
                            kind:
                              type: string
                            id:
                              type: string
                            name:
                              type: string
                          required:
                            - kind
                            - id
                    required:
                      - kind
                      - id
                      - reason
                      - blockedBy
                  description: The first of the resources that cannot go, and why.
                related:
                  type: array
                  items:
                    type: object
                    properties:
                      kind:
                        type: string
                      id:
                        type: string
                      name:
                        type: string
                      reason:
                        type: string
                    required:
                      - kind
                      - id
                      - reason
                  description: The first of what is left as not provably the cluster's, though it points at it or likely belongs to it.
                relatedCount:
                  type: integer
                  description: How many related resources there are in all.
                unchecked:
                  type: array
                  items:
                    type: object
                    properties:
                      kind:
                        type: string
                      reason:
                        type: string
                    required:
                      - kind
                      - reason
                  description: The kinds that were not listed.
                warnings:
                  type: array
                  items:
                    type: string
                awaiting:
                  type: array
                  items:
                    type: object
                    properties:
                      kind:
                        type: string
                      id:
                        type: string
                      name:
                        type: string
                      reason:
                        type: string
                      since:
                        type: string
                        format: date-time
                        pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
                    required:
                      - kind
                      - id
                      - reason
                      - since
                  description: The resources whose deletion has been waited for longest, why, and since when.
                conditions:
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                      observedGeneration:
                        type: integer
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
          required:
            - spec
          description: A request to remove everything that one cluster owns in a cloud.
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.phase) || oldSelf.status.phase != 'Running' || (has(self.spec.runner)
                ? has(oldSelf.spec.runner) && self.spec.runner == oldSelf.spec.runner : !has(oldSelf.spec.runner))"
              message: spec.runner cannot change during an attempt; set spec.suspend first
