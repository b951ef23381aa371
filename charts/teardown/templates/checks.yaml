{{- /* The mistakes that values.schema.json cannot see, or could not explain. This prints nothing. */}}

{{- with .Values.proxy }}
{{- if contains "@" (print .https .http) }}
{{- fail "proxy.https or proxy.http has a password, which the Deployment would show. Put it in a Secret, and name that in proxy.secret." }}
{{- end }}
{{- if and .secret (or .https .http) }}
{{- fail "proxy.secret takes the place of proxy.https and proxy.http. Set one or the others." }}
{{- end }}
{{- end }}

{{- with .Values.workloadIdentity }}
{{- if ne (empty .azure.clientID) (empty .azure.tenantID) }}
{{- fail "workloadIdentity.azure needs both clientID and tenantID." }}
{{- end }}
{{- if ne (empty .gcp.configMap) (empty .gcp.audience) }}
{{- fail "workloadIdentity.gcp needs both configMap and audience." }}
{{- end }}
{{- end }}

{{- range $key, $_ := include "teardown.selector" . | fromYaml }}
{{- if hasKey $.Values.podLabels $key }}
{{- fail (printf "podLabels sets %s, by which the Deployment finds its Pods. Leave it out." $key) }}
{{- end }}
{{- end }}

{{- /* The operator reads a proxy variable in lower case only if the one in upper case is unset. */}}
{{- $own := include "teardown.env" . | fromYamlArray }}
{{- range $variable := $own }}
{{- range $.Values.env }}
{{- if and (hasSuffix "_PROXY" $variable.name) (eq (upper .name) $variable.name) }}
{{- fail (printf "env sets %s, and the chart sets %s. Use the values under proxy instead." .name $variable.name) }}
{{- end }}
{{- end }}
{{- end }}

{{- $set := list "POD_NAMESPACE" }}
{{- range concat $own .Values.env }}
{{- if has .name $set }}
{{- fail (printf "env sets %s, which the chart or another entry sets already. Leave it out." .name) }}
{{- end }}
{{- $set = append $set .name }}
{{- end }}

{{- with .Values.rbac.cleanupNamespaces }}
{{- if and (has "*" .) (gt (len .) 1) }}
{{- fail "rbac.cleanupNamespaces has * beside names, so the names would confine nothing. Give one or the other." }}
{{- end }}
{{- end }}

{{- /* Operators in two namespaces would each hold a Lease, and both serve every request. */}}
{{- range (lookup "rbac.authorization.k8s.io/v1" "ClusterRoleBinding" "" "teardown-deprovision").subjects }}
{{- if and (eq .name "teardown") (ne (.namespace | default "") $.Release.Namespace) }}
{{- fail (printf "teardown is installed in the namespace %s already, and a cluster has room for one. Use that namespace, or uninstall it first." .namespace) }}
{{- end }}
{{- end }}

{{- /* Helm removes only what the release has had, so a binding from the manifests would go on granting everything. */}}
{{- if not (has "*" .Values.rbac.cleanupNamespaces) }}
{{- with lookup "rbac.authorization.k8s.io/v1" "ClusterRoleBinding" "" "teardown-cleanup" }}
{{- if ne (dig "metadata" "annotations" "meta.helm.sh/release-name" "" .) $.Release.Name }}
{{- fail "rbac.cleanupNamespaces would confine nothing while an earlier installation's binding exists. Run: kubectl delete clusterrolebinding teardown-cleanup" }}
{{- end }}
{{- end }}
{{- end }}

{{- /* An upgrade or a takeover replaces the flags and bindings, which must not lift a lock or widen a right unnoticed. */}}
{{- $installed := lookup "apps/v1" "Deployment" .Release.Namespace "teardown" }}
{{- $reset := "Helm resets each value that it is not given: pass all of yours with -f, or upgrade with --reuse-values." }}

{{- with $installed }}
{{- $named := concat $.Values.operator.denyAccounts $.Values.confirm.unlockAccounts | join "," | splitList "," }}
{{- range .spec.template.spec.containers }}
{{- range join "\n" .args | replace "--deny-account\n" "--deny-account=" | splitList "\n" }}
{{- if hasPrefix "--deny-account=" . }}
{{- range trimPrefix "--deny-account=" . | splitList "," | compact }}
{{- if not (has . $named) }}
{{- fail (printf "The installed operator denies the account %s, and operator.denyAccounts does not. %s To lift the lock, name the account in confirm.unlockAccounts." . $reset) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{- /* Only * can come from a reset. A namespace in the list is one that somebody has named. */}}
{{- if and $installed (has "*" .Values.rbac.cleanupNamespaces) (not .Values.confirm.clusterWideCleanup) }}
{{- if not (lookup "rbac.authorization.k8s.io/v1" "ClusterRoleBinding" "" "teardown-cleanup") }}
{{- fail (printf "The installed operator's right to clean up is confined, and rbac.cleanupNamespaces would widen it to the whole cluster. List the namespaces there, or [] for none. %s To widen it, set confirm.clusterWideCleanup=true." $reset) }}
{{- end }}
{{- end }}
