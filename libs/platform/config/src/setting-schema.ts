import { resolve } from 'node:path';
import envPaths from 'env-paths';
import { z } from 'zod';
import {
  certificatesIn,
  DEFAULT_SOURCE,
  exportedLabelName,
  labelKeyProblem,
  parseQuantity,
  SERVICE_ACCOUNT_DIR,
  SOURCE_NAMES,
} from '#platform/common';
import { DAY_MS, duration, HOUR_MS, MINUTE_MS } from './duration.js';

const LISTEN_ERROR = 'must be HOST:PORT, such as 127.0.0.1:4000, 0.0.0.0:4000 or [::1]:4000';

const listenAddress = z
  .string()
  .regex(/^(\[[0-9a-f:.]+\]|[\w.-]+):\d{1,5}$/i, LISTEN_ERROR)
  .transform((text) => {
    const colon = text.lastIndexOf(':');
    return { host: text.slice(0, colon).replace(/[[\]]/g, ''), port: Number(text.slice(colon + 1)) };
  })
  .refine(({ port }) => port <= 65_535, 'has a port above 65535');

const PUBLIC_URL_ERROR = 'must be an http or https URL, such as https://kubetide.example.com';

const publicUrl = z
  .url({ protocol: /^https?$/, error: PUBLIC_URL_ERROR, abort: true })
  .transform((text) => new URL(text))
  .refine(
    ({ username, password, search, hash }) => !(username || password || search || hash),
    'is sent to receivers, so it must not have a user, a password, a query (?) or a fragment (#)',
  )
  .transform(({ origin, pathname }) => origin + pathname.replace(/\/+$/, ''));

const ORIGINS_ERROR =
  'must be a comma-separated list of origins, such as https://portal.example.com,http://localhost:5173';

/** A page's full URL is accepted too, since that is what people copy from a browser. */
const origin = z
  .string()
  .refine((text) => !text.includes('*'), { error: 'takes no wildcard: list each origin', abort: true })
  .pipe(z.url({ protocol: /^https?$/, error: ORIGINS_ERROR }))
  .transform((text) => new URL(text).origin);

const list = z.string().transform((text) => text.split(/[\s,;"']+/).filter(Boolean));

const origins = list.pipe(z.array(origin));

const MAX_LABEL_KEYS = 10;
const LABEL_KEYS_ERROR = 'must be label keys separated by commas, such as team,example.com/owner';

const labelKeys = list
  .transform((keys) => [...new Set(keys)])
  .pipe(
    z
      .array(z.string().refine((text) => labelKeyProblem(text) === null, LABEL_KEYS_ERROR))
      .max(MAX_LABEL_KEYS, `may have at most ${MAX_LABEL_KEYS} label keys`),
  );

const exportedLabels = labelKeys
  .transform((keys) => (keys.join().toLowerCase() === 'none' ? [] : keys))
  .refine(
    (keys) => new Set(keys.map(exportedLabelName)).size === keys.length,
    'has keys that differ only in punctuation, which would be exported under one name',
  );

const key = z
  .string()
  .min(16, 'must have at least 16 characters; `openssl rand -hex 32` makes a good one')
  .regex(/^[!-~]*$/, 'must be printable ASCII without spaces');

const days = duration
  .transform((ms) => ms / DAY_MS)
  .pipe(z.int('must be whole days, such as 15d or 2w').max(36_500, 'may be at most 36500d'));

const numberBetween = (min: number, max: number, example: number) => {
  const message = `must be a number from ${min} to ${max}, such as ${example}`;
  return z.coerce.number(message).min(min, message).max(max, message).default(example);
};

const quantityBetween = (min: string, max: string, example: string) => {
  const message = `must be a Kubernetes quantity from ${min} to ${max}, such as ${example}`;
  const within = z
    .number(message)
    .min(parseQuantity(min) ?? 0, message)
    .max(parseQuantity(max) ?? 0, message);
  return z.string().transform(parseQuantity).pipe(within).prefault(example);
};

const headerValue = z.string().regex(/^[!-~]*$/, 'must be printable ASCII without spaces');

export const LEVELS = ['CLUSTER', 'NODE', 'NAMESPACE', 'WORKLOAD', 'POD', 'CONTAINER', 'CLAIM'] as const;
const LEVELS_ERROR = `must be some of ${LEVELS.join(', ').toLowerCase()}, separated by commas`;

const levels = z
  .string()
  .transform((text) =>
    text
      .toUpperCase()
      .split(/[\s,]+/)
      .filter(Boolean),
  )
  .pipe(z.array(z.enum(LEVELS, LEVELS_ERROR)).min(1, LEVELS_ERROR));

const ISSUER_ERROR = 'must be an https URL, such as https://accounts.google.com; http works only on loopback';

/** The discovery document's URL is accepted too, since that is what some providers offer to copy. */
const issuer = z
  .url({ protocol: /^https?$/, error: ISSUER_ERROR, abort: true })
  .transform((text) => new URL(text))
  .refine(
    ({ protocol, hostname }) => protocol === 'https:' || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname),
    ISSUER_ERROR,
  )
  .refine(
    ({ username, password, search, hash }) => !(username || password || search || hash),
    'must not have a user, a password, a query (?) or a fragment (#)',
  )
  .transform(({ origin, pathname }) => origin + pathname.replace(/(\/\.well-known\/.*|\/+)$/, ''));

const SESSION_LENGTH_ERROR = 'must be from 1m to 90d';

export const schema = z.object({
  listen: listenAddress.prefault('127.0.0.1:4000'),
  publicUrl: publicUrl.optional(),
  tlsCertFile: z.string().optional(),
  tlsKeyFile: z.string().optional(),
  allowedOrigins: origins.optional(),
  dataDir: z
    .string()
    .default(envPaths('kubetide', { suffix: '' }).data)
    .transform((path) => resolve(path)),
  config: z
    .string()
    .transform((path) => resolve(path))
    .optional(),
  databaseUrl: z
    .string()
    .regex(
      /^(postgres(ql)?:\/\/|\w+\s*=)/,
      'must be a URL such as postgres://user:password@host:5432/database',
    )
    .optional(),
  adminKey: key.optional(),
  secretKey: key.optional(),
  previousSecretKey: z.string().optional(),
  forgetSecretKey: z.string().optional(),
  oidcIssuer: issuer.optional(),
  oidcClientId: z.string().optional(),
  oidcClientSecret: z.string().optional(),
  oidcClientSecretFile: z.string().optional(),
  oidcScopes: list.optional(),
  oidcGroupsClaims: list.prefault('groups'),
  oidcCa: z
    .string()
    .refine((text) => certificatesIn(text).length > 0, 'must be the text of a certificate in PEM form')
    .optional(),
  sessionLengthMs: duration
    .pipe(
      z
        .number()
        .min(MINUTE_MS, SESSION_LENGTH_ERROR)
        .max(90 * DAY_MS, SESSION_LENGTH_ERROR),
    )
    .prefault('12h'),
  inCluster: z.string().optional(),
  inClusterSource: z
    .string()
    .transform((text) => text.toUpperCase().replaceAll('-', '_'))
    .pipe(z.enum(SOURCE_NAMES, 'must be API_PROXY, KUBELET or METRICS_API'))
    .default(DEFAULT_SOURCE),
  inClusterKubeletCa: z.string().optional(),
  inClusterServer: z.string().optional(),
  inClusterDir: z.string().default(SERVICE_ACCOUNT_DIR),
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
  cpuPercentile: numberBetween(50, 100, 95),
  memoryMargin: numberBetween(1, 10, 1.15),
  minCpuCores: quantityBetween('1m', '8', '10m'),
  minMemoryBytes: quantityBetween('1Mi', '64Gi', '100Mi'),
  exportedLabels: exportedLabels.prefault('team'),
  poolLabels: labelKeys.prefault(''),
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

/** The parsed settings. If the admin key or the secret key is absent, it is later read from the data folder. */
export type GivenSettings = z.output<typeof schema>;
export type SettingName = keyof GivenSettings;
