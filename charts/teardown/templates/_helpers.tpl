{{/*
No name has the release's in it. The operator knows its Lease and its own objects by the name teardown, and a cluster
must have only one installation.
*/}}
{{- define "teardown.labels" -}}
app.kubernetes.io/name: teardown
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | replace "+" "_" | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "teardown.selector" -}}
app.kubernetes.io/name: teardown
app.kubernetes.io/component: operator
{{- end }}

{{/* Prints `object`, one of generated/, as a document of the release `root`, with further `labels` and `annotations`. */}}
{{- define "teardown.object" -}}
{{- $metadata := .object.metadata }}
{{- $labels := include "teardown.labels" .root | fromYaml }}
{{- $_ := set $metadata "labels" (merge $labels (.labels | default dict) ($metadata.labels | default dict)) }}
{{- with .annotations }}
{{- $_ := set $metadata "annotations" (merge dict . ($metadata.annotations | default dict)) }}
{{- end }}
---
{{ toYaml .object }}
{{ end }}

{{- define "teardown.image" -}}
{{- with .Values.image }}
{{- if .digest }}{{ .repository }}@{{ .digest }}{{ else }}{{ .repository }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end }}
{{- end }}
