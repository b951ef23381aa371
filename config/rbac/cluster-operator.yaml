apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: teardown-cluster-operator
rules:
  - apiGroups: [config.openshift.io]
    resources: [clusteroperators]
    resourceNames: [teardown]
    verbs: [get, list, watch]
  - apiGroups: [config.openshift.io]
    resources: [clusteroperators/status]
    resourceNames: [teardown]
    verbs: [patch]
  # RBAC cannot limit a create to one name.
  - apiGroups: [config.openshift.io]
    resources: [clusteroperators]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: teardown-cluster-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: teardown-cluster-operator}
subjects:
  - {kind: ServiceAccount, name: teardown, namespace: teardown-system}
