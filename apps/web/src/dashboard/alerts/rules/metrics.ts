import type { Level } from '../../navigation/paths.js';
import type { Metric } from './operations.js';

const ALL: Level[] = ['CLUSTER', 'NODE', 'NAMESPACE', 'WORKLOAD', 'POD', 'CONTAINER', 'CLAIM'];
const RUNNING = ALL.filter((level) => level !== 'CLAIM');
const NETWORKED = RUNNING.filter((level) => level !== 'CONTAINER');
const MACHINES: Level[] = ['CLUSTER', 'NODE'];
const OWN_DISK: Level[] = [...MACHINES, 'CLAIM'];
const OF_PODS: Level[] = ['NAMESPACE', 'WORKLOAD', 'POD', 'CONTAINER'];

/** Each metric's name on these pages, and the levels at which it is measured. */
export const METRICS: Record<Metric, [label: string, levels: Level[]]> = {
  CPU_USAGE_CORES: ['CPU use', RUNNING],
  CPU_USAGE_OF_LIMIT: ['CPU use of limit', RUNNING],
  CPU_USAGE_OF_REQUEST: ['CPU use of request', RUNNING],
  CPU_USAGE_OF_ALLOCATABLE: ['CPU use of allocatable', MACHINES],
  CPU_REQUEST_CORES: ['CPU request', RUNNING],
  CPU_LIMIT_CORES: ['CPU limit', RUNNING],
  CPU_ALLOCATABLE_CORES: ['CPU allocatable', MACHINES],
  CPU_PRESSURE_FRACTION: ['CPU pressure', RUNNING],
  CPU_FULL_PRESSURE_FRACTION: ['CPU pressure, all tasks', RUNNING],
  MEMORY_WORKING_SET_BYTES: ['Memory use', RUNNING],
  MEMORY_USAGE_OF_LIMIT: ['Memory use of limit', RUNNING],
  MEMORY_USAGE_OF_REQUEST: ['Memory use of request', RUNNING],
  MEMORY_USAGE_OF_ALLOCATABLE: ['Memory use of allocatable', MACHINES],
  MEMORY_AVAILABLE_BYTES: ['Memory available', RUNNING],
  MEMORY_USAGE_BYTES: ['Memory with file cache', RUNNING],
  MEMORY_RSS_BYTES: ['Memory RSS', RUNNING],
  MEMORY_REQUEST_BYTES: ['Memory request', RUNNING],
  MEMORY_LIMIT_BYTES: ['Memory limit', RUNNING],
  MEMORY_ALLOCATABLE_BYTES: ['Memory allocatable', MACHINES],
  MEMORY_PAGE_FAULTS_PER_SECOND: ['Page faults', RUNNING],
  MEMORY_MAJOR_PAGE_FAULTS_PER_SECOND: ['Major page faults', RUNNING],
  MEMORY_SWAP_BYTES: ['Swap use', RUNNING],
  MEMORY_PRESSURE_FRACTION: ['Memory pressure', RUNNING],
  MEMORY_FULL_PRESSURE_FRACTION: ['Memory pressure, all tasks', RUNNING],
  NETWORK_RECEIVE_BYTES_PER_SECOND: ['Network received', NETWORKED],
  NETWORK_TRANSMIT_BYTES_PER_SECOND: ['Network sent', NETWORKED],
  NETWORK_RECEIVE_ERRORS_PER_SECOND: ['Errors in receiving', NETWORKED],
  NETWORK_TRANSMIT_ERRORS_PER_SECOND: ['Errors in sending', NETWORKED],
  STORAGE_USED_BYTES: ['Storage use', ALL],
  STORAGE_USED_FRACTION: ['Storage fullness', OWN_DISK],
  STORAGE_INODES_USED_FRACTION: ['Inode fullness', OWN_DISK],
  STORAGE_USAGE_OF_CAPACITY: ['Storage use of capacity', OWN_DISK],
  STORAGE_USAGE_OF_LIMIT: ['Storage use of limit', OF_PODS],
  STORAGE_AVAILABLE_BYTES: ['Storage free', OWN_DISK],
  STORAGE_CAPACITY_BYTES: ['Storage capacity', OWN_DISK],
  STORAGE_CLAIM_BYTES: ['PVC size', ['CLAIM']],
  STORAGE_LIMIT_BYTES: ['Storage limit', OF_PODS],
  STORAGE_USAGE_OF_INODES: ['Share of inodes in use', OWN_DISK],
  STORAGE_INODES_USED: ['Inodes in use', ALL],
  STORAGE_INODES_FREE: ['Inodes free', OWN_DISK],
  STORAGE_INODES: ['Inodes in all', OWN_DISK],
  STORAGE_PRESSURE_FRACTION: ['IO pressure', RUNNING],
  STORAGE_FULL_PRESSURE_FRACTION: ['IO pressure, all tasks', RUNNING],
};

export const metricsAt = (level: Level) =>
  (Object.keys(METRICS) as Metric[])
    .filter((id) => METRICS[id][1].includes(level))
    .map((id) => ({ id, label: METRICS[id][0] }));
