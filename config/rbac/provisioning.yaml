apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: teardown-provisioning
rules:
  - apiGroups: [teardown.dev]
    resources: [provisionings]
    verbs: [get, list, watch, patch]
  - apiGroups: [teardown.dev]
    resources: [provisionings/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  # Telling an uninstallation from a request to clean up.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [provisionings.teardown.dev]
    verbs: [get]
  # The preset waits for cluster-baremetal-operator's own resource.
  - apiGroups: [metal3.io]
    resources: [provisionings]
    verbs: [list]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [baremetal-operator-validating-webhook-configuration]
    verbs: [get, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: teardown-provisioning
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: teardown-provisioning}
subjects:
  - {kind: ServiceAccount, name: teardown, namespace: teardown-system}
---
# What a Provisioning can remove. Bound with RoleBindings instead, it confines Provisionings to those namespaces.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: teardown-cleanup
rules:
  - apiGroups: [""]
    resources: [secrets, services]
    verbs: [get, list, delete]
  - apiGroups: [apps]
    resources: [deployments, daemonsets]
    verbs: [get, list, delete]
  # Finding who else reads a Secret.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: [list]
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [list]
  # The rest of the metal3 preset.
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [machine-os-images-mirror-config]
    verbs: [get, delete]
  - apiGroups: [monitoring.coreos.com]
    resources: [servicemonitors]
    resourceNames: [metal3-ironic-prometheus-exporter]
    verbs: [get, delete]
  - apiGroups: [monitoring.coreos.com]
    resources: [prometheusrules]
    resourceNames: [metal3-defaults]
    verbs: [get, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: teardown-cleanup
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: teardown-cleanup}
subjects:
  - {kind: ServiceAccount, name: teardown, namespace: teardown-system}
