import { graphql, type ResultOf } from '../api/graphql.js';
import { useRefreshingQuery, type QueryState } from '../api/use-refreshing-query.js';
import { filterWithin } from '../history/filters.js';
import type { Subject } from '../navigation/paths.js';
import { PAGE_SIZE } from './pager.js';

const TroubledPod = graphql(`
  fragment TroubledPod on Pod {
    uid
    name
    namespace
    nodeName
    status
    phase
    ready
    restarts
    pendingReason
    component {
      id
    }
    workload {
      kind
      name
      owner {
        kind
        name
      }
    }
  }
`);

export type TroubledPod = ResultOf<typeof TroubledPod>;

// A pod that keeps crashing is in the phase RUNNING. Its events find it without a list of every pod.
const TroubledPods = graphql(
  `
    query TroubledPods(
      $clusterId: ID!
      $namespace: String
      $node: String
      $search: String
      $first: Int
      $after: String
    ) {
      cluster(id: $clusterId) {
        pending: pods(
          filter: { namespace: $namespace, search: $search }
          node: $node
          phases: [PENDING]
          first: $first
          after: $after
        ) {
          totalCount
          pageInfo {
            hasNextPage
            endCursor
          }
          items {
            ...TroubledPod
          }
        }
        backOffs: events(namespace: $namespace, objectKind: "Pod", reason: "BackOff", first: 200) {
          items {
            object {
              __typename
              ...TroubledPod
            }
          }
        }
      }
    }
  `,
  [TroubledPod],
);

export interface Troubled extends QueryState<ResultOf<typeof TroubledPods>> {
  pods: TroubledPod[];
  /** Whether further Pending pods follow these. */
  more: boolean;
}

function isIn(subject: Subject, { name, nodeName, workload }: TroubledPod): boolean {
  if (subject.level === 'NODE') return nodeName === subject.name;
  if (subject.level !== 'WORKLOAD') return true;
  const top = workload?.owner ?? workload ?? { kind: 'Pod', name };
  return top.kind === subject.kind && top.name === subject.name;
}

/** The subject's Pending and crash-looping pods, which kubelets do not report. */
export function useTroubledPods(
  subject: Subject,
  { search = '', after = null, pause }: { search?: string; after?: string | null; pause: boolean },
): Troubled {
  const { namespace, node } = filterWithin(subject);
  const query = useRefreshingQuery({
    query: TroubledPods,
    variables: {
      clusterId: subject.clusterId,
      namespace,
      node,
      search: search || null,
      first: PAGE_SIZE,
      after,
    },
    pause,
  });
  const cluster = pause ? null : query.data?.cluster;
  const crashing = (after ? [] : (cluster?.backOffs?.items ?? []))
    .flatMap(({ object }) => (object?.__typename === 'Pod' ? [object] : []))
    .filter(({ phase, ready, name }) => phase === 'RUNNING' && !ready && name.includes(search.toLowerCase()))
    .sort((a, b) => a.name.localeCompare(b.name));
  const byUid = new Map([...crashing, ...(cluster?.pending?.items ?? [])].map((pod) => [pod.uid, pod]));
  return {
    ...query,
    pods: [...byUid.values()].filter((pod) => isIn(subject, pod)),
    more: cluster?.pending?.pageInfo.hasNextPage ?? false,
  };
}
