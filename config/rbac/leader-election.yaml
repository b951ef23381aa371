apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: teardown-leader-election
  namespace: teardown-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [teardown]
    verbs: [get, update, patch]
  # RBAC cannot limit a create to one name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: teardown-leader-election
  namespace: teardown-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: teardown-leader-election}
subjects:
  - {kind: ServiceAccount, name: teardown, namespace: teardown-system}
