import { DateTime, IANAZone } from 'luxon';
import type { VariablesOf } from '../api/graphql.js';
import type { Usage } from './operations.js';

export type ReportOptions = VariablesOf<typeof Usage>;

export const GROUPINGS = {
  CLUSTER: 'Cluster',
  POOL: 'Node pool',
  NAMESPACE: 'Namespace',
  WORKLOAD: 'Workload',
} as const;

export const PRICES = {
  coreHour: 'Core-hour',
  gibHour: 'GiB-hour of memory',
  gpuHour: 'GPU-hour',
  claimGibHour: 'GiB-hour of a PVC',
  sentGib: 'GiB sent',
} as const;

const browserZone = (): string => Intl.DateTimeFormat().resolvedOptions().timeZone;

const usableZone = (zone: string): string => (IANAZone.isValidZone(zone) ? zone : 'UTC');

/**
 * The range from the start of the first day to the end of the last. An invalid date, as in a damaged link, is
 * ignored.
 */
function rangeOf(from: string, to: string, zone: string): ReportOptions['range'] {
  const day = (text: string) => DateTime.fromISO(text, { zone: usableZone(zone) });
  const [start, end] = [day(from), day(to).plus({ days: 1 })].map((time) =>
    time.startOf('day').toUTC().toISO(),
  );
  return start ? { start, end } : null;
}

/** The ranges that can be chosen instead of a month, keyed by their value in the URL. */
export const RECENT_TIMES = { '24h': 'Last 24 hours', yesterday: 'Yesterday' } as const;

function recentRange(name: string, zone: string): ReportOptions['range'] {
  const now = DateTime.now().setZone(usableZone(zone));
  // Reports count whole UTC hours, and the current hour is the 24th.
  if (name === '24h') return { start: now.toUTC().startOf('hour').minus({ hours: 23 }).toISO() };
  const yesterday = now.minus({ days: 1 }).toISODate() ?? '';
  return name === 'yesterday' ? rangeOf(yesterday, yesterday, zone) : null;
}

/** Reads the report's options from the URL. */
export function parseReportOptions(params: URLSearchParams): ReportOptions {
  const text = (name: string): string => params.get(name)?.trim() ?? '';
  const named = text('by').toUpperCase().split(',');
  const label = text('label') || null;
  const groupBy = [
    ...(Object.keys(GROUPINGS) as (keyof typeof GROUPINGS)[]).filter((each) => named.includes(each)),
    ...(label ? (['LABEL'] as const) : []),
  ];
  const timeZone = text('zone') || browserZone();
  const range = rangeOf(text('from'), text('to'), timeZone) ?? recentRange(text('month'), timeZone);
  const prices = Object.keys(PRICES)
    .filter((name) => text(name) !== '' && Number.isFinite(Number(text(name))))
    .map((name) => [name, Number(text(name))] as const);
  const shared = text('sharedNamespaces')
    .split(/[\s,]+/)
    .filter(Boolean);
  return {
    groupBy: groupBy.length > 0 ? groupBy : ['NAMESPACE'],
    label,
    month: range ? null : text('month') || null,
    range,
    period: (['DAY', 'MONTH'] as const).find((each) => each === text('period').toUpperCase()),
    timeZone,
    clusterSelector: text('clusters') || null,
    prices: prices.length > 0 ? Object.fromEntries(prices) : null,
    shareIdle: text('shareIdle') === 'true' || null,
    sharedNamespaces: shared.length > 0 ? shared : null,
  };
}
