apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "kubetide.serviceAccount" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "kubetide.labels" . | nindent 4 }}
automountServiceAccountToken: false
{{- if .Values.inCluster.name }}
{{- $role := printf "%s:%s" .Release.Namespace (include "kubetide.name" .) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ quote $role }}
  labels:
    {{- include "kubetide.labels" . | nindent 4 }}
{{- /* The same rules as `kubetide cluster manifest` prints. test/cluster/helm.spec.ts compares them. */}}
rules:
  - apiGroups: [""]
    resources: [nodes, namespaces, pods, persistentvolumeclaims, services, events, replicationcontrollers, resourcequotas, limitranges, persistentvolumes]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [replicasets, deployments, daemonsets, statefulsets]
    verbs: [get, list, watch]
  - apiGroups: [batch]
    resources: [jobs, cronjobs]
    verbs: [get, list, watch]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [get, list, watch]
  - apiGroups: [autoscaling.k8s.io]
    resources: [verticalpodautoscalers]
    verbs: [get, list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [csinodes]
    verbs: [get, list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list, watch]
  {{- if eq .Values.inCluster.source "METRICS_API" }}
  - apiGroups: [metrics.k8s.io]
    resources: [nodes, pods]
    verbs: [get, list]
  {{- else }}
  - apiGroups: [""]
    resources: [{{ ternary "nodes/stats, nodes/metrics" "nodes/proxy" (eq .Values.inCluster.source "KUBELET") }}]
    verbs: [get]
  {{- end }}
  {{- if .Values.inCluster.logs }}
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ quote $role }}
  labels:
    {{- include "kubetide.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ quote $role }}
subjects:
  - kind: ServiceAccount
    name: {{ include "kubetide.serviceAccount" . }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
