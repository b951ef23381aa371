apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: teardown-sweep
rules:
  - apiGroups: [teardown.dev]
    resources: [sweeps]
    verbs: [get, list, watch]
  - apiGroups: [teardown.dev]
    resources: [sweeps/status]
    verbs: [patch]
  # One for each leaked cluster. They are deleted when withdrawn, and past the Sweep's historyLimit.
  - apiGroups: [teardown.dev]
    resources: [clusterdeprovisions]
    verbs: [create, delete]
  # A cluster that one of these names is spared.
  - apiGroups: [hive.openshift.io]
    resources: [clusterdeployments]
    verbs: [list]
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: teardown-sweep
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: teardown-sweep}
subjects:
  - {kind: ServiceAccount, name: teardown, namespace: teardown-system}
