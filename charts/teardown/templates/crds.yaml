{{- /*
Templates, since Helm never upgrades what is in a chart's crds/. A deleted CRD would take every request with it, so
each is annotated to be kept through an uninstallation, a rollback and a change of crds.install.
*/}}
{{- if .Values.crds.install }}
{{- range .Files.Get "generated/crds.yaml" | fromYamlArray }}
{{- include "teardown.object" (dict "root" $ "object" .) }}
{{- end }}
{{- end }}
