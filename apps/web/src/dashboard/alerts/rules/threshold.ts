import type { Metric } from '../../api/graphql.js';
import { METRICS, type MetricUnit } from '../../api/schema-metrics.js';

/** A unit in which a threshold can be typed. `size` is its value in the API's base unit, such as 1024 for KiB. */
export interface ThresholdUnit {
  symbol: string;
  size: number;
}

/** The units that a metric can be typed in, smallest first. */
type Units = readonly [ThresholdUnit, ...ThresholdUnit[]];

const bytes = (suffix: string): Units => [
  { symbol: `B${suffix}`, size: 1 },
  ...['KiB', 'MiB', 'GiB', 'TiB'].map((symbol, index) => ({
    symbol: symbol + suffix,
    size: 1024 ** (index + 1),
  })),
];

/** For each unit of the API, the units in which a threshold can be typed. */
const UNITS: Record<MetricUnit, Units> = {
  fraction: [{ symbol: '%', size: 0.01 }],
  cores: [
    { symbol: 'millicores', size: 0.001 },
    { symbol: 'cores', size: 1 },
  ],
  bytes: bytes(''),
  bytesPerSecond: bytes('/s'),
  perSecond: [{ symbol: 'per second', size: 1 }],
  gpus: [{ symbol: 'GPUs', size: 1 }],
  count: [{ symbol: '', size: 1 }],
};

export const unitsOf = (metric: Metric): Units => UNITS[METRICS[metric].unit];

/** A threshold as it is typed. */
export interface ThresholdInput {
  text: string;
  unit: ThresholdUnit;
}

export function blankThresholdInput(metric: Metric): ThresholdInput {
  const units = unitsOf(metric);
  return { text: '', unit: units.find(({ symbol }) => /^(MiB|cores)/.test(symbol)) ?? units[0] };
}

/** Removes floating-point error, so that 7% converts to exactly 0.07 and back. */
const tidy = (value: number): number => Number(value.toPrecision(15));

/**
 * Converts a value to the largest unit that shows it exactly in three decimals, so that saving it unedited changes
 * nothing.
 */
export function toThresholdInput(metric: Metric, value: number): ThresholdInput {
  const units = unitsOf(metric);
  const unit =
    units.findLast(({ size }) => value >= size && Number.isInteger(tidy((value / size) * 1000))) ?? units[0];
  return { text: String(tidy(value / unit.size)), unit };
}

/**
 * The typed value in the API's base unit, or null if it is not a number. The chosen unit's symbol may follow the
 * number.
 */
export function parseThresholdInput({ text, unit }: ThresholdInput): number | null {
  const trimmed = text.trim();
  const digits = trimmed.endsWith(unit.symbol)
    ? trimmed.slice(0, trimmed.length - unit.symbol.length).trim()
    : trimmed;
  const value = /^(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(digits) ? Number(digits) * unit.size : NaN;
  return Number.isFinite(value) ? tidy(value) : null;
}

const withUnit = (text: string, { symbol }: ThresholdUnit): string =>
  symbol === '%' ? `${text}%` : `${text} ${symbol}`.trim();

export function formatThreshold(metric: Metric, value: number): string {
  const { text, unit } = toThresholdInput(metric, value);
  return withUnit(text, unit);
}

const fourDigits = new Intl.NumberFormat('en', { maximumSignificantDigits: 4 });

export function formatMeasured(metric: Metric, value: number): string {
  const units = unitsOf(metric);
  const unit = units.findLast(({ size }) => value >= size) ?? units[0];
  return withUnit(fourDigits.format(value / unit.size), unit);
}
