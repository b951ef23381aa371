{{/* What the values add to the operator's container. Each is a list. */}}

{{- define "teardown.flags" -}}
{{- with .Values.operator }}
- --lease-duration={{ int .leaseDurationSeconds }}s
- --concurrency={{ int .concurrency }}
- --runner={{ .runner }}
- --log-level={{ .logLevel }}
{{- with .ambientCredentialsNamespaces }}
- --ambient-credentials-namespaces={{ join "," . }}
{{- end }}
{{- range .denyAccounts }}
- {{ printf "--deny-account=%s" . | quote }}
{{- end }}
{{- end }}
{{- if eq .Values.hive.mode "serve" }}
- --watch-hive
{{- else if eq .Values.hive.mode "dry-run" }}
- --hive-dry-run
{{- end }}
{{- with .Values.jobs }}
{{- with .image }}
- --job-image={{ . }}
{{- end }}
{{- range .pullSecrets }}
- --job-pull-secret={{ . }}
{{- end }}
{{- range .tolerations }}
- --job-toleration={{ . }}
{{- end }}
{{- range $key, $value := .nodeSelector }}
- --job-node-selector={{ $key }}={{ $value }}
{{- end }}
{{- if .caBundle.configMap }}
- --job-ca-bundle={{ .caBundle.configMap }}:{{ .caBundle.key }}
{{- end }}
{{- with .proxySecret }}
- --job-proxy-secret={{ . }}
{{- end }}
{{- end }}
{{- end }}

{{- define "teardown.env" -}}
{{- with .Values.proxy }}
{{- with .https }}
- {name: HTTPS_PROXY, value: {{ quote . }}}
{{- end }}
{{- with .http }}
- {name: HTTP_PROXY, value: {{ quote . }}}
{{- end }}
{{- with .secret }}
- {name: HTTPS_PROXY, valueFrom: {secretKeyRef: {name: {{ quote . }}, key: HTTPS_PROXY}}}
- {name: HTTP_PROXY, valueFrom: {secretKeyRef: {name: {{ quote . }}, key: HTTP_PROXY, optional: true}}}
{{- end }}
{{- if or .https .http .secret .noProxy }}
{{- /* The kubelet fills these in. Brackets suit both IPv4 and IPv6. */}}
- name: NO_PROXY
  value: {{ append .noProxy "[$(KUBERNETES_SERVICE_HOST)]:$(KUBERNETES_SERVICE_PORT)" | join "," | quote }}
{{- end }}
{{- end }}
{{- if .Values.caBundle.configMap }}
- {name: NODE_EXTRA_CA_CERTS, value: /var/run/secrets/teardown/ca-bundle.crt}
{{- end }}
{{- with .Values.workloadIdentity }}
{{- if .aws.roleARN }}
- {name: AWS_ROLE_ARN, value: {{ quote .aws.roleARN }}}
- {name: AWS_WEB_IDENTITY_TOKEN_FILE, value: /var/run/secrets/teardown/aws-token}
{{- end }}
{{- if .azure.clientID }}
- {name: AZURE_CLIENT_ID, value: {{ quote .azure.clientID }}}
- {name: AZURE_TENANT_ID, value: {{ quote .azure.tenantID }}}
- {name: AZURE_FEDERATED_TOKEN_FILE, value: /var/run/secrets/teardown/azure-token}
{{- end }}
{{- if .gcp.configMap }}
- {name: GOOGLE_APPLICATION_CREDENTIALS, value: /var/run/secrets/teardown/gcp-credentials.json}
{{- end }}
{{- end }}
{{- end }}

{{/* The sources of the projected volume at /var/run/secrets/teardown. */}}
{{- define "teardown.files" -}}
{{- with .Values.caBundle }}
{{- if .configMap }}
- configMap: {name: {{ quote .configMap }}, items: [{key: {{ quote .key }}, path: ca-bundle.crt}]}
{{- end }}
{{- end }}
{{- with .Values.workloadIdentity }}
{{- if .aws.roleARN }}
- serviceAccountToken: {audience: {{ quote .aws.audience }}, path: aws-token}
{{- end }}
{{- if .azure.clientID }}
- serviceAccountToken: {audience: {{ quote .azure.audience }}, path: azure-token}
{{- end }}
{{- if .gcp.configMap }}
- serviceAccountToken: {audience: {{ quote .gcp.audience }}, path: gcp-token}
- configMap: {name: {{ quote .gcp.configMap }}, items: [{key: {{ quote .gcp.key }}, path: gcp-credentials.json}]}
{{- end }}
{{- end }}
{{- end }}
