import type { ComponentInfo } from '#core/processing';
import { describeComponent, formatValue, metricEnum } from '#core/query';
import { MINUTE_MS } from '#platform/config';
import { type MetricName } from './metrics.js';

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export const labelOf = (metric: MetricName): string => metricEnum.of(metric).field.label;

export function valueOf(metric: MetricName, value: number): string {
  const { unit } = metricEnum.of(metric).field;
  return formatValue(unit, unit === 'fraction' ? Math.round(100 * value) / 100 : value, 3);
}

export function durationOf(ms: number): string {
  const minutes = Math.max(1, Math.round(ms / MINUTE_MS));
  return minutes < 120 ? counted(minutes, 'minute') : counted(Math.round(minutes / 60), 'hour');
}

const LIMIT_PHRASES: Partial<Record<MetricName, (value: string) => string>> = {
  CPU_THROTTLED_FRACTION: (value) => `was throttled in ${value} of its CPU periods`,
  CPU_USAGE_OF_LIMIT: (value) => `used ${value} of its CPU limit`,
  CPU_USAGE_OF_ALLOCATABLE: (value) => `used ${value} of its allocatable CPU`,
  CPU_PRESSURE_FRACTION: (value) => `waited for CPU ${value} of the time`,
  MEMORY_USAGE_OF_LIMIT: (value) => `reached ${value} of its memory limit`,
  MEMORY_USAGE_OF_ALLOCATABLE: (value) => `reached ${value} of its allocatable memory`,
  MEMORY_PRESSURE_FRACTION: (value) => `waited for memory ${value} of the time`,
  STORAGE_USED_FRACTION: (value) => `had a disk that was ${value} full`,
  STORAGE_INODES_USED_FRACTION: (value) => `had a disk with ${value} of its inodes in use`,
  STORAGE_USAGE_OF_LIMIT: (value) => `reached ${value} of its ephemeral-storage limit`,
  STORAGE_PRESSURE_FRACTION: (value) => `waited for disk IO ${value} of the time`,
};

/** For example, "Pod shop/web-1 was throttled in 60% of its CPU periods". */
export const atLimit = (component: ComponentInfo, metric: MetricName, value: number): string =>
  `${describeComponent(component)} ${LIMIT_PHRASES[metric]?.(valueOf(metric, value)) ?? ''}`;
