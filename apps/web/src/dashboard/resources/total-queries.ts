import { graphql } from '../api/graphql.js';
import { Axis, Samples } from '../charts/fragments.js';
import { Statistics } from '../history/figures.js';
import { ownQuery } from './query-text.js';

const fragments = [Axis, Samples, Statistics] as const;

export const Cpu = graphql(
  ownQuery(
    'Cpu',
    `cpu {
      usageCores { ...Samples ...Statistics }
      requestCores { ...Samples } limitCores { ...Samples } allocatableCores { ...Samples }
    }`,
  ),
  fragments,
);

export const Memory = graphql(
  ownQuery(
    'Memory',
    `memory {
      workingSetBytes { ...Samples ...Statistics }
      requestBytes { ...Samples } limitBytes { ...Samples } allocatableBytes { ...Samples }
    }`,
  ),
  fragments,
);

export const Network = graphql(
  ownQuery(
    'Network',
    `network {
      receiveBytesPerSecond { ...Samples ...Statistics } transmitBytesPerSecond { ...Samples ...Statistics }
    }`,
  ),
  fragments,
);

export const Storage = graphql(
  ownQuery(
    'Storage',
    `storage {
      usedBytes { ...Samples ...Statistics } limitBytes { ...Samples } capacityBytes { ...Samples } fullAt
    }`,
  ),
  fragments,
);

export const Inodes = graphql(
  ownQuery('Inodes', 'storage { inodesUsed { ...Samples ...Statistics } inodesFree { ...Statistics } }'),
  fragments,
);

export const Pressure = graphql(
  ownQuery(
    'Pressure',
    `cpu { waiting: pressureFraction { ...Samples ...Statistics } }
    memory { waiting: pressureFraction { ...Samples ...Statistics } }
    storage { waiting: pressureFraction { ...Samples ...Statistics } }`,
  ),
  fragments,
);

export const FullPressure = graphql(
  ownQuery(
    'FullPressure',
    `cpu { waiting: fullPressureFraction { ...Samples ...Statistics } }
    memory { waiting: fullPressureFraction { ...Samples ...Statistics } }
    storage { waiting: fullPressureFraction { ...Samples ...Statistics } }`,
  ),
  fragments,
);

export const Swap = graphql(ownQuery('Swap', 'memory { swapBytes { ...Samples ...Statistics } }'), fragments);
