image:
  # Required. No image is published: build the Dockerfile, and push it where the cluster can pull it.
  repository: ''
  # By default, the chart's appVersion.
  tag: ''
  pullPolicy: IfNotPresent
  # The names of image pull Secrets.
  pullSecrets: []

# Give either existingSecret or secrets. The chart never generates a key, so an upgrade cannot change one.
# Each key is an environment variable. KUBETIDE_DATABASE_URL, KUBETIDE_SECRET_KEY and KUBETIDE_ADMIN_KEY are required;
# others, such as PGPASSWORD or KUBETIDE_PREVIOUS_SECRET_KEY, are passed on too.
existingSecret: ''
secrets: {}

# Takes KUBETIDE_DATABASE_URL from another Secret, such as the one that a PostgreSQL operator creates.
databaseUrlSecret:
  name: ''
  key: uri

# Settings that are not secret, by environment variable (docs/reference/settings.md), such as KUBETIDE_RETENTION: 30d.
settings: {}

# A proxy for clusters, receivers, remote write and sign-in (docs/reference/proxies.md). If its URL has a password, put
# HTTPS_PROXY or HTTP_PROXY in the Secret instead.
proxy:
  # For https:// targets, such as http://proxy.example.com:3128.
  https: ''
  # For http:// targets.
  http: ''
  # Hosts, domains and CIDRs to connect to directly. This cluster's API server and its .svc names need no entry.
  noProxy: []

# Single sign-on (docs/guides/single-sign-on.md). It needs ingress.host or KUBETIDE_PUBLIC_URL, and role bindings.
# The client secret goes in the Secret above, as KUBETIDE_OIDC_CLIENT_SECRET.
oidc:
  issuer: ''
  clientId: ''
  # By default profile, email, and groups if the provider offers it.
  scopes: []
  # By default, groups. Dots reach a nested claim.
  groupsClaim: ''
  # The CA that signs the provider's certificate, in PEM form, if it is not a public one.
  ca: ''
  # By default, 12h.
  sessionLength: ''

# The configuration file (docs/reference/configuration-file.md): clusters, alertRules, receivers, prices and roleBindings.
# Give either config or existingConfigMap, which names a ConfigMap with the key kubetide.yaml.
config: {}
existingConfigMap: ''
# The names of Secrets whose keys become files that the configuration can name, such as tokenFile: secrets/KEY.
configSecrets: []

# Monitors the cluster that the chart is installed in, with the pod's ServiceAccount.
inCluster:
  # The cluster's name in kubetide. If this is empty, the pod gets no token and no RBAC permissions.
  name: ''
  # API_PROXY, KUBELET or METRICS_API (docs/reference/sources.md). The ClusterRole for API_PROXY is close to cluster-admin.
  source: API_PROXY
  # Whether the ClusterRole allows reading pod logs.
  logs: true
  # For KUBELET: the CA that signs the kubelets' certificates, in PEM form, if it is not the cluster's CA.
  kubeletCa: ''

# Replicas divide the clusters among themselves, and any replica can answer any request.
replicas: 1
# How long startup may take, migrations included, before the pod is restarted.
startupSeconds: 1800

# Serves HTTPS from the pod. A renewed certificate needs no restart.
tls:
  # A Secret of the type kubernetes.io/tls.
  existingSecret: ''

# Listens on IPv6 as well as IPv4. An IPv6-only cluster needs this.
ipv6: false

service:
  type: ClusterIP
  port: 4000
  annotations: {}

ingress:
  # Creates an Ingress for this host, which is also the default of KUBETIDE_PUBLIC_URL.
  host: ''
  className: ''
  annotations: {}
  # Requests carry keys and cluster credentials, so turn this off only if TLS is terminated before the Ingress.
  tls: true
  # By default, the release's full name and "-tls".
  tlsSecret: ''

# Enough for a few hundred nodes; see docs/reference/performance.md.
resources:
  requests:
    cpu: 100m
    memory: 384Mi

# These match the image's user. Set the three IDs to null if the platform assigns them, as OpenShift does.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  seccompProfile:
    type: RuntimeDefault

podAnnotations: {}
podLabels: {}
priorityClassName: ''
nodeSelector: {}
tolerations: []
affinity: {}
# By default, replicas prefer different nodes.
topologySpreadConstraints: []

# For anything else that the server needs, such as the database's CA certificate.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
