import { compact } from 'es-toolkit';
import type { Metric } from '../api/graphql.js';
import { childLevels } from '../history/filters.js';
import type { Level } from '../navigation/paths.js';
import {
  diskBytes,
  diskOperations,
  dropsAndErrors,
  packets,
  pageCache,
  throttlingTotal,
} from './cadvisor-views.js';
import type { ChartView } from './chart-view.js';
import {
  TopCpu,
  TopMemory,
  TopRead,
  TopReceived,
  TopSent,
  TopStorage,
  TopThrottled,
  TopWritten,
} from './child-queries.js';
import { byChild, restartsByChild } from './child-views.js';
import { byFilesystem, interfaceViews } from './device-views.js';
import { gpusByChild, gpuTotal } from './gpu-views.js';
import { podsTotal, restartsTotal } from './status-views.js';
import {
  cpuTotal,
  fullPressure,
  inodesTotal,
  memoryTotal,
  networkTotal,
  somePressure,
  storageTotal,
  swapTotal,
} from './total-views.js';

export interface Resource {
  /** The URL parameter that holds the chosen view. */
  param: string;
  title: string;
  views: [ChartView, ...ChartView[]];
  /** The text to show when there are no samples. */
  emptyText?: string;
}

const HOST_NETWORK_TEXT =
  'A pod on the host’s network has no traffic of its own: see its node. Otherwise, try a longer range.';

const runningChildren = (level: Level): Level[] => childLevels[level].filter((child) => child !== 'CLAIM');

/** The charts that a page has only when they have something to show. */
export function optionalResourcesOf(
  level: Level,
): Record<'gpu' | 'throttling' | 'disk' | 'status' | 'pressure' | 'swap', Resource> {
  const children = runningChildren(level);
  return {
    gpu: { param: 'gpu', title: 'GPU allocation', views: [gpuTotal, ...children.map(gpusByChild)] },
    throttling: {
      param: 'throttling',
      title: 'CPU throttling',
      views: [throttlingTotal, ...children.map((child) => byChild(child, TopThrottled))],
    },
    disk: {
      param: 'disk',
      title: 'Disk IO',
      views: [
        diskBytes,
        diskOperations,
        ...children.flatMap((child) => [
          byChild(child, TopRead, 'Read'),
          byChild(child, TopWritten, 'Written'),
        ]),
      ],
    },
    status: {
      param: 'status',
      title: 'Status',
      views:
        level === 'CONTAINER'
          ? [restartsTotal]
          : [podsTotal, restartsTotal, ...children.map(restartsByChild)],
    },
    pressure: { param: 'pressure', title: 'Pressure', views: [somePressure, fullPressure] },
    swap: { param: 'swap', title: 'Swap', views: [swapTotal] },
  };
}

/** The charts that a level's page always has. */
export function resourcesOf(level: Level): Resource[] {
  if (level === 'CLAIM') {
    return [
      { param: 'storage', title: 'Storage', views: [storageTotal] },
      { param: 'inodes', title: 'Inodes', views: [inodesTotal] },
    ];
  }
  const children = runningChildren(level);
  const hasDevices = level === 'NODE' || level === 'POD';
  const filesystems = byFilesystem(level === 'POD' ? 'By volume' : 'By filesystem');
  return compact([
    {
      param: 'cpu',
      title: 'CPU',
      views: [cpuTotal, ...children.map((child) => byChild(child, TopCpu))],
    },
    {
      param: 'memory',
      title: 'Memory',
      views: [memoryTotal, ...children.map((child) => byChild(child, TopMemory)), pageCache],
    },
    // Containers share the network of their pod.
    level !== 'CONTAINER' && {
      param: 'network',
      title: 'Network',
      emptyText: level === 'POD' ? HOST_NETWORK_TEXT : undefined,
      views: [
        networkTotal,
        ...children
          .filter((child) => child !== 'CONTAINER')
          .flatMap((child) => [byChild(child, TopReceived, 'Received'), byChild(child, TopSent, 'Sent')]),
        ...(hasDevices ? interfaceViews : []),
        packets,
        dropsAndErrors,
      ],
    },
    {
      param: 'storage',
      title: 'Storage',
      views: [
        storageTotal,
        ...childLevels[level].map((child) => byChild(child, TopStorage)),
        ...(hasDevices || level === 'CONTAINER' ? [filesystems] : []),
        inodesTotal,
      ],
    },
  ]);
}

/** A fraction has no chart of its own. It is shown by the chart of its usage, which also draws the limit or capacity. */
const USAGE_OF_FRACTION: [RegExp, Metric][] = [
  [/^CPU_(USAGE|REQUEST)_OF/, 'CPU_USAGE_CORES'],
  [/^MEMORY_(USAGE|REQUEST)_OF/, 'MEMORY_WORKING_SET_BYTES'],
  [/^GPU_REQUEST_OF/, 'GPU_REQUEST_GPUS'],
  [/^STORAGE_.*INODES/, 'STORAGE_INODES_USED'],
  [/^STORAGE_(USAGE_OF|USED_FRACTION)/, 'STORAGE_USED_BYTES'],
];

/** The first of a chart's views that shows the metric, whose name comes from the URL. */
export function viewOfMetric({ views }: Resource, name: string | null): ChartView | undefined {
  const metric = USAGE_OF_FRACTION.find(([pattern]) => pattern.test(name ?? ''))?.[1] ?? name;
  return views.find(({ metrics }) => metrics.some((each) => each === metric));
}
