import { graphql, type Metric } from '../api/graphql.js';
import { Axis, Samples } from '../charts/fragments.js';
import { ComponentIdentity } from '../history/component-identity.js';
import { topQuery } from './query-text.js';

const fragments = [Axis, Samples, ComponentIdentity] as const;

/** A breakdown's query, and the metric of the series that it selects. */
export interface TopQuery {
  metric: Metric;
  query: typeof TopCpu.query | typeof TopReceived.query;
}

export const TopCpu = {
  metric: 'CPU_USAGE_CORES',
  query: graphql(topQuery('TopCpu', 'cpu', 'usageCores'), fragments),
} as const;

export const TopMemory = {
  metric: 'MEMORY_WORKING_SET_BYTES',
  query: graphql(topQuery('TopMemory', 'memory', 'workingSetBytes'), fragments),
} as const;

export const TopReceived = {
  metric: 'NETWORK_RECEIVE_BYTES_PER_SECOND',
  query: graphql(topQuery('TopReceived', 'network', 'receiveBytesPerSecond'), fragments),
} as const;

export const TopSent = {
  metric: 'NETWORK_TRANSMIT_BYTES_PER_SECOND',
  query: graphql(topQuery('TopSent', 'network', 'transmitBytesPerSecond'), fragments),
} as const;

export const TopStorage = {
  metric: 'STORAGE_USED_BYTES',
  query: graphql(topQuery('TopStorage', 'storage', 'usedBytes'), fragments),
} as const;

export const TopThrottled = {
  metric: 'CPU_THROTTLED_FRACTION',
  query: graphql(topQuery('TopThrottled', 'cpu', 'throttledFraction'), fragments),
} as const;

export const TopRead = {
  metric: 'STORAGE_READ_BYTES_PER_SECOND',
  query: graphql(topQuery('TopRead', 'storage', 'readBytesPerSecond'), fragments),
} as const;

export const TopWritten = {
  metric: 'STORAGE_WRITE_BYTES_PER_SECOND',
  query: graphql(topQuery('TopWritten', 'storage', 'writeBytesPerSecond'), fragments),
} as const;

export const TopGpu = {
  metric: 'GPU_REQUEST_GPUS',
  query: graphql(topQuery('TopGpu', 'gpu', 'requestGpus'), fragments),
} as const;

export const TopRestarts = {
  metric: 'STATUS_RESTARTS',
  query: graphql(topQuery('TopRestarts', 'status', 'restarts'), fragments),
} as const;
