// The series of the kubelet's /metrics/cadvisor and /metrics.
import { cpu, Level, memory, network, storage, uidInPodKey, WHOLE, type Resource } from '#core/processing';
import type { ListedComponent } from '#core/storage';
import { TimeSlice } from '#platform/common';
import type { Labels, Series } from '../engine/source.js';
import { asksFor, chooseAlias, isPositive, listedValues } from './aliases.js';
import { readCounters } from './counters.js';
import type { ClusterRead, LabelColumns, SeriesEntry } from './entry.js';
import { withoutSamples } from './grid.js';
import { readRows, toSeries, wasMeasured, type Labelled } from './measured.js';
import { ObjectHistory } from './objects/object-history.js';

/** kube-prometheus-stack's job, the mixin's default, and those of the prometheus Helm chart. */
export const CADVISOR_JOBS = [
  'kubelet',
  'cadvisor',
  'kubernetes-nodes-cadvisor',
  'kubernetes-cadvisor',
] as const;
export const KUBELET_JOBS = ['kubelet', 'kubernetes-nodes'] as const;
/** Disk IO is stored as the sum of all disks. Older dashboards accept only names such as `sd.+`. */
const ALL_DISKS = ['/dev/all', 'sd-all'] as const;
/** Dashboards select containers with `image!=""`, so one whose image is not stored needs a value too. */
const UNKNOWN_IMAGE = 'unknown';

const ON_NODE = { node: 'node', instance: 'node' } as const;
const IN_POD = { ...ON_NODE, namespace: 'namespace', pod: 'pod' } as const;
const COLUMNS: Partial<Record<Level, LabelColumns>> = {
  NODE: ON_NODE,
  POD: IN_POD,
  CONTAINER: { ...IN_POD, container: 'name' },
};

const podUidOf = ({ level, key, name }: ListedComponent): string =>
  uidInPodKey(level === Level.CONTAINER ? key.slice(0, -name.length - 1) : key);

/**
 * A node's root cgroup contains its pods, and a pod's contains its containers. So a selector gets only one of the three,
 * and must ask for the outer ones.
 */
function levelFor({ matchers }: ClusterRead, resource: Resource): Level {
  if (asksFor(matchers, 'id', '/')) return Level.NODE;
  return resource === network || asksFor(matchers, 'container', '') ? Level.POD : Level.CONTAINER;
}

/** A container whose image changed in the span has its newest one throughout, so that its counters stay whole. */
async function imagesOf(read: ClusterRead): Promise<(container: ListedComponent) => string | undefined> {
  const { cluster, span, matchers } = read;
  const filter = { namespaces: listedValues(matchers, 'namespace'), names: listedValues(matchers, 'pod') };
  const imageAt = await read.provider(ObjectHistory).images(cluster, span, filter);
  return ({ namespace, pod, name, goneAt }) =>
    imageAt(namespace ?? '', pod ?? '', name, Math.min(span.end, goneAt ?? Infinity) - 1);
}

/** Returns the cgroups that a selector matches. Labels that only the samples can tell are left to the caller. */
async function findCgroups(read: ClusterRead, resource: Resource, extra: Labels): Promise<Labelled[]> {
  const level = levelFor(read, resource);
  const job = chooseAlias(read.matchers, 'job', CADVISOR_JOBS);
  const [components, imageOf] = await Promise.all([
    read.components(level, COLUMNS[level] ?? {}),
    level === Level.CONTAINER ? imagesOf(read) : undefined,
  ]);
  const known = read.with({ matchers: read.matchers.filter(({ name }) => name !== 'interface') });
  const found: Labelled[] = [];
  await new TimeSlice().forEach(components, (component) => {
    const { node, namespace, pod, name } = component;
    const isOnHost = resource === network && component.hostNetwork;
    if (!node || isOnHost || !wasMeasured(read, component)) return;
    const labels: Record<string, string> = {
      job,
      metrics_path: '/metrics/cadvisor',
      instance: node,
      node,
      id: '/',
    };
    if (namespace && pod) {
      const uid = podUidOf(component);
      labels.namespace = namespace;
      labels.pod = pod;
      labels.id = imageOf ? `/kubepods/pod${uid}/${name}` : `/kubepods/pod${uid}`;
      if (imageOf) labels.container = name;
      // cAdvisor reports a pod's traffic for its sandbox, which has an image and a name too.
      if (imageOf || resource === network) {
        labels.image = imageOf?.(component) ?? UNKNOWN_IMAGE;
        labels.name = `k8s_${imageOf ? name : 'POD'}_${pod}_${namespace}_${uid}`;
      }
    }
    if (known.accepts(Object.assign(labels, extra))) found.push({ component, labels });
  });
  return found;
}

interface CgroupOptions {
  labels?: (read: ClusterRead) => Labels;
  /** Tells these labels apart from those of the resource's other series. */
  labelsKey?: string;
}

function cgroup(
  name: string,
  resource: Resource,
  fieldName: string,
  help: string,
  options: CgroupOptions = {},
): SeriesEntry {
  const field = resource.seriesField(fieldName);
  const type = field.kind === 'rate' || field.name.endsWith('PerSecond') ? 'counter' : 'gauge';
  return {
    name: `container_${name}`,
    type,
    help,
    labelsKey: `cgroup ${resource.name} ${options.labelsKey}`,
    async read(read): Promise<Series[]> {
      const found = await findCgroups(read, resource, options.labels?.(read) ?? {});
      if (read.labelsOnly) return found.map(({ labels }) => withoutSamples(labels));
      if (type === 'gauge') {
        const grid = await read.grid();
        return toSeries(grid, await readRows(read, grid, found, { resource, field }));
      }
      // Totals are much faster to read, so interfaces are listed only for a selector that chooses among them.
      const withInterfaces =
        resource === network &&
        field.kind === 'rate' &&
        read.matchers.some(
          (matcher) => matcher.name === 'interface' && (isPositive(matcher) || !matcher.matches('')),
        );
      const { grid, rows, accumulate } = await readCounters(read, found, { resource, field, withInterfaces });
      return toSeries(
        grid,
        withInterfaces ? rows.filter(({ device }) => device !== WHOLE) : rows,
        accumulate,
      );
    },
  };
}

function volume(name: string, fieldName: string, help: string): SeriesEntry {
  const field = storage.seriesField(fieldName);
  return {
    name: `kubelet_volume_stats_${name}`,
    type: 'gauge',
    help,
    labelsKey: 'volume',
    async read(read) {
      const job = chooseAlias(read.matchers, 'job', KUBELET_JOBS);
      const pvcs = await read.components(Level.CLAIM, {
        namespace: 'namespace',
        persistentvolumeclaim: 'name',
      });
      const found = pvcs
        .map((component) => ({
          component,
          labels: {
            job,
            metrics_path: '/metrics',
            namespace: component.namespace ?? '',
            persistentvolumeclaim: component.name,
          },
        }))
        .filter(({ labels }) => read.accepts(labels));
      if (read.labelsOnly) return found.map(({ labels }) => withoutSamples(labels));
      const grid = await read.grid();
      return toSeries(grid, await readRows(read, grid, found, { resource: storage, field }));
    },
  };
}

const ALL_CPUS: CgroupOptions = { labelsKey: 'cpus', labels: () => ({ cpu: 'total' }) };
const DISKS: CgroupOptions = {
  labels: ({ matchers }) => ({ device: chooseAlias(matchers, 'device', ALL_DISKS) }),
};

export const KUBELET_SERIES: readonly SeriesEntry[] = [
  cgroup('cpu_usage_seconds_total', cpu, 'usageCores', 'CPU time used, in seconds.', ALL_CPUS),
  cgroup('cpu_cfs_periods_total', cpu, 'periodsPerSecond', 'CFS periods in which the container was active.'),
  cgroup(
    'cpu_cfs_throttled_periods_total',
    cpu,
    'throttledPeriodsPerSecond',
    'CFS periods in which it was throttled.',
  ),
  cgroup(
    'cpu_cfs_throttled_seconds_total',
    cpu,
    'throttledSecondsPerSecond',
    'Time for which it was throttled, in seconds.',
  ),
  cgroup('memory_working_set_bytes', memory, 'workingSetBytes', 'The working set, in bytes.'),
  cgroup('memory_usage_bytes', memory, 'usageBytes', 'Memory in use including the page cache, in bytes.'),
  cgroup('memory_rss', memory, 'rssBytes', 'Anonymous memory, in bytes.'),
  cgroup('memory_cache', memory, 'cacheBytes', 'The page cache, in bytes.'),
  cgroup('memory_swap', memory, 'swapBytes', 'Swap in use, in bytes.'),
  cgroup(
    'spec_memory_limit_bytes',
    memory,
    'limitBytes',
    'The memory limit, in bytes. Absent without a limit.',
  ),
  cgroup('network_receive_bytes_total', network, 'receiveBytesPerSecond', 'Bytes received.'),
  cgroup('network_transmit_bytes_total', network, 'transmitBytesPerSecond', 'Bytes sent.'),
  cgroup('network_receive_errors_total', network, 'receiveErrorsPerSecond', 'Errors while receiving.'),
  cgroup('network_transmit_errors_total', network, 'transmitErrorsPerSecond', 'Errors while sending.'),
  cgroup('network_receive_packets_total', network, 'receivePacketsPerSecond', 'Packets received.'),
  cgroup('network_transmit_packets_total', network, 'transmitPacketsPerSecond', 'Packets sent.'),
  cgroup(
    'network_receive_packets_dropped_total',
    network,
    'receiveDropsPerSecond',
    'Incoming packets dropped.',
  ),
  cgroup(
    'network_transmit_packets_dropped_total',
    network,
    'transmitDropsPerSecond',
    'Outgoing packets dropped.',
  ),
  cgroup(
    'fs_usage_bytes',
    storage,
    'usedBytes',
    "Bytes in a container's rootfs and logs, or on a node's disk.",
    DISKS,
  ),
  cgroup(
    'fs_limit_bytes',
    storage,
    'capacityBytes',
    'The size of the root filesystem, in bytes. Only for id="/".',
    DISKS,
  ),
  cgroup('fs_inodes_total', storage, 'inodes', 'The inodes of the root filesystem. Only for id="/".', DISKS),
  cgroup(
    'fs_inodes_free',
    storage,
    'inodesFree',
    'The free inodes of the root filesystem. Only for id="/".',
    DISKS,
  ),
  cgroup('fs_reads_bytes_total', storage, 'readBytesPerSecond', 'Bytes read from all disks.', DISKS),
  cgroup('fs_writes_bytes_total', storage, 'writeBytesPerSecond', 'Bytes written to all disks.', DISKS),
  cgroup('fs_reads_total', storage, 'readsPerSecond', 'Reads from all disks.', DISKS),
  cgroup('fs_writes_total', storage, 'writesPerSecond', 'Writes to all disks.', DISKS),
  volume('used_bytes', 'usedBytes', 'Bytes used in the volume.'),
  volume('available_bytes', 'availableBytes', 'Bytes free in the volume.'),
  volume('capacity_bytes', 'capacityBytes', 'The size of the volume, in bytes.'),
  volume('inodes', 'inodes', 'The inodes of the volume.'),
  volume('inodes_used', 'inodesUsed', 'Inodes used in the volume.'),
  volume('inodes_free', 'inodesFree', 'Inodes free in the volume.'),
];
