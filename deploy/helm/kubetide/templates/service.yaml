apiVersion: v1
kind: Service
metadata:
  {{- include "kubetide.metadata" . | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "kubetide.selector" . | nindent 4 }}
  ports:
    - name: {{ include "kubetide.scheme" . }}
      appProtocol: {{ include "kubetide.scheme" . }}
      port: {{ .Values.service.port }}
      targetPort: web
