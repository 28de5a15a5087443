// Turns stored rows into entries of the file. Defaults are left out, and each secret becomes the name of a file.
import { createHash } from 'node:crypto';
import { omitBy, pick } from 'es-toolkit';
import { AuthenticationKind, CadvisorMode, type ClusterEntity } from '#core/clusters';
import type { AlertRule } from '#features/alerting';
import { Severity, type ReceiverEntity } from '#features/notifications';
import { AMOUNT_NAMES, hasAmounts, type PriceEntity } from '#features/prices';
import { toLabelList } from '#platform/api';
import { DEFAULT_SOURCE, isRecord } from '#platform/common';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '#platform/config';
import type { Entry, WrittenConnection } from '../reading/file-schema.js';

const UNITS = { d: DAY_MS, h: HOUR_MS, m: MINUTE_MS, s: 1000 };

function formatDuration(ms: number | null): string | null {
  if (ms === null) return null;
  const [unit, size] = Object.entries(UNITS).find(([, each]) => ms % each === 0) ?? ['ms', 1];
  return `${ms / size}${unit}`;
}

const unless = <Value>(value: Value, usual: Value): Value | null => (value === usual ? null : value);

const sorted = (map: object): object =>
  Object.fromEntries(toLabelList(map as Record<string, string>).map(({ key, value }) => [key, value]));

const withValues = (fields: Record<string, unknown>): object =>
  omitBy(fields, (value) => (value ?? null) === null || (isRecord(value) && Object.keys(value).length === 0));

/** A name can hold any character, so one that is changed gets a hash, which keeps two files apart. */
function secretFile(section: string, name: string, extension: string): string {
  const safe = name.replace(/[^a-z0-9-]+/gi, '-').slice(0, 60);
  const hash = createHash('sha256').update(name).digest('hex').slice(0, 6);
  return `secrets/${section}-${safe === name ? name : `${safe}-${hash}`}.${extension}`;
}

/** What the export needs to know of a cluster's credentials. */
interface CredentialFacts {
  hasProxyLogin: boolean;
  /** The connection in the applied file, if that defines the cluster. */
  written: WrittenConnection | undefined;
}

function connectionEntry(row: ClusterEntity, { written, hasProxyLogin }: CredentialFacts): object {
  const file = (extension: string) => secretFile('cluster', row.name, extension);
  if (row.authentication === AuthenticationKind.IN_CLUSTER) return { inCluster: true };
  if (row.authentication === AuthenticationKind.RELAY)
    return {
      relay: true,
      relayTokenFile: written?.relayTokenFile ?? file('relay-token'),
      source: row.source,
    };
  if (written) {
    const hasLogin = written.proxyUrl?.includes('@');
    return withValues({ ...written, ...(hasLogin && { proxyUrl: null, proxyUrlFile: file('proxy-url') }) });
  }
  const usesCertificate = row.authentication === AuthenticationKind.CLIENT_CERTIFICATE;
  // The fields are in the schema's order, as those of a parsed entry are.
  return withValues({
    server: row.server,
    tokenFile: usesCertificate ? null : file('token'),
    certificateAuthority: row.insecureSkipTlsVerify ? null : row.certificateAuthority,
    ...(usesCertificate && { clientCertificateFile: file('crt'), clientKeyFile: file('key') }),
    tlsServerName: row.tlsServerName,
    insecureSkipTlsVerify: unless(row.insecureSkipTlsVerify, false),
    kubeletCertificateAuthority: row.kubeletCertificateAuthority,
    source: unless<string>(row.source, DEFAULT_SOURCE),
    ...(hasProxyLogin ? { proxyUrlFile: file('proxy-url') } : { proxyUrl: row.proxyUrl }),
  });
}

export const clusterEntry = (row: ClusterEntity, facts: CredentialFacts): object =>
  withValues({
    name: row.name,
    labels: sorted(row.labels),
    enabled: unless(row.enabled, true),
    captureLogs: unless(row.captureLogs, true),
    cadvisor: unless(row.cadvisor, CadvisorMode.AUTO),
    connection: connectionEntry(row, facts),
  });

export const ruleEntry = (rule: AlertRule): object =>
  withValues({
    name: rule.name,
    description: rule.description,
    labels: sorted(rule.labelMap),
    runbookUrl: rule.runbookUrl,
    enabled: unless(rule.enabled, true),
    severity: rule.severity,
    signal: rule.signal,
    level: rule.level,
    metric: rule.metric,
    comparison: rule.comparison,
    threshold: rule.threshold,
    within: formatDuration(rule.within),
    duration: formatDuration(rule.duration),
    filter: rule.filter,
    clusterSelector: rule.clusterSelector,
  });

export const receiverEntry = (row: ReceiverEntity, written: Entry<'receivers'> | undefined): object =>
  withValues({
    name: row.name,
    kind: row.kind,
    urlFile: written?.urlFile ?? secretFile('receiver', row.name, 'url'),
    tokenFile: row.hasToken ? (written?.tokenFile ?? secretFile('receiver', row.name, 'token')) : null,
    certificateAuthority: row.certificateAuthority,
    enabled: unless(row.enabled, true),
    minimumSeverity: unless(row.minimumSeverity, Severity.INFO),
    clusterSelector: row.clusterSelector,
    filter: row.filter,
  });

export const priceEntry = (price: PriceEntity, cluster: string | undefined): object =>
  withValues({
    cluster,
    nodeSelector: price.nodeSelector,
    from: `${price.from.toISOString().slice(0, 16)}Z`,
    end: unless(!hasAmounts(price), false),
    ...pick(price, AMOUNT_NAMES),
  });
