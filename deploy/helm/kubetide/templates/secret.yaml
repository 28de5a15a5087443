{{- if and .Values.existingSecret .Values.secrets }}
  {{- fail "Give either existingSecret or secrets, not both." }}
{{- end }}
{{- if not .Values.existingSecret }}
{{- $needed := list "KUBETIDE_SECRET_KEY" "KUBETIDE_ADMIN_KEY" }}
{{- if not .Values.databaseUrlSecret.name }}
  {{- $needed = append $needed "KUBETIDE_DATABASE_URL" }}
{{- end }}
{{- range $needed }}
  {{- $_ := required (printf "Give existingSecret, or secrets.%s. See values.yaml." .) (get $.Values.secrets .) }}
{{- end }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "kubetide.metadata" . | nindent 2 }}
data:
  {{- range $name, $value := .Values.secrets }}
  {{ $name | quote }}: {{ b64enc $value | quote }}
  {{- end }}
{{- end }}
