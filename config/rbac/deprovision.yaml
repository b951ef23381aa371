apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: teardown-deprovision
rules:
  - apiGroups: [teardown.dev]
    resources: [clusterdeprovisions]
    verbs: [get, list, watch]
  - apiGroups: [teardown.dev]
    resources: [clusterdeprovisions/status]
    verbs: [patch]
  # Credentials and metadata.json.
  - apiGroups: [""]
    resources: [secrets, configmaps]
    verbs: [get]
  # Plans that wait for approval, and summaries of what was deleted.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create, patch]
  # runner: Job
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, create, delete]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
  # Why a Job's Pod is refused, or cannot mount its volumes, shows only in events.
  - apiGroups: [""]
    resources: [events]
    verbs: [list]
  # Refusing to destroy the cluster that the operator runs in.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list]
  # Telling a deleted namespace from a deleted resource.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: teardown-deprovision
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: teardown-deprovision}
subjects:
  - {kind: ServiceAccount, name: teardown, namespace: teardown-system}
