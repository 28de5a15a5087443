import { bytes, bytesPerSecond, cores, gpus, percent } from '../output/units.js';

export type Level = 'NODE' | 'POD' | 'CONTAINER' | 'WORKLOAD';

/** One column of `top`: one statistic of one series. */
export interface MetricColumn {
  /** The name for --sort. In capitals, it is the column's header. */
  name: string;
  /** The column's name in JSON and CSV. */
  key: string;
  resource: 'cpu' | 'memory' | 'storage' | 'network' | 'gpu' | 'status';
  field: string;
  statistic: 'latest' | 'average' | 'max' | 'total';
  format: (value: number) => string;
}

type Series = Omit<MetricColumn, 'statistic'>;

const series = (
  name: string,
  key: string,
  resource: Series['resource'],
  field: string,
  format: Series['format'],
): Series => ({ name, key, resource, field, format });

const CPU = series('cpu', 'cpuCores', 'cpu', 'usageCores', cores);
const CPU_SHARE = series('cpu%', 'cpuOfAllocatable', 'cpu', 'usageOfAllocatable', percent);
const CPU_REQUEST = series('cpu-request', 'cpuRequestCores', 'cpu', 'requestCores', cores);
const MEMORY = series('memory', 'memoryBytes', 'memory', 'workingSetBytes', bytes);
const MEMORY_SHARE = series('memory%', 'memoryOfAllocatable', 'memory', 'usageOfAllocatable', percent);
const MEMORY_REQUEST = series('memory-request', 'memoryRequestBytes', 'memory', 'requestBytes', bytes);
const MEMORY_LIMIT = series('memory-limit', 'memoryLimitBytes', 'memory', 'limitBytes', bytes);
const DISK = series('disk', 'diskBytes', 'storage', 'usedBytes', bytes);
const DISK_SHARE = series('disk%', 'diskOfCapacity', 'storage', 'usedFraction', percent);
const NET_IN = series('net-in', 'receiveBytesPerSecond', 'network', 'receiveBytesPerSecond', bytesPerSecond);
const NET_OUT = series(
  'net-out',
  'transmitBytesPerSecond',
  'network',
  'transmitBytesPerSecond',
  bytesPerSecond,
);
const READY = series('ready', 'readyPods', 'status', 'readyPods', String);
const DESIRED = series('desired', 'desiredPods', 'status', 'desiredPods', String);
const RESTARTS: MetricColumn = {
  ...series('restarts', 'restarts', 'status', 'restarts', String),
  statistic: 'total',
};
const THROTTLED = series('throttled', 'throttledFraction', 'cpu', 'throttledFraction', percent);
const DISK_READ = series('disk-read', 'readBytesPerSecond', 'storage', 'readBytesPerSecond', bytesPerSecond);
const DISK_WRITE = series(
  'disk-write',
  'writeBytesPerSecond',
  'storage',
  'writeBytesPerSecond',
  bytesPerSecond,
);
const GPU = series('gpu', 'requestGpus', 'gpu', 'requestGpus', gpus);
const GPU_ALLOCATABLE = series('gpu-allocatable', 'allocatableGpus', 'gpu', 'allocatableGpus', gpus);
const REQUEST_SHARES = (['cpu', 'memory', 'gpu'] as const).map((resource) =>
  series(
    `${resource}-request%`,
    `${resource}RequestOfAllocatable`,
    resource,
    'requestOfAllocatable',
    percent,
  ),
);

const latest = (of: Series): MetricColumn => ({ ...of, statistic: 'latest' });
const average = (of: Series): MetricColumn => ({
  ...of,
  statistic: 'average',
  name: `${of.name}-avg`,
  key: `${of.key}Average`,
});
const peak = (of: Series): MetricColumn => ({
  ...of,
  statistic: 'max',
  name: `${of.name}-peak`,
  key: `${of.key}Peak`,
});

export function metricColumnsFor(level: Level, overTime: boolean): MetricColumn[] {
  // A pod's containers share its network interfaces, so the kubelet reports no traffic for each.
  const network = level === 'CONTAINER' ? [] : [NET_IN, NET_OUT];
  if (overTime)
    return [
      average(CPU),
      peak(CPU),
      average(MEMORY),
      peak(MEMORY),
      peak(DISK),
      ...network.map(average),
      RESTARTS,
    ];
  const shown =
    level === 'NODE'
      ? [CPU, CPU_SHARE, CPU_REQUEST, MEMORY, MEMORY_SHARE, MEMORY_REQUEST, DISK, DISK_SHARE]
      : [CPU, CPU_REQUEST, MEMORY, MEMORY_LIMIT, DISK];
  const pods = level === 'WORKLOAD' ? [READY, DESIRED] : [];
  return [...shown, ...network, ...pods].map(latest);
}

/** Returns the columns that --wide adds. */
export function wideColumnsFor(level: Level, overTime: boolean): MetricColumn[] {
  const ofNodes = level === 'NODE' ? [GPU_ALLOCATABLE, ...REQUEST_SHARES] : [];
  return [THROTTLED, DISK_READ, DISK_WRITE, GPU, ...ofNodes].map(overTime ? average : latest);
}

/** Returns the columns for totals, which have no status. They always include requests, which is what a team is given. */
export function groupColumnsFor(level: Level, overTime: boolean): MetricColumn[] {
  const usual = overTime
    ? [average(CPU), peak(CPU), average(CPU_REQUEST), average(MEMORY), peak(MEMORY), average(MEMORY_REQUEST)]
    : (level === 'NODE'
        ? [CPU, CPU_SHARE, CPU_REQUEST, MEMORY, MEMORY_SHARE, MEMORY_REQUEST]
        : [CPU, CPU_REQUEST, MEMORY, MEMORY_REQUEST]
      ).map(latest);
  const ofGpus = level === 'NODE' ? [GPU, GPU_ALLOCATABLE] : [GPU];
  return [...usual, ...ofGpus.map(overTime ? average : latest)];
}

/** Returns the columns that --wide adds for totals. Most of them take a read of every pod's samples. */
export function wideGroupColumnsFor(level: Level, overTime: boolean): MetricColumn[] {
  const usual = groupColumnsFor(level, overTime);
  return [...metricColumnsFor(level, overTime), ...wideColumnsFor(level, overTime)].filter(
    ({ key, resource }) => resource !== 'status' && usual.every((column) => column.key !== key),
  );
}

/** Returns the API's name for a column's metric. */
export const metricOf = ({ resource, field }: MetricColumn): string =>
  `${resource}_${field.replace(/[A-Z]/g, '_$&')}`.toUpperCase();

/** Returns the API's Ranking input that sorts by a column. */
export const rankingBy = (column: MetricColumn): { metric: string; by: string } => ({
  metric: metricOf(column),
  by: column.statistic.toUpperCase(),
});
