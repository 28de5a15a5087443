import { inClusterServerUrl, type SourceName } from '#platform/common';
import { schema, type GivenSettings, type LEVELS, type SettingName } from './setting-schema.js';
import { settingSources } from './setting-sources.js';

/** A reason not to start that the operator can fix. It is shown without a stack trace. */
export class StartupError extends Error {}

function signInProblems(given: Partial<Record<SettingName, string>>): string[] {
  const { oidcIssuer, oidcClientId, oidcClientSecret, oidcClientSecretFile, publicUrl } = given;
  return [
    !oidcIssuer !== !oidcClientId &&
      'KUBETIDE_OIDC_ISSUER and KUBETIDE_OIDC_CLIENT_ID must be given together',
    oidcIssuer &&
      !publicUrl &&
      'KUBETIDE_PUBLIC_URL is required with KUBETIDE_OIDC_ISSUER, since the provider sends people back to it',
    oidcClientSecret &&
      oidcClientSecretFile &&
      'KUBETIDE_OIDC_CLIENT_SECRET cannot be given together with KUBETIDE_OIDC_CLIENT_SECRET_FILE',
  ].filter((problem) => typeof problem === 'string');
}

/**
 * Validates the settings. Flags override variables, and an empty value counts as unset. Errors name the setting, but
 * never show its value.
 */
export function parseSettings(
  environment: Record<string, string | undefined>,
  flags: Partial<Record<SettingName, string>> = {},
): GivenSettings {
  const given: Partial<Record<SettingName, string>> = {};
  for (const name of schema.keyof().options) {
    given[name] = (flags[name] ?? environment[settingSources[name].variable])?.trim() || undefined;
  }
  if (given.inCluster) given.inClusterServer ??= inClusterServerUrl(environment);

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
  problems.push(...signInProblems(given));
  if (!result.success || problems.length > 0) {
    throw new StartupError(['These settings are not valid:', ...new Set(problems)].join('\n  '));
  }
  return result.data;
}

/** Parses only the database URL, for commands that need the database but none of the secrets in it. */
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

/** The settings that the server's modules can inject. `settingSources` describes most of them. */
export abstract class Settings {
  abstract readonly adminKey: string;
  abstract readonly secretKey: string;
  abstract readonly previousSecretKey?: string;
  abstract readonly forgetSecretKey?: string;
  /** The dashboard's URL, without a trailing slash. */
  abstract readonly publicUrl?: string;
  /** The host that links use instead of the listen address, so that they match the TLS certificate. */
  abstract readonly linkHost?: string;
  abstract readonly allowedOrigins?: readonly string[];
  /** The absolute path of the configuration file. */
  abstract readonly config?: string;
  /** The issuer's URL, without a trailing slash. With it, the client ID and the public URL are set too. */
  abstract readonly oidcIssuer?: string;
  abstract readonly oidcClientId?: string;
  abstract readonly oidcClientSecret?: string;
  abstract readonly oidcClientSecretFile?: string;
  abstract readonly oidcScopes?: readonly string[];
  abstract readonly oidcGroupsClaims: readonly string[];
  abstract readonly oidcCa?: string;
  abstract readonly sessionLengthMs: number;
  /** The name under which to register the cluster that the server runs in. */
  abstract readonly inCluster?: string;
  abstract readonly inClusterSource: SourceName;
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
  /** The label keys that notifications and exports carry. No two have the same exported name. */
  abstract readonly exportedLabels: readonly string[];
  /** The keys of node labels that name a pool, in order. They come before the well-known ones. */
  abstract readonly poolLabels: readonly string[];
  /** This URL may contain credentials. */
  abstract readonly remoteWriteUrl?: string;
  abstract readonly remoteWriteToken?: string;
  abstract readonly remoteWriteUsername?: string;
  abstract readonly remoteWritePassword?: string;
  abstract readonly remoteWriteTenant?: string;
  abstract readonly remoteWriteLevels?: readonly (typeof LEVELS)[number][];
  abstract readonly remoteWriteHistoryMs?: number;
}
