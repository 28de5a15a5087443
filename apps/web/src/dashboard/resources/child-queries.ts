import { graphql } from '../api/graphql.js';
import { Axis, Samples } from '../charts/fragments.js';
import { Identity } from '../history/identity.js';

// The aliases give every answer the same shape.

export const TopCpu = graphql(
  `
    query TopCpu($clusterId: ID!, $level: Level!, $filter: ComponentFilter, $range: TimeRange, $first: Int) {
      cluster(id: $clusterId) {
        metrics(
          level: $level
          filter: $filter
          range: $range
          rankBy: { metric: CPU_USAGE_CORES }
          first: $first
        ) {
          totalCount
          window {
            ...Axis
          }
          items {
            component {
              ...Identity
            }
            resource: cpu {
              series: usageCores {
                ...Samples
              }
            }
          }
        }
      }
    }
  `,
  [Axis, Samples, Identity],
);

export const TopMemory = graphql(
  `
    query TopMemory(
      $clusterId: ID!
      $level: Level!
      $filter: ComponentFilter
      $range: TimeRange
      $first: Int
    ) {
      cluster(id: $clusterId) {
        metrics(
          level: $level
          filter: $filter
          range: $range
          rankBy: { metric: MEMORY_WORKING_SET_BYTES }
          first: $first
        ) {
          totalCount
          window {
            ...Axis
          }
          items {
            component {
              ...Identity
            }
            resource: memory {
              series: workingSetBytes {
                ...Samples
              }
            }
          }
        }
      }
    }
  `,
  [Axis, Samples, Identity],
);

export const TopReceived = graphql(
  `
    query TopReceived(
      $clusterId: ID!
      $level: Level!
      $filter: ComponentFilter
      $range: TimeRange
      $first: Int
    ) {
      cluster(id: $clusterId) {
        metrics(
          level: $level
          filter: $filter
          range: $range
          rankBy: { metric: NETWORK_RECEIVE_BYTES_PER_SECOND }
          first: $first
        ) {
          totalCount
          window {
            ...Axis
          }
          items {
            component {
              ...Identity
            }
            resource: network {
              series: receiveBytesPerSecond {
                ...Samples
              }
            }
          }
        }
      }
    }
  `,
  [Axis, Samples, Identity],
);

export const TopSent = graphql(
  `
    query TopSent($clusterId: ID!, $level: Level!, $filter: ComponentFilter, $range: TimeRange, $first: Int) {
      cluster(id: $clusterId) {
        metrics(
          level: $level
          filter: $filter
          range: $range
          rankBy: { metric: NETWORK_TRANSMIT_BYTES_PER_SECOND }
          first: $first
        ) {
          totalCount
          window {
            ...Axis
          }
          items {
            component {
              ...Identity
            }
            resource: network {
              series: transmitBytesPerSecond {
                ...Samples
              }
            }
          }
        }
      }
    }
  `,
  [Axis, Samples, Identity],
);

export const TopStorage = graphql(
  `
    query TopStorage(
      $clusterId: ID!
      $level: Level!
      $filter: ComponentFilter
      $range: TimeRange
      $first: Int
    ) {
      cluster(id: $clusterId) {
        metrics(
          level: $level
          filter: $filter
          range: $range
          rankBy: { metric: STORAGE_USED_BYTES }
          first: $first
        ) {
          totalCount
          window {
            ...Axis
          }
          items {
            component {
              ...Identity
            }
            resource: storage {
              series: usedBytes {
                ...Samples
              }
            }
          }
        }
      }
    }
  `,
  [Axis, Samples, Identity],
);
