# Generated from src/api by `make generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sweeps.teardown.dev
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    helm.sh/resource-policy: keep
spec:
  group: teardown.dev
  names:
    kind: Sweep
    listKind: SweepList
    plural: sweeps
    singular: sweep
    shortNames:
      - tsweep
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Schedule
          type: string
          jsonPath: .spec.schedule
        - name: DryRun
          type: boolean
          jsonPath: .spec.dryRun
        - name: Found
          type: integer
          jsonPath: .status.found
        - name: Spared
          type: integer
          jsonPath: .status.spared
        - name: Active
          type: integer
          jsonPath: .status.active
        - name: Removed
          type: integer
          jsonPath: .status.removed
        - name: Next
          type: string
          jsonPath: .status.nextSweepTime
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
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
                schedule:
                  type: string
                  minLength: 1
                  maxLength: 253
                  description: Five fields as in cron, or a word such as @daily.
                timeZone:
                  default: UTC
                  description: Of the schedule, such as Europe/Berlin.
                  type: string
                  minLength: 1
                  maxLength: 64
                suspend:
                  default: false
                  description: Starts no sweep. Requests that exist go on.
                  type: boolean
                dryRun:
                  default: true
                  description: Only says in the status what it would do.
                  type: boolean
                places:
                  minItems: 1
                  maxItems: 64
                  type: array
                  items:
                    type: object
                    properties:
                      aws:
                        type: object
                        properties:
                          region:
                            type: string
                            maxLength: 253
                            description: Where to look.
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
                        required:
                          - region
                      openstack:
                        type: object
                        properties:
                          cloud:
                            type: string
                            maxLength: 253
                            description: Where to look.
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
                        required:
                          - cloud
                      libvirt:
                        type: object
                        properties:
                          uri:
                            type: string
                            maxLength: 2048
                            description: Where to look.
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
                        required:
                          - uri
                      vsphere:
                        type: object
                        properties:
                          vCenters:
                            maxItems: 16
                            type: array
                            items:
                              type: string
                              maxLength: 253
                            description: Where to look.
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
                        required:
                          - vCenters
                      azure:
                        type: object
                        properties:
                          cloudName:
                            type: string
                            maxLength: 253
                            description: One of AzurePublicCloud, AzureUSGovernmentCloud, AzureChinaCloud. Default the first.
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
                      gcp:
                        type: object
                        properties:
                          projectID:
                            type: string
                            maxLength: 253
                            description: "The cluster's project. Default: the metadata's, or else that of the key."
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
                      regions:
                        maxItems: 64
                        type: array
                        items:
                          type: string
                          minLength: 1
                          maxLength: 63
                        description: More regions of the same account.
                      allRegions:
                        type: boolean
                        description: Every region of the account.
                      expectAccount:
                        description: Refuses credentials of any other account or project.
                        type: string
                        minLength: 1
                        maxLength: 253
                    x-kubernetes-validations:
                      - rule: "[has(self.aws), has(self.openstack), has(self.libvirt), has(self.vsphere), has(self.azure),
                          has(self.gcp)].exists_one(given, given)"
                        message: set exactly one of aws, openstack, libvirt, vsphere, azure and gcp
                  description: Each is one platform's block, with its Secret.
                match:
                  minItems: 1
                  maxItems: 64
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 253
                  description: Globs, one of which an infraID must match.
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
                grace:
                  type: string
                  maxLength: 32
                  pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h|d))+$
                  description: Tags a cluster at one sweep, and destroys it at one that is this much later.
                maxClusters:
                  default: 10
                  description: Refuses a sweep that would take more.
                  type: integer
                  minimum: 1
                historyLimit:
                  default: 100
                  description: How many completed requests stay, with their summaries.
                  type: integer
                  minimum: 0
                keep:
                  description: What to leave, with what it uses. Each is a kind, an ID or tag:K[=V].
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
              required:
                - schedule
                - places
                - match
                - olderThan
            status:
              default:
                observedGeneration: -1
              type: object
              properties:
                observedGeneration:
                  default: -1
                  description: The generation that this status describes. It is -1 until the operator has seen the resource.
                  type: integer
                lastSweepTime:
                  type: string
                  format: date-time
                  pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
                  description: When the last sweep began.
                nextSweepTime:
                  type: string
                  format: date-time
                  pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
                found:
                  type: integer
                  description: How many clusters matched at the last sweep.
                spared:
                  type: integer
                  description: How many of those it spared.
                active:
                  type: integer
                  description: Its requests that have not completed.
                removed:
                  type: integer
                  description: Its requests that have completed, in all.
                pruned:
                  type: integer
                  description: How many of those the history no longer has.
                clusters:
                  type: array
                  items:
                    type: object
                    properties:
                      infraID:
                        type: string
                      account:
                        type: string
                      region:
                        type: string
                      decision:
                        type: string
                        enum:
                          - planned
                          - requested
                          - marked
                          - spared
                          - failed
                      reason:
                        type: string
                      request:
                        type: string
                        description: The name of its ClusterDeprovision.
                    required:
                      - infraID
                      - decision
                      - reason
                  description: The first 100 of the last sweep, with the spared last.
                unchecked:
                  type: array
                  items:
                    type: string
                  description: What the last sweep could not list.
                warnings:
                  type: array
                  items:
                    type: string
                rejectedInputs:
                  type: array
                  items:
                    type: string
                  description: The versions of the Secrets whose password was rejected. Their places wait until one changes.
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
          description: Looks for leaked clusters on a schedule, and creates a ClusterDeprovision for each.
