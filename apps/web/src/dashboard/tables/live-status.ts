import { graphql, type ResultOf } from '../api/graphql.js';
import type { Level } from '../navigation/paths.js';

export const LiveStatus = graphql(`
  fragment LiveStatus on Component {
    livePod @include(if: $withPod) {
      status
      phase
      ready
      containers {
        name
        state
        reason
        ready
      }
    }
    liveNode @include(if: $withNode) {
      status
      ready
      cordoned
    }
    liveNamespace @include(if: $withNamespace) {
      status
    }
    liveWorkload @include(if: $withWorkload) {
      ready
      desired
      jobStatus
      suspended
      schedule
    }
    liveClaim @include(if: $withClaim) {
      status
    }
  }
`);

export type LiveStatus = ResultOf<typeof LiveStatus>;

type LiveStatusVariables = Record<`with${'Pod' | 'Node' | 'Namespace' | 'Workload' | 'Claim'}`, boolean>;

/** The variables that make LiveStatus select the live object of this level only, or none for null. */
export function liveStatusVariables(level: Level | null): LiveStatusVariables {
  return {
    withPod: level === 'POD' || level === 'CONTAINER',
    withNode: level === 'NODE',
    withNamespace: level === 'NAMESPACE',
    withWorkload: level === 'WORKLOAD',
    withClaim: level === 'CLAIM',
  };
}
