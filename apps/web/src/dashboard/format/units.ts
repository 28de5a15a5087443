import type { MetricUnit } from '../api/schema-metrics.js';

/** Shown for a value that is unknown, which is never the same as 0. */
export const UNKNOWN = '–';

export type Amount = number | null | undefined;
export type Unit = MetricUnit;

const BYTE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'];

// Kubernetes writes quantities with a decimal point, whatever the reader's locale.
const threeDigits = new Intl.NumberFormat('en', {
  maximumSignificantDigits: 3,
  maximumFractionDigits: 0,
  roundingPriority: 'morePrecision',
  useGrouping: false,
});
const twoDecimals = new Intl.NumberFormat('en', { maximumFractionDigits: 2 });
const hundredths = new Intl.NumberFormat('en', { minimumFractionDigits: 2, maximumFractionDigits: 2 });
const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });

/** Formats CPU in millicores below one core (250m), and otherwise in cores (1.5). */
export function formatCores(cores: Amount): string {
  if (cores == null) return UNKNOWN;
  if (cores === 0) return '0';
  const millicores = cores * 1000;
  if (millicores < 0.005) return '<0.01m';
  if (millicores < 1) return `${twoDecimals.format(millicores)}m`;
  if (millicores < 10) return `${twoDecimals.format(Math.round(millicores * 10) / 10)}m`;
  return millicores < 999.5 ? `${whole.format(millicores)}m` : threeDigits.format(cores);
}

export function formatBytes(bytes: Amount): string {
  if (bytes == null) return UNKNOWN;
  if (bytes < 1) return `${twoDecimals.format(bytes)} B`;
  // The next unit starts at 1023.5, which would otherwise round to 1024 of the smaller one.
  const power = BYTE_UNITS.findLastIndex((_unit, index) => bytes >= 1023.5 * 1024 ** (index - 1));
  return `${threeDigits.format(bytes / 1024 ** power)} ${BYTE_UNITS[power] ?? ''}`;
}

export function formatByteRate(bytesPerSecond: Amount): string {
  return bytesPerSecond == null ? UNKNOWN : `${formatBytes(bytesPerSecond)}/s`;
}

/** Formats a fraction as a whole percentage: 1 is 100%. */
export function formatPercent(fraction: Amount): string {
  if (fraction == null) return UNKNOWN;
  return fraction > 0 && fraction < 0.005 ? '<1%' : `${whole.format(fraction * 100)}%`;
}

/** Formats a percentage with two decimals, as the kernel reports pressure (PSI), which is mostly below 1%. */
function formatFinePercent(fraction: Amount): string {
  if (fraction == null) return UNKNOWN;
  return fraction > 0 && fraction < 0.00005 ? '<0.01%' : `${twoDecimals.format(fraction * 100)}%`;
}

export function formatCount(count: Amount): string {
  return count == null ? UNKNOWN : whole.format(count);
}

/** Formats a count that may be an average, such as 2.5 ready pods. A small one never shows as 0. */
function formatAverageCount(count: Amount): string {
  if (count == null || count >= 100) return formatCount(count);
  return count > 0 && count < 0.005 ? '<0.01' : twoDecimals.format(count);
}

/** Formats hours or money with two decimals, or with more if a small value would otherwise show as 0. */
export function formatDecimal(amount: Amount): string {
  if (amount == null) return UNKNOWN;
  return amount === 0 || Math.abs(amount) >= 0.005 ? hundredths.format(amount) : amount.toPrecision(1);
}

export const formatIn: Record<Unit, (amount: Amount) => string> = {
  cores: formatCores,
  bytes: formatBytes,
  bytesPerSecond: formatByteRate,
  count: formatAverageCount,
  gpus: formatAverageCount,
  perSecond: (rate) => (rate == null ? UNKNOWN : `${formatAverageCount(rate)}/s`),
  fraction: formatFinePercent,
};
