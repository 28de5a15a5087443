import { compact } from 'es-toolkit';
import { useMemo, type ReactNode } from 'react';
import { graphql, type ResultOf } from '../api/graphql.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { Markers, type Marker } from '../charts/markers.js';
import { formatDateTime } from '../format/time.js';
import { incidentPath } from '../incidents/links.js';
import type { rangeInput, Span } from '../navigation/range.js';
import { markerKindOf } from './kinds.js';
import { timelineLink } from './links.js';

const MarkedChanges = graphql(`
  fragment MarkedChanges on ChangePage {
    pageInfo {
      hasNextPage
    }
    items {
      kind
      at
      name
      summary
      incident {
        id
      }
    }
  }
`);

// Each kind of marker has its own page, so that frequent scaling or events do not push out a rollout.
const ChangeTimes = graphql(
  `
    query ChangeTimes($clusterId: ID!, $componentId: ID!, $range: TimeRange, $first: Int = 250) {
      cluster(id: $clusterId) {
        component(id: $componentId) {
          incidents: timeline(kinds: [INCIDENT], range: $range, first: $first) {
            ...MarkedChanges
          }
          warnings: timeline(kinds: [WARNING_EVENT], range: $range, first: $first) {
            ...MarkedChanges
          }
          rollouts: timeline(kinds: [ROLLOUT], range: $range, first: $first) {
            ...MarkedChanges
          }
          others: timeline(
            kinds: [SCALE, RESIZE, NODE_ADDED, NODE_REMOVED, NODE_CHANGED]
            range: $range
            first: $first
          ) {
            ...MarkedChanges
          }
        }
      }
    }
  `,
  [MarkedChanges],
);

/** A link's range is in whole seconds and excludes its end, so it needs a margin. */
const MARGIN_MS = 60_000;
const MAX_SUMMARY_LENGTH = 120;

function markerOf({
  kind,
  at,
  name,
  summary,
  incident,
}: ResultOf<typeof MarkedChanges>['items'][number]): Marker {
  const brief = summary.length > MAX_SUMMARY_LENGTH ? `${summary.slice(0, MAX_SUMMARY_LENGTH)}…` : summary;
  return {
    kind: markerKindOf(kind),
    time: Date.parse(at),
    label: `${formatDateTime(at)}, ${name}: ${brief}`,
    href: incident ? incidentPath(incident.id) : undefined,
  };
}

interface ChangeMarkersProps {
  clusterId: string;
  componentId: string;
  range: ReturnType<typeof rangeInput>;
  frozen: boolean;
  children: ReactNode;
}

/** Marks a component's timeline on the charts among its children. */
export function ChangeMarkers({
  clusterId,
  componentId,
  range,
  frozen,
  children,
}: ChangeMarkersProps): ReactNode {
  const { data } = useRefreshingQuery({
    query: ChangeTimes,
    variables: { clusterId, componentId, range },
    frozen,
  });
  const source = useMemo(() => {
    const { incidents, warnings, rollouts, others } = data?.cluster?.component ?? {};
    const pages = compact([incidents, warnings, rollouts, others]);
    const cutAt = pages.flatMap(({ pageInfo, items }) => (pageInfo.hasNextPage ? items.slice(-1) : []));
    return {
      markers: pages.flatMap(({ items }) => items.map(markerOf)),
      completeSince: Math.max(...cutAt.map(({ at }) => Date.parse(at))),
      linkToList: ({ from, to }: Span) =>
        timelineLink(clusterId, componentId, { from: from - MARGIN_MS, to: to + MARGIN_MS }),
    };
  }, [data, clusterId, componentId]);
  return <Markers value={source}>{children}</Markers>;
}
