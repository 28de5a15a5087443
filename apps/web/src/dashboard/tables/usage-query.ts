import { graphql, type ResultOf } from '../api/graphql.js';
import { ComponentIdentity } from '../history/component-identity.js';
import { Statistics } from '../history/statistics.js';
import { LiveStatus } from './live-status.js';

export const UsageRows = graphql(
  `
    query UsageRows(
      $clusterId: ID!
      $level: Level!
      $filter: ComponentFilter
      $range: TimeRange
      $step: Duration
      $rankBy: Ranking
      $first: Int
      $offset: Int
      $namesDescending: Boolean
      $isClaim: Boolean!
      $isNode: Boolean!
      $withPod: Boolean!
      $withNode: Boolean!
      $withNamespace: Boolean!
      $withWorkload: Boolean!
      $withClaim: Boolean!
    ) {
      cluster(id: $clusterId) {
        metrics(
          level: $level
          filter: $filter
          range: $range
          step: $step
          rankBy: $rankBy
          first: $first
          offset: $offset
          namesDescending: $namesDescending
        ) {
          totalCount
          items {
            component {
              ...ComponentIdentity
              ...LiveStatus
            }
            cpu @skip(if: $isClaim) {
              usageCores {
                values
                ...Statistics
              }
              throttledFraction {
                ...Statistics
              }
              usageOfRequest @skip(if: $isNode) {
                ...Statistics
              }
              usageOfAllocatable @include(if: $isNode) {
                ...Statistics
              }
              requestOfAllocatable @include(if: $isNode) {
                ...Statistics
              }
            }
            memory @skip(if: $isClaim) {
              workingSetBytes {
                values
                ...Statistics
              }
              usageOfLimit @skip(if: $isNode) {
                ...Statistics
              }
              usageOfAllocatable @include(if: $isNode) {
                ...Statistics
              }
              requestOfAllocatable @include(if: $isNode) {
                ...Statistics
              }
            }
            gpu @skip(if: $isClaim) {
              requestGpus {
                ...Statistics
              }
              requestOfAllocatable @include(if: $isNode) {
                ...Statistics
              }
            }
            network @skip(if: $isClaim) {
              receiveBytesPerSecond {
                ...Statistics
              }
              transmitBytesPerSecond {
                ...Statistics
              }
            }
            status @skip(if: $isClaim) {
              restarts {
                ...Statistics
              }
            }
            storage {
              fullAt @include(if: $isClaim)
              usedBytes {
                values @include(if: $isClaim)
                ...Statistics
              }
              usedFraction @include(if: $isClaim) {
                ...Statistics
              }
              capacityBytes @include(if: $isClaim) {
                ...Statistics
              }
              availableBytes @include(if: $isClaim) {
                min
                ...Statistics
              }
            }
          }
        }
      }
    }
  `,
  [ComponentIdentity, LiveStatus, Statistics],
);

export type ComponentUsage = NonNullable<
  NonNullable<ResultOf<typeof UsageRows>['cluster']>['metrics']
>['items'][number];
