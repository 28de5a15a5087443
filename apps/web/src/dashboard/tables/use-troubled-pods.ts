import { graphql, type ResultOf } from '../api/graphql.js';
import { useRefreshingQuery, type QueryState } from '../api/use-refreshing-query.js';
import { filterWithin } from '../history/filters.js';
import { isBuiltInKind } from '../history/identity.js';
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

const TroubledPage = graphql(
  `
    fragment TroubledPage on PodPage {
      totalCount
      pageInfo {
        hasNextPage
        endCursor
      }
      items {
        ...TroubledPod
      }
    }
  `,
  [TroubledPod],
);

const PodCount = graphql(`
  query PodCount($clusterId: ID!, $namespace: String) {
    cluster(id: $clusterId) {
      pods(filter: { namespace: $namespace }, first: 1) {
        totalCount
      }
    }
  }
`);

const TroubledPods = graphql(
  `
    query TroubledPods(
      $clusterId: ID!
      $ofWorkload: Boolean!
      $workloadKind: String!
      $workloadNamespace: String!
      $workloadName: String!
      $filter: ObjectFilter
      $node: String
      $phases: [PodPhase!]
      $first: Int
      $after: String
    ) {
      cluster(id: $clusterId) {
        pods(filter: $filter, node: $node, phases: $phases, ready: false, first: $first, after: $after)
          @skip(if: $ofWorkload) {
          ...TroubledPage
        }
        workload(kind: $workloadKind, namespace: $workloadNamespace, name: $workloadName)
          @include(if: $ofWorkload) {
          pods(filter: $filter, phases: $phases, ready: false, first: $first, after: $after) {
            ...TroubledPage
          }
        }
      }
    }
  `,
  [TroubledPage],
);

/** The API server cannot select by readiness, so every refresh reads each candidate in full. */
const MOST_PODS_READ = 5000;
const NO_PODS = { totalCount: 0, pageInfo: { hasNextPage: false, endCursor: null }, items: [] };

export interface Troubled {
  query: QueryState<unknown>;
  page: ResultOf<typeof TroubledPage> | null | undefined;
  pods: TroubledPod[];
  /** Whether there are too many running pods to look through. */
  pendingOnly: boolean;
}

/** The API lists the pods of built-in kinds only, so those of others are picked from their namespace's. */
function isIn(subject: Subject, { name, workload }: TroubledPod): boolean {
  if (subject.level !== 'WORKLOAD' || isBuiltInKind(subject.kind)) return true;
  const top = workload?.owner ?? workload ?? { kind: 'Pod', name };
  return top.kind === subject.kind && top.name === subject.name;
}

/** The subject's pods that should be ready and are not. Kubelets leave out those that do not run. */
export function useTroubledPods(
  subject: Subject,
  { search = '', after = null, pause }: { search?: string; after?: string | null; pause: boolean },
): Troubled {
  const { clusterId } = subject;
  const { namespace, node } = filterWithin(subject);
  const workload = subject.level === 'WORKLOAD' && isBuiltInKind(subject.kind) ? subject : null;
  const mayBeMany = !workload && subject.level !== 'NODE';

  const counting = useRefreshingQuery({
    query: PodCount,
    variables: { clusterId, namespace },
    pause: pause || !mayBeMany,
  });
  const count = mayBeMany ? counting.data?.cluster?.pods?.totalCount : 0;
  const pendingOnly = (count ?? 0) > MOST_PODS_READ;

  const listing = useRefreshingQuery({
    query: TroubledPods,
    variables: {
      clusterId,
      ofWorkload: workload !== null,
      workloadKind: workload?.kind ?? '',
      workloadNamespace: workload?.namespace ?? '',
      workloadName: workload?.name ?? '',
      filter: { namespace, search: search || null },
      node,
      phases: pendingOnly ? ['PENDING'] : ['PENDING', 'RUNNING'],
      first: PAGE_SIZE,
      after,
    },
    pause: pause || count == null,
  });
  const cluster = pause ? null : listing.data?.cluster;
  const workloadGone = cluster?.workload === null && !listing.error;
  const page = workloadGone ? NO_PODS : (cluster?.workload ?? cluster)?.pods;
  return {
    query: count == null ? counting : listing,
    page,
    pods: page?.items.filter((pod) => isIn(subject, pod)) ?? [],
    pendingOnly,
  };
}
