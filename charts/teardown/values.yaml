# docs/install.md says how to install, and docs/operator.md what each flag does. An unknown key is refused.

image:
  # No image is published, so name the one that you have built and pushed.
  repository: teardown
  # Default: the chart's appVersion. Put a number in quotes, or use --set-string.
  tag: ""
  # sha256:... It wins over the tag.
  digest: ""
  pullPolicy: ""
  # Names of Secrets in the release's namespace. Jobs have their own, below.
  pullSecrets: []

# One leads, and the others stand by.
replicas: 2

operator:
  # How long a dead leader is waited for.
  leaseDurationSeconds: 15
  # The most attempts at work at once.
  concurrency: 20
  # InProcess or Job, for requests that name no runner.
  runner: InProcess
  # debug, info, warn or error.
  logLevel: info
  # The namespaces whose requests may use the operator's own cloud identity. * and ? are wildcards.
  ambientCredentialsNamespaces: []
  # The accounts and projects in which every request is refused. Put numbers in quotes.
  denyAccounts: []

hive:
  # none, dry-run (only plan Hive's requests, as events) or serve. Read docs/hive.md first.
  mode: none

# A Job runs in its request's namespace, so the Secrets and ConfigMaps named here must exist in each of those.
jobs:
  # Default: the operator's.
  image: ""
  pullSecrets: []
  # Each as a taint is written: KEY[=VALUE][:EFFECT].
  tolerations: []
  nodeSelector: {}
  caBundle:
    configMap: ""
    key: ca-bundle.crt
  # Holds HTTPS_PROXY, HTTP_PROXY or NO_PROXY, each in place of the operator's.
  proxySecret: ""

resources:
  requests: {cpu: 50m, memory: 192Mi}
  limits: {memory: 1Gi}

nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}
topologySpreadConstraints:
  - topologyKey: kubernetes.io/hostname
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels:
        app.kubernetes.io/name: teardown
        app.kubernetes.io/component: operator
priorityClassName: ""

# The operator's proxy. Its Jobs get it too, unless it has a password: then give them jobs.proxySecret.
proxy:
  https: ""
  http: ""
  # In place of those two, for a proxy with a password: a Secret in the release's namespace, with the key HTTPS_PROXY
  # and optionally HTTP_PROXY. No other key is used.
  secret: ""
  # What is reached directly. The API server always is.
  noProxy: []

# A ConfigMap in the release's namespace, with CAs that the operator trusts besides the usual ones. Jobs need
# jobs.caBundle.
caBundle:
  configMap: ""
  key: ca-bundle.crt

# Where a webhook or the node supplies a workload identity, as on EKS, AKS and GKE, these select it.
serviceAccount:
  annotations: {}
podLabels: {}
podAnnotations: {}

# Elsewhere the chart projects a ServiceAccount token for each cloud that is set here.
workloadIdentity:
  aws:
    roleARN: ""
    audience: sts.amazonaws.com
  azure:
    clientID: ""
    tenantID: ""
    audience: api://AzureADTokenExchange
  gcp:
    # Holds a credential configuration whose source is the file /var/run/secrets/teardown/gcp-token.
    configMap: ""
    key: credentials.json
    # One that the pool's provider allows.
    audience: ""

# Added to the operator's container and Pod, as Kubernetes writes them.
env: []
volumes: []
volumeMounts: []

crds:
  # Installs and upgrades them. Helm never deletes them, whatever this says.
  install: true

rbac:
  # Where a Provisioning may delete: ["*"] for the whole cluster, names of namespaces that exist, or [] for nowhere.
  cleanupNamespaces: ["*"]

# An upgrade or a takeover that would loosen the installed operator is refused, unless it is confirmed here. Give these
# for that one upgrade: while they stay set, so does the permission.
confirm:
  # The accounts that may leave operator.denyAccounts. Put numbers in quotes, or use --set-string.
  unlockAccounts: []
  # Lets rbac.cleanupNamespaces become ["*"] where the right was confined.
  clusterWideCleanup: false

monitoring:
  # This and the rules need the Prometheus Operator's CRDs. The labels are for your Prometheus's selectors.
  serviceMonitor:
    enabled: false
    labels: {}
    # Default: 30s.
    interval: ""
  rules:
    enabled: false
    labels: {}
    # Where your copy of this project is browsed. Each alert links to docs/troubleshooting.md under it.
    runbookBaseURL: ""
  # A ConfigMap, with the label that Grafana's sidecar looks for.
  dashboard:
    enabled: false
    labels: {}
    annotations: {}
