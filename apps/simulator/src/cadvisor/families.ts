// The metric families of the kubelet's /metrics/cadvisor in Kubernetes 1.34.
import { sumBy } from 'es-toolkit';
import type { InterfaceReading } from '#platform/kubernetes';
import type { InterfaceStats } from '../kubelet/stats.js';
import { SECOND } from '../model/units.js';
import type { Cgroup } from './cgroups.js';

/** Labels besides the cgroup's own, as text, for each of the four places where they sort. */
export type ExtraLabels = Partial<Record<'beforeId' | 'beforeName' | 'beforePod' | 'last', string>>;

/** Adds a line, unless the value is NaN. */
export type AddLine = (value: number, extra?: ExtraLabels) => void;

/** A node's block devices. With more than one, they are stacked, and every operation appears under each. */
export interface Disks {
  devices: { name: string; major: number }[];
  /** The root filesystem's partition and the mounts that are in memory. Only the root cgroup reports them. */
  filesystems: string[];
}

export interface Family {
  name: string;
  type: 'counter' | 'gauge';
  /** Whether its lines have a timestamp. Those about the cgroup's settings have none. */
  isMeasured: boolean;
  write(cgroup: Cgroup, add: AddLine, disks: Disks): void;
}

const CFS_PERIOD_MICROSECONDS = 100_000;
const TASK_STATES = ['iowaiting', 'running', 'sleeping', 'stopped', 'uninterruptible'];

function family(suffix: string, write: Family['write']): Family {
  return {
    name: `container_${suffix}`,
    type: /_total$|failcnt/.test(suffix) && suffix !== 'fs_inodes_total' ? 'counter' : 'gauge',
    isMeasured: !/^(spec|start)_/.test(suffix),
    write,
  };
}

const plain = (suffix: string, valueOf: (cgroup: Cgroup) => number) =>
  family(suffix, (cgroup, add) => add(valueOf(cgroup)));

const cpuSeconds = ({ usage }: Cgroup): number => Math.floor(usage.cpu.usageCoreNanoSeconds / 1e3) / 1e6;
const shareOfCpu = (share: number) => (cgroup: Cgroup) => Math.floor(cpuSeconds(cgroup) * share * 1e6) / 1e6;
const onDevice = (name: string): ExtraLabels => ({ beforeId: `device="${name}",` });

/** A cgroup has no lines for a device that it has never used. */
const devicesOf = ({ reading }: Cgroup, { devices }: Disks) =>
  reading.readBytes + reading.writeBytes + reading.reads + reading.writes > 0 ? devices : [];

function onFilesystems({ labels }: Cgroup, add: AddLine, { filesystems }: Disks, value: number): void {
  if (labels.id !== '/') return;
  for (const [index, name] of filesystems.entries()) add(index === 0 ? value : 0, onDevice(name));
}

/** The root partition has the value, and the mounts that are in memory have 0. */
const filesystem = (suffix: string, valueOf: (cgroup: Cgroup) => number) =>
  family(`fs_${suffix}`, (cgroup, add, disks) =>
    onFilesystems(cgroup, add, disks, Math.floor(valueOf(cgroup))),
  );

const disk = (suffix: string, metric: 'readBytes' | 'writeBytes' | 'reads' | 'writes') =>
  family(`fs_${suffix}`, (cgroup, add, disks) => {
    for (const { name } of devicesOf(cgroup, disks)) add(cgroup.reading[metric], onDevice(name));
    if (metric === 'reads' || metric === 'writes') onFilesystems(cgroup, add, disks, cgroup.reading[metric]);
  });

const network = (suffix: string, valueOf: (counters: InterfaceReading, bytes: InterfaceStats) => number) =>
  family(`network_${suffix}_total`, ({ reading, interfaces }, add) => {
    for (const [index, counters] of reading.interfaces.entries()) {
      const bytes = interfaces[index];
      if (bytes) add(valueOf(counters, bytes), { beforeName: `interface="${counters.name}",` });
    }
    // The kernel gives every network namespace its tunnel devices, which stay unused.
    if (interfaces.length > 0)
      for (const name of ['sit0', 'tunl0']) add(0, { beforeName: `interface="${name}",` });
  });

const pressure = (['cpu', 'io', 'memory'] as const).flatMap((resource) => [
  plain(`pressure_${resource}_stalled_seconds_total`, ({ usage }) => usage[resource].psi.full.total / 1e6),
  plain(`pressure_${resource}_waiting_seconds_total`, ({ usage }) => usage[resource].psi.some.total / 1e6),
]);

const limitOf = ({ containers }: Cgroup, limit: 'limitMillicores' | 'limitBytes'): number =>
  containers.length > 0 ? sumBy(containers, (container) => container[limit] ?? NaN) : NaN;
const processesOf = ({ containers }: Cgroup): number => Math.max(1, containers.length);

/** In the order of a reply. */
export const FAMILIES: Family[] = [
  family('blkio_device_usage_total', (cgroup, add, disks) => {
    const { reading } = cgroup;
    for (const { name, major } of devicesOf(cgroup, disks)) {
      const device = { ...onDevice(name), beforeName: `major="${major}",minor="0",` };
      add(reading.readBytes, { ...device, beforePod: 'operation="Read",' });
      add(reading.writeBytes, { ...device, beforePod: 'operation="Write",' });
    }
  }),
  plain('cpu_cfs_periods_total', ({ reading }) => reading.periods),
  plain('cpu_cfs_throttled_periods_total', ({ reading }) => reading.throttledPeriods),
  plain('cpu_cfs_throttled_seconds_total', ({ reading }) => reading.throttledSeconds),
  plain('cpu_load_average_10s', () => 0),
  plain('cpu_load_d_average_10s', () => 0),
  plain('cpu_system_seconds_total', shareOfCpu(0.25)),
  family('cpu_usage_seconds_total', (cgroup, add) => add(cpuSeconds(cgroup), { beforeId: 'cpu="total",' })),
  plain('cpu_user_seconds_total', shareOfCpu(0.75)),
  plain('file_descriptors', (cgroup) => 14 * processesOf(cgroup)),
  filesystem('inodes_free', () => 12_500_000),
  filesystem('inodes_total', () => 12_902_400),
  filesystem('io_current', () => 0),
  filesystem('io_time_seconds_total', ({ reading }) => reading.writes / 4000),
  filesystem('io_time_weighted_seconds_total', ({ reading }) => reading.writes / 2500),
  filesystem('limit_bytes', () => 207_929_917_440),
  filesystem('read_seconds_total', ({ reading }) => reading.reads / 5000),
  disk('reads_bytes_total', 'readBytes'),
  filesystem('reads_merged_total', ({ reading }) => reading.reads / 20),
  disk('reads_total', 'reads'),
  filesystem('sector_reads_total', ({ reading }) => reading.readBytes / 512),
  filesystem('sector_writes_total', ({ reading }) => reading.writeBytes / 512),
  filesystem('usage_bytes', () => 35_000_000_000),
  filesystem('write_seconds_total', ({ reading }) => reading.writes / 3000),
  disk('writes_bytes_total', 'writeBytes'),
  filesystem('writes_merged_total', ({ reading }) => reading.writes / 3),
  disk('writes_total', 'writes'),
  plain('last_seen', ({ reading }) => Math.floor(reading.time / SECOND)),
  plain('memory_cache', ({ reading }) => reading.cacheBytes),
  plain('memory_failcnt', () => 0),
  family('memory_failures_total', ({ usage: { memory } }, add) => {
    for (const [type, value] of [
      ['pgfault', memory.pageFaults],
      ['pgmajfault', memory.majorPageFaults],
    ] as const) {
      const beforeId = `failure_type="${type}",`;
      add(value, { beforeId, last: ',scope="container"' });
      add(value, { beforeId, last: ',scope="hierarchy"' });
    }
  }),
  plain('memory_kernel_usage', () => 163_840),
  plain('memory_mapped_file', ({ usage: { memory } }) => memory.workingSetBytes - memory.rssBytes),
  plain('memory_max_usage_bytes', () => 0),
  plain('memory_rss', ({ usage }) => usage.memory.rssBytes),
  plain('memory_swap', () => 0),
  plain(
    'memory_total_active_file_bytes',
    ({ usage: { memory } }) => memory.workingSetBytes - memory.rssBytes,
  ),
  plain(
    'memory_total_inactive_file_bytes',
    ({ usage: { memory } }) => memory.usageBytes - memory.workingSetBytes,
  ),
  plain('memory_usage_bytes', ({ usage }) => usage.memory.usageBytes),
  plain('memory_working_set_bytes', ({ usage }) => usage.memory.workingSetBytes),
  network('receive_bytes', (_, { rxBytes }) => rxBytes),
  network('receive_errors', (_, { rxErrors }) => rxErrors),
  network('receive_packets_dropped', ({ receiveDrops }) => receiveDrops),
  network('receive_packets', ({ receivePackets }) => receivePackets),
  network('transmit_bytes', (_, { txBytes }) => txBytes),
  network('transmit_errors', (_, { txErrors }) => txErrors),
  network('transmit_packets_dropped', ({ transmitDrops }) => transmitDrops),
  network('transmit_packets', ({ transmitPackets }) => transmitPackets),
  plain('oom_events_total', () => 0),
  ...pressure,
  plain('processes', processesOf),
  plain('sockets', (cgroup) => 3 * cgroup.containers.length),
  plain('spec_cpu_period', () => CFS_PERIOD_MICROSECONDS),
  plain('spec_cpu_quota', (cgroup) => (limitOf(cgroup, 'limitMillicores') * CFS_PERIOD_MICROSECONDS) / 1000),
  plain(
    'spec_cpu_shares',
    ({ containers }) => 2 + sumBy(containers, ({ requestMillicores }) => requestMillicores),
  ),
  plain('spec_memory_limit_bytes', (cgroup) => limitOf(cgroup, 'limitBytes') || 0),
  plain('spec_memory_reservation_limit_bytes', () => 0),
  plain('spec_memory_swap_limit_bytes', (cgroup) => limitOf(cgroup, 'limitBytes') || 0),
  plain('start_time_seconds', ({ reading }) => reading.startTime / SECOND),
  family('tasks_state', (_, add) => {
    for (const state of TASK_STATES) add(0, { last: `,state="${state}"` });
  }),
  plain('threads', (cgroup) => 11 * processesOf(cgroup)),
  plain('threads_max', () => 0),
  family('ulimits_soft', ({ labels }, add) =>
    add(labels.name ? 2 ** 20 : NaN, { last: ',ulimit="max_open_files"' }),
  ),
];
