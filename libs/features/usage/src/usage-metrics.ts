export const USAGE_METRICS = [
  'usedCoreHours',
  'requestedCoreHours',
  'allocatedCoreHours',
  'usedGibHours',
  'requestedGibHours',
  'allocatedGibHours',
  'claimGibHours',
  'sentBytes',
  'gpuHours',
] as const;

const COST_METRICS = ['cost', 'sharedCost', 'unpricedCoreHours', 'unpricedGpuHours'] as const;
const ROW_METRICS = [...USAGE_METRICS, ...COST_METRICS];

type UsageMetric = (typeof USAGE_METRICS)[number];

/** A value for each usage metric. Null means unknown. */
export type UsageValues = Record<UsageMetric, number | null>;

/** Usage, with what it costs. */
export type RowValues = Record<(typeof ROW_METRICS)[number], number | null>;

const mapMetrics = (valueOf: (metric: UsageMetric) => number | null): UsageValues =>
  Object.fromEntries(USAGE_METRICS.map((metric) => [metric, valueOf(metric)])) as UsageValues;

export const UNKNOWN = mapMetrics(() => null);

export const isKnown = (values: UsageValues): boolean =>
  USAGE_METRICS.some((metric) => values[metric] !== null);

/** A sum stays unknown until it has a known term. */
export const plus = (sum: number | null, term: number | null): number | null =>
  term === null ? sum : (sum ?? 0) + term;

const NO_ROW_VALUES = Object.fromEntries(ROW_METRICS.map((metric) => [metric, null])) as RowValues;

export const emptyRowValues = (): RowValues => ({ ...NO_ROW_VALUES });

/** Hourly prices make this run millions of times, and a loop over the names is several times slower. */
export function addUsage(sums: UsageValues, terms: UsageValues): void {
  sums.usedCoreHours = plus(sums.usedCoreHours, terms.usedCoreHours);
  sums.requestedCoreHours = plus(sums.requestedCoreHours, terms.requestedCoreHours);
  sums.allocatedCoreHours = plus(sums.allocatedCoreHours, terms.allocatedCoreHours);
  sums.usedGibHours = plus(sums.usedGibHours, terms.usedGibHours);
  sums.requestedGibHours = plus(sums.requestedGibHours, terms.requestedGibHours);
  sums.allocatedGibHours = plus(sums.allocatedGibHours, terms.allocatedGibHours);
  sums.claimGibHours = plus(sums.claimGibHours, terms.claimGibHours);
  sums.sentBytes = plus(sums.sentBytes, terms.sentBytes);
  sums.gpuHours = plus(sums.gpuHours, terms.gpuHours);
}

export function addRowValues(sums: RowValues, terms: RowValues): void {
  addUsage(sums, terms);
  for (const metric of COST_METRICS) sums[metric] = plus(sums[metric], terms[metric]);
}

/** Stored totals are rounded, so a difference below this fraction of the whole counts as 0. */
const ROUNDING_TOLERANCE = 1e-5;

/** Subtracts the sum of the parts from the whole. */
export function remainderOf(whole: UsageValues, parts: readonly UsageValues[]): UsageValues {
  const sum = { ...UNKNOWN };
  for (const part of parts) addUsage(sum, part);
  return mapMetrics((metric) => {
    const all = whole[metric];
    if (all === null) return null;
    const left = all - (sum[metric] ?? 0);
    return Math.abs(left) > all * ROUNDING_TOLERANCE ? left : 0;
  });
}
