# For --watch-hive and --hive-dry-run. It grants nothing where Hive is not installed.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: teardown-hive
rules:
  - apiGroups: [hive.openshift.io]
    resources: [clusterdeprovisions, clusterdeployments, hiveconfigs]
    verbs: [get, list, watch]
  # The pinned target is an annotation.
  - apiGroups: [hive.openshift.io]
    resources: [clusterdeprovisions, clusterdeprovisions/status]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: teardown-hive
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: teardown-hive}
subjects:
  - {kind: ServiceAccount, name: teardown, namespace: teardown-system}
