{{- $cleanup := .Values.rbac.cleanupNamespaces }}
{{- range $object := .Files.Get "generated/rbac.yaml" | fromYamlArray }}
{{- range concat (list .metadata) (.subjects | default list) }}
{{- if .namespace }}
{{- $_ := set . "namespace" $.Release.Namespace }}
{{- end }}
{{- end }}

{{- if eq .kind "ServiceAccount" }}
{{- include "teardown.object" (dict "root" $ "object" . "annotations" $.Values.serviceAccount.annotations) }}
{{- else if and (eq .kind "ClusterRoleBinding") (eq .metadata.name "teardown-cleanup") (not (has "*" $cleanup)) }}
{{- $_ := set . "kind" "RoleBinding" }}
{{- range $cleanup }}
{{- $_ := set $object.metadata "namespace" . }}
{{- include "teardown.object" (dict "root" $ "object" $object) }}
{{- end }}
{{- else }}
{{- include "teardown.object" (dict "root" $ "object" .) }}
{{- end }}
{{- end }}
