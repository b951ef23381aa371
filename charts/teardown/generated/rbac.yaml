# Generated from config/rbac by `make generate`.
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    name: teardown
    namespace: teardown-system
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    name: teardown-leader-election
    namespace: teardown-system
  rules:
    - apiGroups:
        - coordination.k8s.io
      resources:
        - leases
      resourceNames:
        - teardown
      verbs:
        - get
        - update
        - patch
    - apiGroups:
        - coordination.k8s.io
      resources:
        - leases
      verbs:
        - create
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    name: teardown-leader-election
    namespace: teardown-system
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: teardown-leader-election
  subjects:
    - kind: ServiceAccount
      name: teardown
      namespace: teardown-system
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: teardown-deprovision
  rules:
    - apiGroups:
        - teardown.dev
      resources:
        - clusterdeprovisions
      verbs:
        - get
        - list
        - watch
    - apiGroups:
        - teardown.dev
      resources:
        - clusterdeprovisions/status
      verbs:
        - patch
    - apiGroups:
        - ""
      resources:
        - secrets
        - configmaps
      verbs:
        - get
    - apiGroups:
        - ""
      resources:
        - configmaps
      verbs:
        - create
        - patch
    - apiGroups:
        - batch
      resources:
        - jobs
      verbs:
        - get
        - list
        - watch
        - create
        - delete
    - apiGroups:
        - ""
      resources:
        - pods
      verbs:
        - list
        - watch
    - apiGroups:
        - ""
      resources:
        - events
      verbs:
        - list
    - apiGroups:
        - ""
      resources:
        - nodes
      verbs:
        - list
    - apiGroups:
        - ""
      resources:
        - namespaces
      verbs:
        - get
    - apiGroups:
        - ""
      resources:
        - events
      verbs:
        - create
        - patch
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    name: teardown-deprovision
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: teardown-deprovision
  subjects:
    - kind: ServiceAccount
      name: teardown
      namespace: teardown-system
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: teardown-hive
  rules:
    - apiGroups:
        - hive.openshift.io
      resources:
        - clusterdeprovisions
        - clusterdeployments
        - hiveconfigs
      verbs:
        - get
        - list
        - watch
    - apiGroups:
        - hive.openshift.io
      resources:
        - clusterdeprovisions
        - clusterdeprovisions/status
      verbs:
        - patch
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    name: teardown-hive
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: teardown-hive
  subjects:
    - kind: ServiceAccount
      name: teardown
      namespace: teardown-system
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: teardown-sweep
  rules:
    - apiGroups:
        - teardown.dev
      resources:
        - sweeps
      verbs:
        - get
        - list
        - watch
    - apiGroups:
        - teardown.dev
      resources:
        - sweeps/status
      verbs:
        - patch
    - apiGroups:
        - teardown.dev
      resources:
        - clusterdeprovisions
      verbs:
        - create
        - delete
    - apiGroups:
        - hive.openshift.io
      resources:
        - clusterdeployments
      verbs:
        - list
    - apiGroups:
        - cluster.x-k8s.io
      resources:
        - clusters
      verbs:
        - list
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    name: teardown-sweep
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: teardown-sweep
  subjects:
    - kind: ServiceAccount
      name: teardown
      namespace: teardown-system
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: teardown-provisioning
  rules:
    - apiGroups:
        - teardown.dev
      resources:
        - provisionings
      verbs:
        - get
        - list
        - watch
        - patch
    - apiGroups:
        - teardown.dev
      resources:
        - provisionings/status
      verbs:
        - patch
    - apiGroups:
        - ""
      resources:
        - events
      verbs:
        - create
        - patch
    - apiGroups:
        - apiextensions.k8s.io
      resources:
        - customresourcedefinitions
      resourceNames:
        - provisionings.teardown.dev
      verbs:
        - get
    - apiGroups:
        - metal3.io
      resources:
        - provisionings
      verbs:
        - list
    - apiGroups:
        - admissionregistration.k8s.io
      resources:
        - validatingwebhookconfigurations
      resourceNames:
        - baremetal-operator-validating-webhook-configuration
      verbs:
        - get
        - delete
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    name: teardown-provisioning
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: teardown-provisioning
  subjects:
    - kind: ServiceAccount
      name: teardown
      namespace: teardown-system
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: teardown-cleanup
  rules:
    - apiGroups:
        - ""
      resources:
        - secrets
        - services
      verbs:
        - get
        - list
        - delete
    - apiGroups:
        - apps
      resources:
        - deployments
        - daemonsets
      verbs:
        - get
        - list
        - delete
    - apiGroups:
        - ""
      resources:
        - pods
      verbs:
        - list
    - apiGroups:
        - apps
      resources:
        - statefulsets
      verbs:
        - list
    - apiGroups:
        - batch
      resources:
        - cronjobs
      verbs:
        - list
    - apiGroups:
        - ""
      resources:
        - configmaps
      resourceNames:
        - machine-os-images-mirror-config
      verbs:
        - get
        - delete
    - apiGroups:
        - monitoring.coreos.com
      resources:
        - servicemonitors
      resourceNames:
        - metal3-ironic-prometheus-exporter
      verbs:
        - get
        - delete
    - apiGroups:
        - monitoring.coreos.com
      resources:
        - prometheusrules
      resourceNames:
        - metal3-defaults
      verbs:
        - get
        - delete
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    name: teardown-cleanup
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: teardown-cleanup
  subjects:
    - kind: ServiceAccount
      name: teardown
      namespace: teardown-system
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: teardown-cluster-operator
  rules:
    - apiGroups:
        - config.openshift.io
      resources:
        - clusteroperators
      resourceNames:
        - teardown
      verbs:
        - get
        - list
        - watch
    - apiGroups:
        - config.openshift.io
      resources:
        - clusteroperators/status
      resourceNames:
        - teardown
      verbs:
        - patch
    - apiGroups:
        - config.openshift.io
      resources:
        - clusteroperators
      verbs:
        - create
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    name: teardown-cluster-operator
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: teardown-cluster-operator
  subjects:
    - kind: ServiceAccount
      name: teardown
      namespace: teardown-system
