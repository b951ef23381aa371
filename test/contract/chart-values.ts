/** Each of the chart's values, but for proxy.secret, which excludes the other two proxies. */
export const EVERY_VALUE = {
  enabled: true,
  image: {
    repository: "registry.example:5000/tools/teardown",
    tag: "1",
    digest: `sha256:${"0a".repeat(32)}`,
    pullPolicy: "Always",
    pullSecrets: ["pull"],
  },
  replicas: 3,
  operator: {
    leaseDurationSeconds: 137,
    concurrency: 5,
    runner: "Job",
    logLevel: "debug",
    ambientCredentialsNamespaces: ["*-ci", "hive"],
    denyAccounts: ["012345678901", "Production: EU #1"],
  },
  hive: { mode: "serve" },
  jobs: {
    image: "registry.example/job:1",
    pullSecrets: ["job-pull"],
    tolerations: ["pool=cleanup:NoSchedule", "*"],
    nodeSelector: { "node-role.kubernetes.io/infra": "" },
    caBundle: { configMap: "job-trust", key: "job.pem" },
    proxySecret: "job-proxy",
  },
  resources: { requests: { cpu: 0.5, memory: "256Mi" }, limits: { cpu: "2", memory: "2Gi" } },
  nodeSelector: { pool: "infra" },
  tolerations: [{ key: "pool", operator: "Exists", effect: "NoExecute", tolerationSeconds: 2_000_000 }],
  affinity: {
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {
        nodeSelectorTerms: [{ matchExpressions: [{ key: "spot", operator: "DoesNotExist" }] }],
      },
    },
  },
  topologySpreadConstraints: [
    { topologyKey: "topology.kubernetes.io/zone", maxSkew: 1, whenUnsatisfiable: "DoNotSchedule" },
  ],
  priorityClassName: "system-cluster-critical",
  proxy: { https: "http://proxy.example:3128", http: "proxy.example:8080", noProxy: ["*.example", "10.0.0.0/8"] },
  caBundle: { configMap: "trust", key: "all.pem" },
  serviceAccount: { annotations: { "eks.amazonaws.com/role-arn": "arn:aws:iam::123456789012:role/teardown" } },
  podLabels: { "azure.workload.identity/use": "true" },
  podAnnotations: { "example.com/note": "a: b" },
  workloadIdentity: {
    aws: { roleARN: "arn:aws:iam::123456789012:role/teardown", audience: "openshift" },
    azure: {
      clientID: "11111111-1111-1111-1111-111111111111",
      tenantID: "22222222-2222-2222-2222-222222222222",
      audience: "entra",
    },
    gcp: { configMap: "google", key: "pool.json", audience: "pool" },
  },
  env: [{ name: "AWS_USE_FIPS_ENDPOINT", value: "true" }],
  volumes: [{ name: "hosts", configMap: { name: "known-hosts" } }],
  volumeMounts: [{ name: "hosts", mountPath: "/etc/ssh" }],
  crds: { install: true },
  rbac: { cleanupNamespaces: ["default"] },
  confirm: { unlockAccounts: ["210987654321"], clusterWideCleanup: true },
  monitoring: {
    serviceMonitor: { enabled: true, labels: { release: "scraper" }, interval: "1m" },
    rules: { enabled: true, labels: { release: "ruler" }, runbookBaseURL: "https://git.example/teardown/" },
    dashboard: { enabled: true, labels: { team: "platform" }, annotations: { grafana_folder: "Fleet" } },
  },
};
