// The --help of the server and docs/reference/settings.md both come from this table. Run `npm run docs` after a change.
import type { SettingName } from './setting-schema.js';

/** The environment variable and the flag that give a setting, and its help text. */
export interface SettingSource {
  variable: string;
  /** Secrets have no flag, because other users can read a command line. */
  flag?: string;
  help: string;
  /** The default, written as an operator would give it. A test compares it with the schema. */
  default?: string;
  /** Describes in words a default that is not a fixed value. */
  ifUnset?: string;
}

export const settingSources: Record<SettingName, SettingSource> = {
  listen: {
    variable: 'KUBETIDE_LISTEN',
    flag: '--listen <host:port>',
    help: 'host and port to listen on',
    default: '127.0.0.1:4000',
  },
  publicUrl: {
    variable: 'KUBETIDE_PUBLIC_URL',
    flag: '--public-url <url>',
    help: 'URL at which people open the dashboard, used for links in notifications and for single sign-on',
    ifUnset: 'the listen address',
  },
  tlsCertFile: {
    variable: 'KUBETIDE_TLS_CERT_FILE',
    flag: '--tls-cert-file <path>',
    help: 'PEM file with the certificate and then any intermediates, to serve HTTPS',
    ifUnset: 'plain HTTP',
  },
  tlsKeyFile: {
    variable: 'KUBETIDE_TLS_KEY_FILE',
    flag: '--tls-key-file <path>',
    help: "PEM file with the certificate's private key, without a passphrase",
  },
  allowedOrigins: {
    variable: 'KUBETIDE_ALLOWED_ORIGINS',
    flag: '--allowed-origins <origins>',
    help: 'comma-separated origins whose pages may call the API (CORS)',
  },
  dataDir: {
    variable: 'KUBETIDE_DATA_DIR',
    flag: '--data-dir <path>',
    help: 'folder for the key files and the private database',
    ifUnset: "the user's data folder",
  },
  config: {
    variable: 'KUBETIDE_CONFIG',
    flag: '--config <path>',
    help: 'YAML file that defines clusters, alert rules, receivers, prices and role bindings',
  },
  databaseUrl: {
    variable: 'KUBETIDE_DATABASE_URL',
    flag: '--database-url <url>',
    help: 'URL of a database on PostgreSQL 15 or later',
    ifUnset: 'a private database in the data folder',
  },
  inCluster: {
    variable: 'KUBETIDE_IN_CLUSTER',
    flag: '--in-cluster <name>',
    help: "register the cluster that the server runs in under this name, using the pod's ServiceAccount",
  },
  inClusterSource: {
    variable: 'KUBETIDE_IN_CLUSTER_SOURCE',
    flag: '--in-cluster-source <source>',
    help: 'source of the in-cluster metrics: API_PROXY, KUBELET or METRICS_API',
    default: 'API_PROXY',
  },
  inClusterKubeletCa: {
    variable: 'KUBETIDE_IN_CLUSTER_KUBELET_CA',
    flag: '--in-cluster-kubelet-ca <pem>',
    help: 'CA certificate in PEM form that verifies the in-cluster kubelets, for the source KUBELET',
    ifUnset: "the cluster's CA",
  },
  inClusterServer: {
    variable: 'KUBETIDE_IN_CLUSTER_SERVER',
    flag: '--in-cluster-server <url>',
    help: 'URL of the in-cluster API server',
    ifUnset: "taken from the pod's environment",
  },
  inClusterDir: {
    variable: 'KUBETIDE_IN_CLUSTER_DIR',
    flag: '--in-cluster-dir <path>',
    help: "folder with the ServiceAccount's token and ca.crt",
    ifUnset: 'where Kubernetes mounts them',
  },
  intervalMs: {
    variable: 'KUBETIDE_INTERVAL',
    flag: '--interval <duration>',
    help: 'time between scrapes of each node; at least 10s, and it must divide an hour',
    default: '1m',
  },
  retentionDays: {
    variable: 'KUBETIDE_RETENTION',
    flag: '--retention <duration>',
    help: 'how long every sample is kept, in whole days',
    default: '15d',
  },
  rollupRetentionDays: {
    variable: 'KUBETIDE_ROLLUP_RETENTION',
    flag: '--rollup-retention <duration>',
    help: 'how long hourly rollups are kept, in whole days; they last at least as long as samples',
    default: '400d',
  },
  cpuPercentile: {
    variable: 'KUBETIDE_CPU_PERCENTILE',
    flag: '--cpu-percentile <number>',
    help: 'percentile of CPU usage to recommend as the request, from 50 to 100',
    default: '95',
  },
  memoryMargin: {
    variable: 'KUBETIDE_MEMORY_MARGIN',
    flag: '--memory-margin <factor>',
    help: 'multiple of peak memory usage to recommend, from 1 to 10',
    default: '1.15',
  },
  minCpuCores: {
    variable: 'KUBETIDE_MIN_CPU',
    flag: '--min-cpu <quantity>',
    help: 'smallest CPU request to recommend',
    default: '10m',
  },
  minMemoryBytes: {
    variable: 'KUBETIDE_MIN_MEMORY',
    flag: '--min-memory <quantity>',
    help: 'smallest memory request to recommend',
    default: '100Mi',
  },
  exportedLabels: {
    variable: 'KUBETIDE_EXPORTED_LABELS',
    flag: '--exported-labels <keys>',
    help: 'comma-separated label keys that notifications and exports carry, or none',
    default: 'team',
  },
  poolLabels: {
    variable: 'KUBETIDE_POOL_LABELS',
    flag: '--pool-labels <keys>',
    help: "comma-separated keys of node labels that name a node's pool; the first that a node has applies",
    ifUnset: 'only the well-known labels',
  },
  logLevel: {
    variable: 'KUBETIDE_LOG_LEVEL',
    flag: '--log-level <level>',
    help: 'lowest level to log: debug, info, warn, error or silent',
    default: 'info',
  },
  adminKey: {
    variable: 'KUBETIDE_ADMIN_KEY',
    help: 'API key with full access, of at least 16 characters',
    ifUnset: 'generated in admin.key',
  },
  secretKey: {
    variable: 'KUBETIDE_SECRET_KEY',
    help: 'key that encrypts stored credentials, of at least 16 characters; required with a database URL',
    ifUnset: 'generated in secret.key',
  },
  previousSecretKey: {
    variable: 'KUBETIDE_PREVIOUS_SECRET_KEY',
    help: 'the old secret key, while you rotate to a new one',
  },
  forgetSecretKey: {
    variable: 'KUBETIDE_FORGET_SECRET_KEY',
    flag: '--forget-secret-key <code>',
    help: 'start without a lost secret key, using the code that the failed start printed',
  },
  oidcIssuer: {
    variable: 'KUBETIDE_OIDC_ISSUER',
    flag: '--oidc-issuer <url>',
    help: 'issuer URL of an OpenID Connect provider, for single sign-on',
    ifUnset: 'only keys sign in',
  },
  oidcClientId: {
    variable: 'KUBETIDE_OIDC_CLIENT_ID',
    flag: '--oidc-client-id <id>',
    help: "kubetide's client ID at the provider",
  },
  oidcClientSecret: {
    variable: 'KUBETIDE_OIDC_CLIENT_SECRET',
    help: "kubetide's client secret at the provider",
    ifUnset: 'a public client',
  },
  oidcClientSecretFile: {
    variable: 'KUBETIDE_OIDC_CLIENT_SECRET_FILE',
    flag: '--oidc-client-secret-file <path>',
    help: 'file with the client secret, read at each sign-in',
  },
  oidcScopes: {
    variable: 'KUBETIDE_OIDC_SCOPES',
    flag: '--oidc-scopes <scopes>',
    help: 'comma-separated scopes to request besides openid',
    ifUnset: 'profile, email, and groups if offered',
  },
  oidcGroupsClaims: {
    variable: 'KUBETIDE_OIDC_GROUPS_CLAIM',
    flag: '--oidc-groups-claim <claims>',
    help: "comma-separated claims with a person's groups; dots reach a nested claim",
    default: 'groups',
  },
  oidcCa: {
    variable: 'KUBETIDE_OIDC_CA',
    flag: '--oidc-ca <pem>',
    help: 'CA certificate in PEM form that verifies the provider',
    ifUnset: 'the public CAs',
  },
  sessionLengthMs: {
    variable: 'KUBETIDE_SESSION_LENGTH',
    flag: '--session-length <duration>',
    help: 'how long a single sign-on lasts',
    default: '12h',
  },
  remoteWriteUrl: {
    variable: 'KUBETIDE_REMOTE_WRITE_URL',
    help: 'Prometheus remote write endpoint to send metrics to',
  },
  remoteWriteToken: {
    variable: 'KUBETIDE_REMOTE_WRITE_TOKEN',
    help: 'bearer token for remote write',
  },
  remoteWriteUsername: {
    variable: 'KUBETIDE_REMOTE_WRITE_USERNAME',
    help: 'user name for remote write, to use basic authentication instead of a token',
  },
  remoteWritePassword: {
    variable: 'KUBETIDE_REMOTE_WRITE_PASSWORD',
    help: 'password for remote write with basic authentication',
  },
  remoteWriteTenant: {
    variable: 'KUBETIDE_REMOTE_WRITE_TENANT',
    flag: '--remote-write-tenant <id>',
    help: 'tenant that remote write sends as X-Scope-OrgID, for Mimir',
  },
  remoteWriteLevels: {
    variable: 'KUBETIDE_REMOTE_WRITE_LEVELS',
    flag: '--remote-write-levels <levels>',
    help: 'levels that remote write sends, such as cluster,namespace,workload',
    ifUnset: 'all',
  },
  remoteWriteHistoryMs: {
    variable: 'KUBETIDE_REMOTE_WRITE_HISTORY',
    flag: '--remote-write-history <duration>',
    help: 'how far back remote write starts for a cluster that it has not sent before',
    ifUnset: 'one interval',
  },
};
