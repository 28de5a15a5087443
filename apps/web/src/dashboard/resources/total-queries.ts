import { graphql } from '../api/graphql.js';
import { Axis, Samples } from '../charts/fragments.js';
import { Statistics } from '../history/statistics.js';
import { componentQuery } from './query-text.js';

const fragments = [Axis, Samples, Statistics] as const;

export const Cpu = graphql(
  componentQuery(
    'Cpu',
    `cpu {
      usageCores { ...Samples ...Statistics }
      requestCores { ...Samples } limitCores { ...Samples } allocatableCores { ...Samples }
    }`,
  ),
  fragments,
);

export const Memory = graphql(
  componentQuery(
    'Memory',
    `memory {
      workingSetBytes { ...Samples ...Statistics }
      requestBytes { ...Samples } limitBytes { ...Samples } allocatableBytes { ...Samples }
    }`,
  ),
  fragments,
);

export const Network = graphql(
  componentQuery(
    'Network',
    `network {
      receiveBytesPerSecond { ...Samples ...Statistics } transmitBytesPerSecond { ...Samples ...Statistics }
    }`,
  ),
  fragments,
);

export const Storage = graphql(
  componentQuery(
    'Storage',
    `storage {
      usedBytes { ...Samples ...Statistics } limitBytes { ...Samples } capacityBytes { ...Samples } fullAt
    }`,
  ),
  fragments,
);

export const Gpu = graphql(
  componentQuery(
    'Gpu',
    'gpu { requestGpus { ...Samples ...Statistics } allocatableGpus { ...Samples ...Statistics } }',
  ),
  fragments,
);

export const Inodes = graphql(
  componentQuery(
    'Inodes',
    'storage { inodesUsed { ...Samples ...Statistics } inodesFree { ...Statistics } }',
  ),
  fragments,
);

export const Pressure = graphql(
  componentQuery(
    'Pressure',
    `cpu { waiting: pressureFraction { ...Samples ...Statistics } }
    memory { waiting: pressureFraction { ...Samples ...Statistics } }
    storage { waiting: pressureFraction { ...Samples ...Statistics } }`,
  ),
  fragments,
);

export const FullPressure = graphql(
  componentQuery(
    'FullPressure',
    `cpu { waiting: fullPressureFraction { ...Samples ...Statistics } }
    memory { waiting: fullPressureFraction { ...Samples ...Statistics } }
    storage { waiting: fullPressureFraction { ...Samples ...Statistics } }`,
  ),
  fragments,
);

export const Swap = graphql(
  componentQuery('Swap', 'memory { swapBytes { ...Samples ...Statistics } }'),
  fragments,
);

export const Throttling = graphql(
  componentQuery('Throttling', 'cpu { throttledFraction { ...Samples ...Statistics } }'),
  fragments,
);

export const PageCache = graphql(
  componentQuery(
    'PageCache',
    'memory { cacheBytes { ...Samples ...Statistics } rssBytes { ...Samples } workingSetBytes { ...Samples } }',
  ),
  fragments,
);

export const DiskBytes = graphql(
  componentQuery(
    'DiskBytes',
    `storage {
      read: readBytesPerSecond { ...Samples ...Statistics } written: writeBytesPerSecond { ...Samples ...Statistics }
    }`,
  ),
  fragments,
);

export const DiskOperations = graphql(
  componentQuery(
    'DiskOperations',
    'storage { read: readsPerSecond { ...Samples ...Statistics } written: writesPerSecond { ...Samples ...Statistics } }',
  ),
  fragments,
);

export const Packets = graphql(
  componentQuery(
    'Packets',
    `network {
      receivePacketsPerSecond { ...Samples ...Statistics } transmitPacketsPerSecond { ...Samples ...Statistics }
    }`,
  ),
  fragments,
);

export const Drops = graphql(
  componentQuery(
    'Drops',
    `network {
      receiveDropsPerSecond { ...Samples ...Statistics } transmitDropsPerSecond { ...Samples ...Statistics }
      receiveErrorsPerSecond { ...Samples } transmitErrorsPerSecond { ...Samples }
    }`,
  ),
  fragments,
);

export const Pods = graphql(
  componentQuery(
    'Pods',
    `status {
      readyPods { ...Samples ...Statistics } pendingPods { ...Samples ...Statistics } desiredPods { ...Samples }
      restarts { ...Samples }
    }`,
  ),
  fragments,
);

export const Restarts = graphql(componentQuery('Restarts', 'status { restarts { ...Samples } }'), [
  Axis,
  Samples,
]);
