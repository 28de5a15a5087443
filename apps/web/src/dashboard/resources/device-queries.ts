import { graphql } from '../api/graphql.js';
import { Axis, Samples } from '../charts/fragments.js';

export const Interfaces = graphql(
  `
    query Interfaces($clusterId: ID!, $componentId: ID!, $range: TimeRange) {
      cluster(id: $clusterId) {
        component(id: $componentId) {
          metrics(range: $range) {
            window {
              ...Axis
            }
            network {
              interfaces {
                name
                counted
                receiveBytesPerSecond {
                  ...Samples
                }
                transmitBytesPerSecond {
                  ...Samples
                }
              }
            }
          }
        }
      }
    }
  `,
  [Axis, Samples],
);

export const Filesystems = graphql(
  `
    query Filesystems($clusterId: ID!, $componentId: ID!, $range: TimeRange) {
      cluster(id: $clusterId) {
        component(id: $componentId) {
          metrics(range: $range) {
            window {
              ...Axis
            }
            storage {
              filesystems {
                kind
                volume
                claim
                usedBytes {
                  ...Samples
                }
              }
            }
          }
        }
      }
    }
  `,
  [Axis, Samples],
);
