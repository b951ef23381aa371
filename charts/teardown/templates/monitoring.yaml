{{- $parts := dict "Service" "serviceMonitor" "ServiceMonitor" "serviceMonitor" "PrometheusRule" "rules" "ConfigMap" "dashboard" }}
{{- range .Files.Get "generated/monitoring.yaml" | fromYamlArray }}
{{- $part := get $parts .kind | get $.Values.monitoring }}
{{- if $part.enabled }}
{{- $_ := set .metadata "namespace" $.Release.Namespace }}

{{- if and (eq .kind "ServiceMonitor") $part.interval }}
{{- range .spec.endpoints }}
{{- $_ := set . "interval" $part.interval }}
{{- end }}
{{- end }}

{{- if $part.runbookBaseURL }}
{{- range .spec.groups }}
{{- range .rules }}
{{- $_ := printf "%s/%s" (trimSuffix "/" $part.runbookBaseURL) .annotations.runbook_url | set .annotations "runbook_url" }}
{{- end }}
{{- end }}
{{- end }}

{{- include "teardown.object" (dict "root" $ "object" . "labels" $part.labels "annotations" $part.annotations) }}
{{- end }}
{{- end }}
