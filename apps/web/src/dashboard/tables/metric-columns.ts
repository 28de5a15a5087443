import type { Metric } from '../api/graphql.js';
import {
  formatByteRate,
  formatBytes,
  formatCores,
  formatCount,
  formatIn,
  formatPercent,
  type Amount,
} from '../format/units.js';
import type { Statistics } from '../history/statistics.js';
import type { Level } from '../navigation/paths.js';
import type { ComponentUsage } from './usage-query.js';

/** A table column that shows one metric. The server can sort by it. */
export interface MetricColumn {
  /** The column's id in the URL's `sort` parameter. */
  id: string;
  header: string;
  metric: Metric;
  series: (usage: ComponentUsage) => (Statistics & { values?: (number | null)[] }) | undefined;
  format: (amount: Amount) => string;
  /** Draws a bar. Set for a fraction of something that must not run out, such as a memory limit. */
  metered?: boolean;
  /** Set for a count of events. It always shows their number in the range, whatever the table's statistic. */
  counted?: boolean;
  /** Set if most clusters have no such values. It is shown only if a row has one, or the table is sorted by it. */
  rare?: boolean;
}

const cpu: MetricColumn = {
  id: 'cpu',
  header: 'CPU',
  metric: 'CPU_USAGE_CORES',
  series: (usage) => usage.cpu?.usageCores,
  format: formatCores,
};
const memory: MetricColumn = {
  id: 'memory',
  header: 'Memory',
  metric: 'MEMORY_WORKING_SET_BYTES',
  series: (usage) => usage.memory?.workingSetBytes,
  format: formatBytes,
};
const storage: MetricColumn = {
  id: 'storage',
  header: 'Storage',
  metric: 'STORAGE_USED_BYTES',
  series: (usage) => usage.storage.usedBytes,
  format: formatBytes,
};

const gpus: MetricColumn = {
  id: 'gpu',
  header: 'GPU request',
  metric: 'GPU_REQUEST_GPUS',
  series: (usage) => usage.gpu?.requestGpus,
  format: formatIn.gpus,
  rare: true,
};

/** A node's requests as a fraction of allocatable. A full node is no trouble, so it has no meter. */
const requested = (resource: 'cpu' | 'memory' | 'gpu', header: string): MetricColumn => ({
  id: `${resource}-requested`,
  header,
  metric: `${resource.toUpperCase() as Uppercase<typeof resource>}_REQUEST_OF_ALLOCATABLE`,
  series: (usage) => usage[resource]?.requestOfAllocatable,
  format: formatPercent,
  rare: resource === 'gpu',
});

const throttled: MetricColumn = {
  id: 'throttled',
  header: 'Throttled',
  metric: 'CPU_THROTTLED_FRACTION',
  series: (usage) => usage.cpu?.throttledFraction,
  format: formatPercent,
};
export const restarts: MetricColumn = {
  id: 'restarts',
  header: 'Restarts',
  metric: 'STATUS_RESTARTS',
  series: (usage) => usage.status?.restarts,
  format: formatCount,
  counted: true,
};

const network: MetricColumn[] = [
  {
    id: 'received',
    header: 'Received',
    metric: 'NETWORK_RECEIVE_BYTES_PER_SECOND',
    series: (usage) => usage.network?.receiveBytesPerSecond,
    format: formatByteRate,
  },
  {
    id: 'sent',
    header: 'Sent',
    metric: 'NETWORK_TRANSMIT_BYTES_PER_SECOND',
    series: (usage) => usage.network?.transmitBytesPerSecond,
    format: formatByteRate,
  },
];

function share(id: string, header: string, metric: Metric, series: MetricColumn['series']): MetricColumn {
  return { id, header, metric, series, format: formatPercent, metered: true };
}

/**
 * How full a PVC is. History from version 0.1.0 has no `usedFraction`, so it is derived from available bytes and
 * capacity.
 */
export function fullness({
  storage: { usedFraction, availableBytes, capacityBytes },
}: Pick<ComponentUsage, 'storage'>): Statistics | undefined {
  if (usedFraction?.latestAt || !availableBytes || !capacityBytes) return usedFraction;
  const used = (available: number | null, capacity: number | null): number | null =>
    available === null || !capacity ? null : 1 - available / capacity;
  return {
    latest: used(availableBytes.latest, capacityBytes.latest),
    latestAt: availableBytes.latestAt,
    average: used(availableBytes.average, capacityBytes.average),
    max: used(availableBytes.min, capacityBytes.average),
  };
}

/** The metric columns of a level. The table is sorted by the first by default. */
export function metricColumnsOf(level: Level): [MetricColumn, ...MetricColumn[]] {
  if (level === 'CLAIM') {
    return [
      share('full', 'Full', 'STORAGE_USED_FRACTION', fullness),
      { ...storage, header: 'Used' },
      {
        id: 'free',
        header: 'Free',
        metric: 'STORAGE_AVAILABLE_BYTES',
        series: (usage) => usage.storage.availableBytes,
        format: formatBytes,
      },
      {
        id: 'capacity',
        header: 'Capacity',
        metric: 'STORAGE_CAPACITY_BYTES',
        series: (usage) => usage.storage.capacityBytes,
        format: formatBytes,
      },
    ];
  }
  if (level === 'NODE') {
    return [
      cpu,
      share(
        'cpu-share',
        'CPU / allocatable',
        'CPU_USAGE_OF_ALLOCATABLE',
        (usage) => usage.cpu?.usageOfAllocatable,
      ),
      requested('cpu', 'CPU requested'),
      memory,
      share(
        'memory-share',
        'Memory / allocatable',
        'MEMORY_USAGE_OF_ALLOCATABLE',
        (usage) => usage.memory?.usageOfAllocatable,
      ),
      requested('memory', 'Memory requested'),
      requested('gpu', 'GPUs requested'),
      ...network,
      storage,
      restarts,
    ];
  }
  return [
    cpu,
    {
      ...share('cpu-share', 'Of request', 'CPU_USAGE_OF_REQUEST', (usage) => usage.cpu?.usageOfRequest),
      metered: false,
    },
    throttled,
    memory,
    share('memory-share', 'Of limit', 'MEMORY_USAGE_OF_LIMIT', (usage) => usage.memory?.usageOfLimit),
    gpus,
    ...(level === 'CONTAINER' ? [] : network),
    storage,
    restarts,
  ];
}
