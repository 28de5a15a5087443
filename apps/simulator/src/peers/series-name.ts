import { resources, type ResourceName } from '#core/processing';

export type SeriesLevel = 'workload' | 'node' | 'pod' | 'container';

/** Replacements for the kubelet's field names that would make poor Prometheus names. */
const RENAMED: Record<string, string | undefined> = {
  usageCoreNanoSeconds: 'usage_nanoseconds',
  usageNanoCores: 'usage_nanocores',
  rxBytes: 'receive_bytes',
  txBytes: 'transmit_bytes',
  rxErrors: 'receive_errors',
  txErrors: 'transmit_errors',
};

/** Returns a Prometheus name, such as pod_cpu_usage_nanoseconds_total for ('pod', 'cpu', 'usageCoreNanoSeconds'). */
export function seriesName(level: SeriesLevel, resource: ResourceName, field: string): string {
  const words = RENAMED[field] ?? field.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
  const kind = resources.find(({ name }) => name === resource)?.storedField(field).kind;
  return `${level}_${resource}_${words}${kind === 'counter' ? '_total' : ''}`;
}
