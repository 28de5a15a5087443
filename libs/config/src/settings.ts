import { resolve } from 'node:path';
import envPaths from 'env-paths';
import { z } from 'zod';
import { parseQuantity } from '#kubernetes/quantity';
import { DAY_MS, duration, HOUR_MS } from './duration.js';

const LISTEN_ADVICE = 'must be HOST:PORT, such as 127.0.0.1:4000, 0.0.0.0:4000 or [::1]:4000';

const listenAddress = z
  .string()
  .regex(/^(\[[0-9a-f:.]+\]|[\w.-]+):\d{1,5}$/i, LISTEN_ADVICE)
  .transform((text) => {
    const colon = text.lastIndexOf(':');
    return { host: text.slice(0, colon).replace(/[[\]]/g, ''), port: Number(text.slice(colon + 1)) };
  })
  .refine(({ port }) => port <= 65_535, 'has a port above 65535');

const PUBLIC_URL_ADVICE = 'must be an http or https URL, such as https://kubetide.example.com';

const publicUrl = z
  .url({ protocol: /^https?$/, error: PUBLIC_URL_ADVICE, abort: true })
  .transform((text) => new URL(text))
  .refine(
    ({ username, password, search, hash }) => !(username || password || search || hash),
    'is sent to receivers, so it must not have a user, a password, a query (?) or a fragment (#)',
  )
  .transform(({ origin, pathname }) => origin + pathname.replace(/\/+$/, ''));

const ORIGINS_ADVICE =
  'must be origins with commas between, such as https://portal.example.com,http://localhost:5173';

/** A page's whole address will do, since that is what a browser lets people copy. */
const origin = z
  .string()
  .refine((text) => !text.includes('*'), { error: 'takes no wildcard: list each origin', abort: true })
  .pipe(z.url({ protocol: /^https?$/, error: ORIGINS_ADVICE }))
  .transform((text) => new URL(text).origin);

const origins = z
  .string()
  .transform((text) => text.split(/[\s,;"']+/).filter(Boolean))
  .pipe(z.array(origin));

const key = z
  .string()
  .min(16, 'must have at least 16 characters; `openssl rand -hex 32` makes a good one')
  .regex(/^[!-~]*$/, 'must be printable ASCII without spaces');

const days = duration
  .transform((ms) => ms / DAY_MS)
  .pipe(z.int('must be whole days, such as 15d or 2w').max(36_500, 'may be at most 36500d'));

const numberFrom = (least: number, most: number, example: number) => {
  const advice = `must be a number from ${least} to ${most}, such as ${example}`;
  return z.coerce.number(advice).min(least, advice).max(most, advice).default(example);
};

const quantityFrom = (least: string, most: string, example: string) => {
  const advice = `must be a Kubernetes quantity from ${least} to ${most}, such as ${example}`;
  const within = z
    .number(advice)
    .min(parseQuantity(least) ?? 0, advice)
    .max(parseQuantity(most) ?? 0, advice);
  return z.string().transform(parseQuantity).pipe(within).prefault(example);
};

const headerValue = z.string().regex(/^[!-~]*$/, 'must be printable ASCII without spaces');

const LEVELS = ['CLUSTER', 'NODE', 'NAMESPACE', 'WORKLOAD', 'POD', 'CONTAINER', 'CLAIM'] as const;
const LEVELS_ADVICE = `must be some of ${LEVELS.join(', ').toLowerCase()}, with commas between`;

const levels = z
  .string()
  .transform((text) =>
    text
      .toUpperCase()
      .split(/[\s,]+/)
      .filter(Boolean),
  )
  .pipe(z.array(z.enum(LEVELS, LEVELS_ADVICE)).min(1, LEVELS_ADVICE));

const SOURCES = ['API_PROXY', 'KUBELET', 'METRICS_API'] as const;

const schema = z.object({
  listen: listenAddress.prefault('127.0.0.1:4000'),
  publicUrl: publicUrl.optional(),
  tlsCertFile: z.string().optional(),
  tlsKeyFile: z.string().optional(),
  allowedOrigins: origins.optional(),
  dataDir: z
    .string()
    .default(envPaths('kubetide', { suffix: '' }).data)
    .transform((path) => resolve(path)),
  databaseUrl: z
    .string()
    .regex(/^postgres(ql)?:\/\//, 'must be a URL such as postgres://user:password@host:5432/database')
    .optional(),
  adminKey: key.optional(),
  secretKey: key.optional(),
  previousSecretKey: z.string().optional(),
  forgetSecretKey: z.string().optional(),
  inCluster: z.string().optional(),
  inClusterSource: z
    .string()
    .transform((text) => text.toUpperCase().replaceAll('-', '_'))
    .pipe(z.enum(SOURCES, 'must be API_PROXY, KUBELET or METRICS_API'))
    .default('API_PROXY'),
  inClusterKubeletCa: z.string().optional(),
  inClusterServer: z.string().optional(),
  inClusterDir: z.string().default('/var/run/secrets/kubernetes.io/serviceaccount'),
  intervalMs: duration
    .pipe(
      z
        .number()
        .min(10_000, { error: "must be at least 10s, the kubelet's fastest refresh", abort: true })
        .refine(
          (ms) => ms % 1000 === 0 && HOUR_MS % ms === 0,
          'must be whole seconds that divide an hour, such as 15s, 30s, 1m or 5m',
        ),
    )
    .prefault('1m'),
  retentionDays: days.prefault('15d'),
  rollupRetentionDays: days.prefault('400d'),
  cpuPercentile: numberFrom(50, 100, 95),
  memoryMargin: numberFrom(1, 10, 1.15),
  minCpuCores: quantityFrom('1m', '8', '10m'),
  minMemoryBytes: quantityFrom('1Mi', '64Gi', '100Mi'),
  remoteWriteUrl: z
    .string()
    .regex(
      /^https?:\/\/[^/]/i,
      'must be an http or https URL, such as http://victoria-metrics:8428/api/v1/write',
    )
    .optional(),
  remoteWriteToken: z
    .string()
    .transform((text) => text.replace(/^Bearer\s+/i, ''))
    .pipe(headerValue)
    .optional(),
  remoteWriteUsername: z
    .string()
    .regex(/^[^:]*$/, 'must not contain a colon')
    .optional(),
  remoteWritePassword: z.string().optional(),
  remoteWriteTenant: headerValue.optional(),
  remoteWriteLevels: levels.optional(),
  remoteWriteHistoryMs: duration.optional(),
  logLevel: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['debug', 'info', 'warn', 'error', 'silent'], 'must be debug, info, warn, error or silent'))
    .default('info'),
});

/** The settings as the operator gave them. A key that is absent comes from the data folder. */
export type GivenSettings = z.output<typeof schema>;
export type SettingName = keyof GivenSettings;

interface SettingSource {
  variable: string;
  /** Secrets have none, because other users can read a command line. */
  flag?: string;
  help: string;
}

export const settingSources: Record<SettingName, SettingSource> = {
  listen: {
    variable: 'KUBETIDE_LISTEN',
    flag: '--listen <host:port>',
    help: 'address to serve on (default: 127.0.0.1:4000)',
  },
  publicUrl: {
    variable: 'KUBETIDE_PUBLIC_URL',
    flag: '--public-url <url>',
    help: 'where people open the dashboard, for links in notifications (default: the address served on)',
  },
  tlsCertFile: {
    variable: 'KUBETIDE_TLS_CERT_FILE',
    flag: '--tls-cert-file <path>',
    help: 'certificate and intermediates in PEM form, to serve HTTPS (default: plain HTTP)',
  },
  tlsKeyFile: {
    variable: 'KUBETIDE_TLS_KEY_FILE',
    flag: '--tls-key-file <path>',
    help: "that certificate's private key",
  },
  allowedOrigins: {
    variable: 'KUBETIDE_ALLOWED_ORIGINS',
    flag: '--allowed-origins <origins>',
    help: 'other origins whose pages may call the API, with commas between (default: none)',
  },
  dataDir: {
    variable: 'KUBETIDE_DATA_DIR',
    flag: '--data-dir <path>',
    help: "folder for the keys and the private database (default: the user's data folder)",
  },
  databaseUrl: {
    variable: 'KUBETIDE_DATABASE_URL',
    flag: '--database-url <url>',
    help: 'PostgreSQL to use (default: a private one in the data folder)',
  },
  inCluster: {
    variable: 'KUBETIDE_IN_CLUSTER',
    flag: '--in-cluster <name>',
    help: "monitor the cluster that the server runs in, under this name, with the pod's service account",
  },
  inClusterSource: {
    variable: 'KUBETIDE_IN_CLUSTER_SOURCE',
    flag: '--in-cluster-source <source>',
    help: 'where its metrics are read: API_PROXY, KUBELET or METRICS_API (default: API_PROXY)',
  },
  inClusterKubeletCa: {
    variable: 'KUBETIDE_IN_CLUSTER_KUBELET_CA',
    flag: '--in-cluster-kubelet-ca <pem>',
    help: "what signs its kubelets' certificates (default: the cluster's authority)",
  },
  inClusterServer: {
    variable: 'KUBETIDE_IN_CLUSTER_SERVER',
    flag: '--in-cluster-server <url>',
    help: 'its API server (default: the one that Kubernetes tells the pod of)',
  },
  inClusterDir: {
    variable: 'KUBETIDE_IN_CLUSTER_DIR',
    flag: '--in-cluster-dir <path>',
    help: "folder with the account's token and ca.crt (default: where Kubernetes mounts them)",
  },
  intervalMs: {
    variable: 'KUBETIDE_INTERVAL',
    flag: '--interval <duration>',
    help: 'time between rounds of collection (default: 1m)',
  },
  retentionDays: {
    variable: 'KUBETIDE_RETENTION',
    flag: '--retention <duration>',
    help: 'how long every sample is kept (default: 15d)',
  },
  rollupRetentionDays: {
    variable: 'KUBETIDE_ROLLUP_RETENTION',
    flag: '--rollup-retention <duration>',
    help: 'how long hourly figures are kept, if longer (default: 400d)',
  },
  cpuPercentile: {
    variable: 'KUBETIDE_CPU_PERCENTILE',
    flag: '--cpu-percentile <number>',
    help: 'percentile of CPU use that is recommended as the request (default: 95)',
  },
  memoryMargin: {
    variable: 'KUBETIDE_MEMORY_MARGIN',
    flag: '--memory-margin <factor>',
    help: 'multiple of peak memory that is recommended (default: 1.15)',
  },
  minCpuCores: {
    variable: 'KUBETIDE_MIN_CPU',
    flag: '--min-cpu <quantity>',
    help: 'least CPU that is recommended (default: 10m)',
  },
  minMemoryBytes: {
    variable: 'KUBETIDE_MIN_MEMORY',
    flag: '--min-memory <quantity>',
    help: 'least memory that is recommended (default: 100Mi)',
  },
  remoteWriteTenant: {
    variable: 'KUBETIDE_REMOTE_WRITE_TENANT',
    flag: '--remote-write-tenant <id>',
    help: 'sent as X-Scope-OrgID, for Mimir',
  },
  remoteWriteLevels: {
    variable: 'KUBETIDE_REMOTE_WRITE_LEVELS',
    flag: '--remote-write-levels <levels>',
    help: 'levels to send, such as cluster,namespace,workload (default: all)',
  },
  remoteWriteHistoryMs: {
    variable: 'KUBETIDE_REMOTE_WRITE_HISTORY',
    flag: '--remote-write-history <duration>',
    help: 'how far back remote write begins when first turned on (default: one interval)',
  },
  logLevel: {
    variable: 'KUBETIDE_LOG_LEVEL',
    flag: '--log-level <level>',
    help: 'debug, info, warn, error or silent (default: info)',
  },
  adminKey: { variable: 'KUBETIDE_ADMIN_KEY', help: 'key for the API (default: generated at first start)' },
  secretKey: {
    variable: 'KUBETIDE_SECRET_KEY',
    help: 'encrypts stored credentials (default: generated; required with a database URL)',
  },
  previousSecretKey: {
    variable: 'KUBETIDE_PREVIOUS_SECRET_KEY',
    help: 'the secret key before this one, to encrypt stored credentials anew',
  },
  forgetSecretKey: {
    variable: 'KUBETIDE_FORGET_SECRET_KEY',
    flag: '--forget-secret-key <code>',
    help: 'go on without a lost secret key; the refused start gives the code',
  },
  remoteWriteUrl: {
    variable: 'KUBETIDE_REMOTE_WRITE_URL',
    help: 'store to send every round to, by Prometheus remote write (default: none)',
  },
  remoteWriteToken: { variable: 'KUBETIDE_REMOTE_WRITE_TOKEN', help: 'bearer token for that store' },
  remoteWriteUsername: {
    variable: 'KUBETIDE_REMOTE_WRITE_USERNAME',
    help: 'or a user, for basic authentication',
  },
  remoteWritePassword: { variable: 'KUBETIDE_REMOTE_WRITE_PASSWORD', help: "that user's password" },
};

/** A reason not to start that the operator can mend; shown without a stack trace. */
export class StartupError extends Error {}

/** The API server, as the kubelet names it to every container. */
function serverOfPod(environment: Record<string, string | undefined>): string | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = environment;
  return host ? `https://${host.includes(':') ? `[${host}]` : host}:${port}` : undefined;
}

/** Flags win over variables, and an empty value is an absent one. Problems name the setting, never its value. */
export function parseSettings(
  environment: Record<string, string | undefined>,
  flags: Partial<Record<SettingName, string>> = {},
): GivenSettings {
  const given: Partial<Record<SettingName, string>> = {};
  for (const name of schema.keyof().options) {
    given[name] = (flags[name] ?? environment[settingSources[name].variable])?.trim() || undefined;
  }
  if (given.inCluster) given.inClusterServer ??= serverOfPod(environment);

  const result = schema.safeParse(given);
  const problems = (result.error?.issues ?? []).map(({ path, message }) => {
    const { variable, flag } = settingSources[path[0] as SettingName];
    return `${variable}${flag ? ` (${flag.replace(/ .*/, '')})` : ''} ${message}`;
  });
  if (given.databaseUrl && !given.secretKey) {
    problems.push(
      'KUBETIDE_SECRET_KEY is required with a database URL, since the credentials in that database ' +
        'would be lost with this data folder; `openssl rand -hex 32` makes a good one',
    );
  }
  if (given.inCluster && !given.inClusterServer) {
    problems.push('KUBETIDE_IN_CLUSTER works only in a pod, and there is no KUBERNETES_SERVICE_HOST here');
  }
  if (!given.tlsCertFile !== !given.tlsKeyFile) {
    problems.push('KUBETIDE_TLS_CERT_FILE and KUBETIDE_TLS_KEY_FILE must be given together');
  }
  if (given.remoteWriteToken && (given.remoteWriteUsername || given.remoteWritePassword)) {
    problems.push('KUBETIDE_REMOTE_WRITE_TOKEN cannot be given together with a user or a password');
  }
  if (!result.success || problems.length > 0) {
    throw new StartupError(['These settings need mending:', ...new Set(problems)].join('\n  '));
  }
  return result.data;
}

/** For a command that needs the database, and none of the secrets in it. */
export function parseDatabaseUrl(
  environment: Record<string, string | undefined>,
  flag: string | undefined,
): string | undefined {
  const { variable } = settingSources.databaseUrl;
  const { data, error } = schema.shape.databaseUrl.safeParse(
    (flag ?? environment[variable])?.trim() || undefined,
  );
  if (error)
    throw new StartupError(`${variable} (--database-url) ${error.issues[0]?.message ?? 'is not valid'}`);
  return data;
}

/** What the running server's modules need. */
export abstract class Settings {
  abstract readonly adminKey: string;
  abstract readonly secretKey: string;
  abstract readonly previousSecretKey?: string;
  abstract readonly forgetSecretKey?: string;
  /** Without a trailing slash. */
  abstract readonly publicUrl?: string;
  /** What links name in place of the address listened on, so that they fit the TLS certificate. */
  abstract readonly linkHost?: string;
  abstract readonly allowedOrigins?: readonly string[];
  /** The name under which to register the cluster that the server runs in. */
  abstract readonly inCluster?: string;
  abstract readonly inClusterSource: (typeof SOURCES)[number];
  abstract readonly inClusterKubeletCa?: string;
  abstract readonly inClusterServer?: string;
  abstract readonly inClusterDir: string;
  abstract readonly intervalMs: number;
  abstract readonly retentionDays: number;
  abstract readonly rollupRetentionDays: number;
  abstract readonly cpuPercentile: number;
  abstract readonly memoryMargin: number;
  abstract readonly minCpuCores: number;
  abstract readonly minMemoryBytes: number;
  /** It may hold credentials. */
  abstract readonly remoteWriteUrl?: string;
  abstract readonly remoteWriteToken?: string;
  abstract readonly remoteWriteUsername?: string;
  abstract readonly remoteWritePassword?: string;
  abstract readonly remoteWriteTenant?: string;
  abstract readonly remoteWriteLevels?: readonly (typeof LEVELS)[number][];
  abstract readonly remoteWriteHistoryMs?: number;
}
