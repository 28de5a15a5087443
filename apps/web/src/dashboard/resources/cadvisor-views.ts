import { standardLines } from '../charts/line.js';
import { componentView, type ChartView } from './chart-view.js';
import { DiskBytes, DiskOperations, Drops, Packets, PageCache, Throttling } from './total-queries.js';

const emptyText =
  'This comes from cAdvisor, which was not read in this range. A cluster can have it turned off, and the Metrics API lacks it.';

export const throttlingTotal = componentView(
  { id: 'total', label: 'Total', metrics: ['CPU_THROTTLED_FRACTION'] },
  Throttling,
  ({ cpu }) => ({
    summarySeries: { 'of periods throttled': cpu.throttledFraction },
    lines: standardLines({ Throttled: cpu.throttledFraction }),
  }),
);

export const pageCache = componentView(
  {
    id: 'cache',
    label: 'Page cache',
    metrics: ['MEMORY_CACHE_BYTES', 'MEMORY_RSS_BYTES', 'MEMORY_WORKING_SET_BYTES'],
    emptyText,
  },
  PageCache,
  ({ memory: { cacheBytes, rssBytes, workingSetBytes } }) => ({
    summarySeries: { cached: cacheBytes },
    lines:
      cacheBytes.max === null
        ? []
        : standardLines({ 'Working set': workingSetBytes, RSS: rssBytes, 'Page cache': cacheBytes }),
  }),
);

function diskView(about: Pick<ChartView, 'id' | 'label' | 'metrics'>, query: typeof DiskBytes): ChartView {
  return componentView(about, query, ({ storage: { read, written } }) => ({
    summarySeries: { read, written },
    lines: standardLines({ Read: read, Written: written }),
  }));
}

export const diskBytes = diskView(
  {
    id: 'total',
    label: 'Bytes',
    metrics: ['STORAGE_READ_BYTES_PER_SECOND', 'STORAGE_WRITE_BYTES_PER_SECOND'],
  },
  DiskBytes,
);

export const diskOperations = diskView(
  {
    id: 'operations',
    label: 'Operations',
    metrics: ['STORAGE_READS_PER_SECOND', 'STORAGE_WRITES_PER_SECOND'],
  },
  DiskOperations,
);

export const packets = componentView(
  {
    id: 'packets',
    label: 'Packets',
    metrics: ['NETWORK_RECEIVE_PACKETS_PER_SECOND', 'NETWORK_TRANSMIT_PACKETS_PER_SECOND'],
    emptyText,
  },
  Packets,
  ({ network }) => ({
    summarySeries: { received: network?.receivePacketsPerSecond, sent: network?.transmitPacketsPerSecond },
    lines: standardLines({
      Received: network?.receivePacketsPerSecond,
      Sent: network?.transmitPacketsPerSecond,
    }),
  }),
);

export const dropsAndErrors = componentView(
  {
    id: 'drops',
    label: 'Drops and errors',
    metrics: [
      'NETWORK_RECEIVE_DROPS_PER_SECOND',
      'NETWORK_TRANSMIT_DROPS_PER_SECOND',
      'NETWORK_RECEIVE_ERRORS_PER_SECOND',
      'NETWORK_TRANSMIT_ERRORS_PER_SECOND',
    ],
  },
  Drops,
  ({ network }) => ({
    summarySeries: {
      'receive drops': network?.receiveDropsPerSecond,
      'send drops': network?.transmitDropsPerSecond,
    },
    lines: standardLines({
      'Receive drops': network?.receiveDropsPerSecond,
      'Send drops': network?.transmitDropsPerSecond,
      'Receive errors': network?.receiveErrorsPerSecond,
      'Send errors': network?.transmitErrorsPerSecond,
    }),
  }),
);
