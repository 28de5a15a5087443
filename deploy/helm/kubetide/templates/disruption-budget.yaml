{{- if gt (int .Values.replicas) 1 }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "kubetide.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  # While the database is down no replica is ready, which must not keep a node from being drained.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "kubetide.selector" . | nindent 6 }}
{{- end }}
