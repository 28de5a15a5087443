{{- $scheme := include "kubetide.scheme" . | upper -}}
{{- $repository := required "Give image.repository: where you pushed the image that the Dockerfile builds." .Values.image.repository -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "kubetide.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  progressDeadlineSeconds: {{ add .Values.startupSeconds 300 }}
  selector:
    matchLabels:
      {{- include "kubetide.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "kubetide.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        checksum/secrets: {{ toJson .Values.secrets | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "kubetide.serviceAccount" . }}
      automountServiceAccountToken: {{ not (empty .Values.inCluster.name) }}
      enableServiceLinks: false
      terminationGracePeriodSeconds: 35
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      containers:
        - name: kubetide
          image: "{{ $repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          envFrom:
            - secretRef:
                name: {{ include "kubetide.secret" . | quote }}
          env:
            {{- include "kubetide.env" . | nindent 12 }}
          ports:
            - name: web
              containerPort: 4000
          # The port opens only once the database is migrated.
          startupProbe:
            httpGet: { path: /healthz, port: web, scheme: {{ $scheme }} }
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: {{ div .Values.startupSeconds 3 }}
          livenessProbe:
            httpGet: { path: /healthz, port: web, scheme: {{ $scheme }} }
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: web, scheme: {{ $scheme }} }
            timeoutSeconds: 5
          lifecycle:
            # Requests still arrive until every proxy has removed the pod from its endpoints.
            preStop:
              exec:
                command: [sleep, "5"]
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
            {{- if .Values.tls.existingSecret }}
            - { name: tls, mountPath: /tls, readOnly: true }
            {{- end }}
            {{- if or .Values.config .Values.existingConfigMap }}
            - { name: config, mountPath: /config, readOnly: true }
            {{- end }}
            {{- if .Values.configSecrets }}
            - { name: config-secrets, mountPath: /config/secrets, readOnly: true }
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        # This holds only the server's address, which the CLI reads. All persistent data is in PostgreSQL.
        - { name: data, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
        {{- with .Values.tls.existingSecret }}
        - name: tls
          secret:
            secretName: {{ quote . }}
        {{- end }}
        {{- if or .Values.config .Values.existingConfigMap }}
        - name: config
          configMap:
            name: {{ .Values.existingConfigMap | default (include "kubetide.name" .) | quote }}
        {{- end }}
        {{- with .Values.configSecrets }}
        - name: config-secrets
          projected:
            sources:
              {{- range . }}
              - secret: { name: {{ quote . }} }
              {{- end }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      topologySpreadConstraints:
        {{- with .Values.topologySpreadConstraints }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "kubetide.selector" . | nindent 14 }}
        {{- end }}
      {{- range $field := list "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $field }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
