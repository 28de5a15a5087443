{{- if .Values.config }}
{{- if .Values.existingConfigMap }}
  {{- fail "Give either config or existingConfigMap." }}
{{- end }}
{{- /* The server takes a missing section for a sign of a half-written file, so every section is written. */}}
{{- $sections := dict "clusters" list "alertRules" list "deletedBuiltInRules" list "receivers" list "prices" list "roleBindings" list }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "kubetide.metadata" . | nindent 2 }}
data:
  kubetide.yaml: {{ printf "%s\n" (mergeOverwrite $sections .Values.config | toYaml) | toJson }}
{{- end }}
