import { graphql } from '../api/graphql.js';
import { Axis, Samples } from '../charts/fragments.js';

/** Builds the query of the page, for one series to chart. The aliases give every result the same shape. */
const groupsQuery = <Name extends string, Resource extends string, Field extends string>(
  name: Name,
  resource: Resource,
  field: Field,
) =>
  `query ${name}($level: Level!, $by: [String!]!, $clusterSelector: String, $filter: ComponentFilter, $range: TimeRange, $step: Duration, $metric: Metric!, $first: Int, $after: String, $ofNodes: Boolean!) {
    groups(level: $level, by: $by, clusterSelector: $clusterSelector, filter: $filter, range: $range, step: $step, rankBy: { metric: $metric, by: TOTAL }, first: $first, after: $after) {
      totalCount
      pageInfo { hasNextPage endCursor }
      window { ...Axis }
      items {
        values
        charted: ${resource} { series: ${field} { ...Samples } }
        cpu {
          used: usageCores { average }
          requested: requestCores { average }
          allocatable: allocatableCores @include(if: $ofNodes) { average }
        }
        memory {
          used: workingSetBytes { average }
          requested: requestBytes { average }
          allocatable: allocatableBytes @include(if: $ofNodes) { average }
        }
        gpu {
          requested: requestGpus { average }
          allocatable: allocatableGpus @include(if: $ofNodes) { average }
        }
      }
    }
  }` as const;

const fragments = [Axis, Samples] as const;

export const CpuUsed = graphql(groupsQuery('GroupsCpuUsed', 'cpu', 'usageCores'), fragments);
export const CpuRequested = graphql(groupsQuery('GroupsCpuRequested', 'cpu', 'requestCores'), fragments);
export const MemoryUsed = graphql(groupsQuery('GroupsMemoryUsed', 'memory', 'workingSetBytes'), fragments);
export const MemoryRequested = graphql(
  groupsQuery('GroupsMemoryRequested', 'memory', 'requestBytes'),
  fragments,
);
export const GpusRequested = graphql(groupsQuery('GroupsGpusRequested', 'gpu', 'requestGpus'), fragments);
export const Sent = graphql(groupsQuery('GroupsSent', 'network', 'transmitBytesPerSecond'), fragments);
