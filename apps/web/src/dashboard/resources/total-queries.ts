import { graphql } from '../api/graphql.js';
import { Axis, Samples } from '../charts/fragments.js';
import { Statistics } from '../history/figures.js';

export const Cpu = graphql(
  `
    query Cpu($clusterId: ID!, $componentId: ID!, $range: TimeRange) {
      cluster(id: $clusterId) {
        component(id: $componentId) {
          metrics(range: $range) {
            window {
              ...Axis
            }
            cpu {
              usageCores {
                ...Samples
                ...Statistics
              }
              requestCores {
                ...Samples
              }
              limitCores {
                ...Samples
              }
              allocatableCores {
                ...Samples
              }
            }
          }
        }
      }
    }
  `,
  [Axis, Samples, Statistics],
);

export const Memory = graphql(
  `
    query Memory($clusterId: ID!, $componentId: ID!, $range: TimeRange) {
      cluster(id: $clusterId) {
        component(id: $componentId) {
          metrics(range: $range) {
            window {
              ...Axis
            }
            memory {
              workingSetBytes {
                ...Samples
                ...Statistics
              }
              requestBytes {
                ...Samples
              }
              limitBytes {
                ...Samples
              }
              allocatableBytes {
                ...Samples
              }
            }
          }
        }
      }
    }
  `,
  [Axis, Samples, Statistics],
);

export const Network = graphql(
  `
    query Network($clusterId: ID!, $componentId: ID!, $range: TimeRange) {
      cluster(id: $clusterId) {
        component(id: $componentId) {
          metrics(range: $range) {
            window {
              ...Axis
            }
            network {
              receiveBytesPerSecond {
                ...Samples
                ...Statistics
              }
              transmitBytesPerSecond {
                ...Samples
                ...Statistics
              }
            }
          }
        }
      }
    }
  `,
  [Axis, Samples, Statistics],
);

export const Storage = graphql(
  `
    query Storage($clusterId: ID!, $componentId: ID!, $range: TimeRange) {
      cluster(id: $clusterId) {
        component(id: $componentId) {
          metrics(range: $range) {
            window {
              ...Axis
            }
            storage {
              usedBytes {
                ...Samples
                ...Statistics
              }
              limitBytes {
                ...Samples
              }
              capacityBytes {
                ...Samples
              }
            }
          }
        }
      }
    }
  `,
  [Axis, Samples, Statistics],
);

export const Inodes = graphql(
  `
    query Inodes($clusterId: ID!, $componentId: ID!, $range: TimeRange) {
      cluster(id: $clusterId) {
        component(id: $componentId) {
          metrics(range: $range) {
            window {
              ...Axis
            }
            storage {
              inodesUsed {
                ...Samples
                ...Statistics
              }
              inodesFree {
                ...Statistics
              }
            }
          }
        }
      }
    }
  `,
  [Axis, Samples, Statistics],
);
