{{- define "kubetide.env" -}}
{{- range $name, $_ := .Values.settings }}
  {{- if regexMatch "_(KEY|TOKEN|SECRET|PASSWORD|DATABASE_URL)$" $name }}
    {{- fail (printf "settings.%s would be shown in the Deployment. Put it in secrets, or in the existing Secret." $name) }}
  {{- else if regexMatch "^KUBETIDE_(LISTEN|DATA_DIR|TLS_.*|IN_CLUSTER(_SOURCE|_KUBELET_CA)?)$" $name }}
    {{- fail (printf "settings.%s is set by the chart. See service, tls and inCluster in values.yaml." $name) }}
  {{- end }}
{{- end }}

{{- $plain := dict "KUBETIDE_PUBLIC_URL" (include "kubetide.publicUrl" .) }}
{{- if .Values.tls.existingSecret }}
  {{- $plain = merge $plain (dict "KUBETIDE_TLS_CERT_FILE" "/tls/tls.crt" "KUBETIDE_TLS_KEY_FILE" "/tls/tls.key") }}
{{- end }}
{{- with .Values.proxy }}
  {{- if contains "@" (print .https .http) }}
    {{- fail "A proxy's password would be shown in the Deployment. Put HTTPS_PROXY or HTTP_PROXY in secrets, or in the existing Secret." }}
  {{- end }}
  {{- $plain = merge $plain (dict "HTTPS_PROXY" (.https | default "") "HTTP_PROXY" (.http | default "") "NO_PROXY" (join "," .noProxy)) }}
{{- end }}
{{- with .Values.oidc }}
  {{- if or .issuer .clientId }}
    {{- if not (and .issuer .clientId $plain.KUBETIDE_PUBLIC_URL) }}
      {{- fail "Single sign-on needs oidc.issuer, oidc.clientId, and either ingress.host or settings.KUBETIDE_PUBLIC_URL." }}
    {{- end }}
    {{- $plain = merge $plain (dict "KUBETIDE_OIDC_ISSUER" .issuer "KUBETIDE_OIDC_CLIENT_ID" .clientId "KUBETIDE_OIDC_SCOPES" (join "," .scopes)) }}
    {{- $plain = merge $plain (dict "KUBETIDE_OIDC_GROUPS_CLAIM" .groupsClaim "KUBETIDE_OIDC_CA" .ca "KUBETIDE_SESSION_LENGTH" .sessionLength) }}
  {{- end }}
{{- end }}
{{- if or .Values.config .Values.existingConfigMap }}
  {{- $plain = merge $plain (dict "KUBETIDE_CONFIG" "/config/kubetide.yaml") }}
{{- end }}
{{- with .Values.inCluster }}
  {{- if .name }}
    {{- $plain = merge $plain (dict "KUBETIDE_IN_CLUSTER" .name "KUBETIDE_IN_CLUSTER_SOURCE" .source "KUBETIDE_IN_CLUSTER_KUBELET_CA" .kubeletCa) }}
  {{- end }}
{{- end -}}

- name: KUBETIDE_LISTEN
  value: {{ ternary "[::]:4000" "0.0.0.0:4000" .Values.ipv6 | quote }}
{{- range $name, $value := merge $plain .Values.settings }}
{{- if toString $value }}
- name: {{ $name }}
  value: {{ $value | quote }}
{{- end }}
{{- end }}
{{- /* These are listed individually, so that a pod fails to start if one is missing and never generates its own key. */}}
{{- range list "KUBETIDE_SECRET_KEY" "KUBETIDE_ADMIN_KEY" "KUBETIDE_DATABASE_URL" }}
- name: {{ . }}
  valueFrom:
    secretKeyRef:
      {{- if and (eq . "KUBETIDE_DATABASE_URL") $.Values.databaseUrlSecret.name }}
      name: {{ $.Values.databaseUrlSecret.name | quote }}
      key: {{ $.Values.databaseUrlSecret.key | quote }}
      {{- else }}
      name: {{ include "kubetide.secret" $ | quote }}
      key: {{ . }}
      {{- end }}
{{- end }}
{{- with .Values.extraEnv }}
{{ toYaml . }}
{{- end }}
{{- end }}
