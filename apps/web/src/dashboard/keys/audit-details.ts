import { RECEIVER_KINDS } from '../alerts/receivers/wording.js';
import { isMetric } from '../alerts/rules/metrics.js';
import { SIGNALS } from '../alerts/rules/signals.js';
import { formatThreshold } from '../alerts/rules/threshold.js';
import { severityNames } from '../alerts/severity-names.js';
import { SOURCE_NAMES } from '../api/page-wording.js';
import { METRICS } from '../api/schema-metrics.js';
import { formatDateTime, formatStep } from '../format/time.js';
import { levelNames } from '../history/component-identity.js';

/** The arguments that the audit trail stores in milliseconds. */
const DURATIONS = new Set(['duration', 'within', 'expiresIn']);
/** For these arguments, an empty value means "all". */
const SCOPES = new Set(['clusterId', 'clusterIds', 'clusterSelector', 'namespaces', 'ruleId']);
const TIMES = new Set(['endsAt', 'expiresAt']);

const labelsOf = <Choice>(
  choices: Record<string, Choice>,
  label: (choice: Choice) => string,
): Record<string, string> =>
  Object.fromEntries(Object.entries(choices).map(([id, choice]) => [id, label(choice)]));

/** For each enum argument, the labels that the forms use for its values. */
const CHOICES: Record<string, Record<string, string>> = {
  signal: labelsOf(SIGNALS, ({ label }) => label),
  metric: labelsOf(METRICS, ({ label }) => label),
  level: labelsOf(levelNames, ({ many }) => many),
  kind: labelsOf(RECEIVER_KINDS, ({ name }) => name),
  comparison: { ABOVE: 'above', BELOW: 'below' },
  role: { ADMIN: 'Admin', VIEWER: 'Viewer' },
  severity: severityNames,
  minimumSeverity: severityNames,
  source: SOURCE_NAMES,
};

/** The arguments whose names are not plain words. */
const NAMES: Record<string, string> = {
  url: 'URL',
  certificateAuthority: 'CA certificate',
  kubeletCertificateAuthority: 'kubelet CA certificate',
  tlsServerName: 'TLS server name',
  proxyUrl: 'proxy URL',
  insecureSkipTlsVerify: 'skip verification',
  acceptRebuiltCluster: 'the cluster was rebuilt',
};

const describeArgument = (name: string): string =>
  NAMES[name] ?? name.replace(/Id(s?)$/, '$1').replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);

function describeValue(name: string, value: unknown): string {
  if (SCOPES.has(name) && (value === null || value === '')) return 'all';
  if (Array.isArray(value)) return value.map((item) => describeValue(name, item)).join(', ') || 'none';
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (typeof value === 'number' && DURATIONS.has(name)) return formatStep(value / 1000);
  if (typeof value === 'number' && TIMES.has(name)) return formatDateTime(value);
  if (typeof value === 'string' && name in CHOICES) return CHOICES[name]?.[value] ?? value;
  if (typeof value === 'string' && /Ids?$/.test(name)) return `#${value}`;
  if (typeof value === 'number' || typeof value === 'string') return String(value) || 'none';
  // Labels are the only objects that come in a list.
  return value ? Object.values(value).join('=') : 'none';
}

/** Formats a mutation's arguments as "name: value", without the id and name that the entry already shows. */
export function auditDetails(given: unknown, subjectName: string | null): string[] {
  const fields: Record<string, unknown> = { ...(given ?? {}) };
  return Object.entries(fields).flatMap(([name, value]) => {
    if (name === 'id' || (name === 'name' && value === subjectName)) return [];
    if (typeof value === 'object' && value !== null && !Array.isArray(value))
      return auditDetails(value, subjectName);
    if (name === 'threshold' && typeof value === 'number') {
      // An API caller may change a threshold without naming the metric, which tells its unit.
      return isMetric(fields.metric)
        ? `threshold: ${formatThreshold(fields.metric, value)}`
        : `threshold: ${value} (in the metric’s base unit)`;
    }
    return `${describeArgument(name)}: ${describeValue(name, value)}`;
  });
}
