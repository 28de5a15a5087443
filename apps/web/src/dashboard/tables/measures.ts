import type { graphql } from '../api/graphql.js';
import { formatByteRate, formatBytes, formatCores, formatPercent, type Amount } from '../format/units.js';
import type { Statistics } from '../history/figures.js';
import type { Level } from '../navigation/paths.js';
import type { Usage } from './usage-query.js';

/** A column of figures, by which the server can sort. */
export interface Measure {
  /** Its name in the URL. */
  id: string;
  header: string;
  metric: ReturnType<typeof graphql.scalar<'Metric'>>;
  series: (usage: Usage) => (Statistics & { values?: (number | null)[] }) | undefined;
  format: (amount: Amount) => string;
  /** A share of something that must not run out. */
  metered?: boolean;
}

const cpu: Measure = {
  id: 'cpu',
  header: 'CPU',
  metric: 'CPU_USAGE_CORES',
  series: (usage) => usage.cpu?.usageCores,
  format: formatCores,
};
const memory: Measure = {
  id: 'memory',
  header: 'Memory',
  metric: 'MEMORY_WORKING_SET_BYTES',
  series: (usage) => usage.memory?.workingSetBytes,
  format: formatBytes,
};
const storage: Measure = {
  id: 'storage',
  header: 'Storage',
  metric: 'STORAGE_USED_BYTES',
  series: (usage) => usage.storage.usedBytes,
  format: formatBytes,
};

const network: Measure[] = [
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

function share(id: string, header: string, metric: Measure['metric'], series: Measure['series']): Measure {
  return { id, header, metric, series, format: formatPercent, metered: true };
}

/** History from version 0.1.0 has no `usedFraction`, but has the figures that it is made of. */
export function fullness({
  storage: { usedFraction, availableBytes, capacityBytes },
}: Pick<Usage, 'storage'>): Statistics | undefined {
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

/** The first is the default order. */
export function measuresOf(level: Level): [Measure, ...Measure[]] {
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
      memory,
      share(
        'memory-share',
        'Memory / allocatable',
        'MEMORY_USAGE_OF_ALLOCATABLE',
        (usage) => usage.memory?.usageOfAllocatable,
      ),
      ...network,
      storage,
    ];
  }
  return [
    cpu,
    {
      ...share('cpu-share', 'Of request', 'CPU_USAGE_OF_REQUEST', (usage) => usage.cpu?.usageOfRequest),
      metered: false,
    },
    memory,
    share('memory-share', 'Of limit', 'MEMORY_USAGE_OF_LIMIT', (usage) => usage.memory?.usageOfLimit),
    ...(level === 'CONTAINER' ? [] : network),
    storage,
  ];
}
