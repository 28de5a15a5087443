import { graphql, type ResultOf } from '../api/graphql.js';
import { useRefreshingQuery, type QueryState } from '../api/use-refreshing-query.js';
import { ClusterClock, PresentRound } from '../history/clock.js';
import { filterFor } from '../history/filters.js';
import { Identity } from '../history/identity.js';
import type { Subject } from '../navigation/paths.js';
import { useParams } from '../navigation/use-params.js';
import { useRange } from '../navigation/use-range.js';

const SubjectInRange = graphql(
  `
    query SubjectInRange($clusterId: ID!, $level: Level!, $filter: ComponentFilter, $range: TimeRange) {
      cluster(id: $clusterId) {
        name
        labels {
          key
          value
        }
        collection {
          state
          lastSuccessAt
          nodesCollected
          nodesFailed
          warnings
          problems {
            node
            message
          }
        }
        ...ClusterClock
        ...PresentRound
        components(level: $level, filter: $filter, range: $range, first: 1000) {
          items {
            ...Identity
          }
        }
      }
    }
  `,
  [ClusterClock, PresentRound, Identity],
);

const SubjectEver = graphql(
  `
    query SubjectEver($clusterId: ID!, $level: Level!, $filter: ComponentFilter) {
      cluster(id: $clusterId) {
        components(level: $level, filter: $filter, range: { last: "3650d" }, first: 1000) {
          items {
            ...Identity
          }
        }
      }
    }
  `,
  [Identity],
);

export type SubjectCluster = NonNullable<ResultOf<typeof SubjectInRange>['cluster']>;

interface FoundSubject {
  query: QueryState<ResultOf<typeof SubjectInRange>>;
  /** What bore the subject's name in the range, the latest first. Only pods and containers can have several. */
  namesakes: Identity[];
  /** The one to show, which may be from outside the range. Undefined if it has never been measured. */
  component: Identity | undefined;
  searching: boolean;
}

const latestFirst = (items: Identity[] = []): Identity[] =>
  items.toSorted((a, b) => b.lastSeenAt.localeCompare(a.lastSeenAt));

export function useSubject(subject: Subject): FoundSubject {
  const { input, past } = useRange();
  const id = useParams().get('id');
  const variables = { clusterId: subject.clusterId, level: subject.level, filter: filterFor(subject) };
  const query = useRefreshingQuery({
    query: SubjectInRange,
    variables: { ...variables, range: input },
    frozen: past,
  });
  const namesakes = latestFirst(query.data?.cluster?.components?.items);
  const inRange = id ? namesakes.find((each) => each.id === id) : namesakes[0];

  const elsewhere = Boolean(query.data?.cluster) && !inRange;
  const ever = useRefreshingQuery({ query: SubjectEver, variables, frozen: true, pause: !elsewhere });
  const all = latestFirst(ever.data?.cluster?.components?.items);
  return {
    query,
    namesakes,
    component: inRange ?? all.find((each) => each.id === id) ?? namesakes[0] ?? all[0],
    searching: elsewhere && ever.outdated,
  };
}
