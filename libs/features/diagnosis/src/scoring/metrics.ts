// The metrics that a diagnosis looks at, and the thresholds for each. docs/reference/diagnosis.md lists them too.
import { Level } from '#core/processing';

const KIB = 1024;
const MIB = 1024 * KIB;

/** Symptoms with the same topic, in the same workload, are reported as one. */
export type Topic = 'cpu' | 'memory' | 'disk' | 'io' | 'network' | 'pods';

export const TOPICS = {
  CPU_USAGE_CORES: 'cpu',
  CPU_THROTTLED_FRACTION: 'cpu',
  CPU_USAGE_OF_LIMIT: 'cpu',
  CPU_USAGE_OF_ALLOCATABLE: 'cpu',
  CPU_PRESSURE_FRACTION: 'cpu',
  MEMORY_WORKING_SET_BYTES: 'memory',
  MEMORY_USAGE_OF_LIMIT: 'memory',
  MEMORY_USAGE_OF_ALLOCATABLE: 'memory',
  MEMORY_PRESSURE_FRACTION: 'memory',
  STORAGE_USED_BYTES: 'disk',
  STORAGE_USED_FRACTION: 'disk',
  STORAGE_INODES_USED_FRACTION: 'disk',
  STORAGE_USAGE_OF_LIMIT: 'disk',
  STORAGE_PRESSURE_FRACTION: 'io',
  STORAGE_READ_BYTES_PER_SECOND: 'io',
  STORAGE_WRITE_BYTES_PER_SECOND: 'io',
  NETWORK_RECEIVE_BYTES_PER_SECOND: 'network',
  NETWORK_TRANSMIT_BYTES_PER_SECOND: 'network',
  NETWORK_RECEIVE_ERRORS_PER_SECOND: 'network',
  NETWORK_TRANSMIT_ERRORS_PER_SECOND: 'network',
  NETWORK_RECEIVE_DROPS_PER_SECOND: 'network',
  NETWORK_TRANSMIT_DROPS_PER_SECOND: 'network',
  STATUS_RESTARTS: 'pods',
  STATUS_READY_PODS: 'pods',
  STATUS_PENDING_PODS: 'pods',
  STATUS_DESIRED_PODS: 'pods',
} satisfies Record<string, Topic>;

/** A value of the GraphQL enum `Metric`. */
export type MetricName = keyof typeof TOPICS;

/** A fraction that does harm as it approaches 1. */
export interface Limit {
  metric: MetricName;
  /** The value from which it is reported. */
  threshold: number;
  /** The value from which it is reported even if it is always that high. Never, if omitted. */
  chronic?: number;
  /** Below this value it ranks low, because it rarely explains a crash or an outage. */
  mildBelow?: number;
  /** The least rise above the baseline that is unusual. */
  floor: number;
  /** Where the finding ranks. See scores.ts. */
  score: number;
  /** Set for space that fills up. It is judged by its peak, however brief, and can get there slowly. */
  fills?: true;
  /** A node's pressure includes that of pods at their own limits, so it counts only if this usage is high too. */
  nodeUsage?: MetricName;
}

export const LIMITS: readonly Limit[] = [
  {
    metric: 'CPU_THROTTLED_FRACTION',
    threshold: 0.15,
    mildBelow: 0.25,
    chronic: 0.25,
    floor: 0.12,
    score: 70,
  },
  { metric: 'CPU_USAGE_OF_LIMIT', threshold: 0.9, chronic: 0.95, floor: 0.15, score: 65 },
  { metric: 'CPU_USAGE_OF_ALLOCATABLE', threshold: 0.8, chronic: 0.95, floor: 0.1, score: 65 },
  // The working set includes active page cache, so a healthy container can stay near its limit forever.
  { metric: 'MEMORY_USAGE_OF_LIMIT', threshold: 0.9, floor: 0.1, score: 75, fills: true },
  { metric: 'MEMORY_USAGE_OF_ALLOCATABLE', threshold: 0.9, floor: 0.05, score: 65, fills: true },
  { metric: 'STORAGE_USED_FRACTION', threshold: 0.9, chronic: 0.97, floor: 0.05, score: 80, fills: true },
  {
    metric: 'STORAGE_INODES_USED_FRACTION',
    threshold: 0.9,
    chronic: 0.97,
    floor: 0.05,
    score: 80,
    fills: true,
  },
  { metric: 'STORAGE_USAGE_OF_LIMIT', threshold: 0.9, floor: 0.05, score: 80, fills: true },
  {
    metric: 'CPU_PRESSURE_FRACTION',
    threshold: 0.2,
    floor: 0.15,
    score: 50,
    nodeUsage: 'CPU_USAGE_OF_ALLOCATABLE',
  },
  {
    metric: 'MEMORY_PRESSURE_FRACTION',
    threshold: 0.1,
    floor: 0.08,
    score: 50,
    nodeUsage: 'MEMORY_USAGE_OF_ALLOCATABLE',
  },
  { metric: 'STORAGE_PRESSURE_FRACTION', threshold: 0.1, floor: 0.08, score: 50 },
];

/** An amount that is judged only against its own baseline. */
export interface Shift {
  metric: MetricName;
  /** The least move that matters, in the metric's unit. */
  floor: number;
  /** The least rise that is reported, as a factor of the baseline. */
  factor: number;
  /** The smaller factor that is enough right after a change, against the time just before it. */
  factorAfterChange: number;
  /** Set if a fall to a fraction of the baseline is reported too, since it means that the work has stopped. */
  falls?: true;
}

const diskIo = { floor: 2 * MIB, factor: 3, factorAfterChange: 2 };
const traffic = { floor: 100 * KIB, factor: 3, factorAfterChange: 1.3 };
const packetLoss = { floor: 5, factor: 5, factorAfterChange: 5 };

export const SHIFTS: readonly Shift[] = [
  { metric: 'CPU_USAGE_CORES', floor: 0.05, factor: 2, factorAfterChange: 1.3, falls: true },
  { metric: 'MEMORY_WORKING_SET_BYTES', floor: 32 * MIB, factor: 1.5, factorAfterChange: 1.2 },
  { metric: 'STORAGE_USED_BYTES', floor: 1024 * MIB, factor: 2, factorAfterChange: 2 },
  { metric: 'STORAGE_READ_BYTES_PER_SECOND', ...diskIo },
  { metric: 'STORAGE_WRITE_BYTES_PER_SECOND', ...diskIo },
  { metric: 'NETWORK_RECEIVE_BYTES_PER_SECOND', ...traffic, falls: true },
  { metric: 'NETWORK_TRANSMIT_BYTES_PER_SECOND', ...traffic, falls: true },
  { metric: 'NETWORK_RECEIVE_ERRORS_PER_SECOND', ...packetLoss },
  { metric: 'NETWORK_TRANSMIT_ERRORS_PER_SECOND', ...packetLoss },
  { metric: 'NETWORK_RECEIVE_DROPS_PER_SECOND', ...packetLoss },
  { metric: 'NETWORK_TRANSMIT_DROPS_PER_SECOND', ...packetLoss },
];

/** For each resource that pods compete for, how a neighbor's use of it is measured, and the least rise that matters. */
export const NEIGHBOR_USAGE: Partial<Record<Topic, { metrics: MetricName[]; floor: number }>> = {
  cpu: { metrics: ['CPU_USAGE_CORES'], floor: 0.25 },
  memory: { metrics: ['MEMORY_WORKING_SET_BYTES'], floor: 256 * MIB },
  disk: { metrics: ['STORAGE_USED_BYTES'], floor: 1024 * MIB },
  io: { metrics: ['STORAGE_WRITE_BYTES_PER_SECOND', 'STORAGE_READ_BYTES_PER_SECOND'], floor: 5 * MIB },
};

/** Whether a level has so many workloads that one of them is always doing something unusual. */
export const isWide = (level: Level): boolean => level === Level.CLUSTER || level === Level.NAMESPACE;
