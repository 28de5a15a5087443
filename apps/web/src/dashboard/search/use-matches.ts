import { useEffect, useState } from 'react';
import { graphql } from '../api/graphql.js';
import { errorText } from '../api/page-wording.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { formatAgo } from '../format/time.js';
import { distinguishingId, Identity, levelNames, subjectOf } from '../history/identity.js';
import { pathOf } from '../navigation/paths.js';
import { rangeParams } from '../navigation/range.js';
import { changedSearch } from '../navigation/search.js';
import { useRange } from '../navigation/use-range.js';

const TYPING_PAUSE_MS = 200;
const HOUR_MS = 3_600_000;
const MARGIN_MS = 5 * 60_000;

const SearchFleet = graphql(
  `
    query SearchFleet($text: String!) {
      search(text: $text) {
        hasMore
        clusters {
          id
          name
        }
        components {
          ...Identity
          cluster {
            id
            name
          }
        }
      }
    }
  `,
  [Identity],
);

export interface Match {
  name: string;
  /** What it is, and where. */
  details: string;
  href: string;
}

interface Matches {
  matches: Match[];
  /** False while the matches are those of earlier text. */
  isCurrent: boolean;
  /** A sentence on how the search went. */
  status: string;
}

function detailsOf(clusterName: string, component: Identity): string {
  const { level, workloadKind, namespace, alive, lastSeenAt } = component;
  const kind = level === 'CLAIM' ? 'PVC' : level === 'WORKLOAD' ? workloadKind : levelNames[level].one;
  const place = namespace && level !== 'NAMESPACE' ? `${clusterName} / ${namespace}` : clusterName;
  return `${kind} in ${place}${alive ? '' : ` · last seen ${formatAgo(lastSeenAt)}`}`;
}

/** The page of something that has gone, at its last hour, since the present range may have nothing to show. */
function lastHourLink(clusterId: string, component: Identity): string {
  const end = Date.parse(component.lastSeenAt);
  const start = Math.max(Date.parse(component.firstSeenAt) - MARGIN_MS, end - HOUR_MS);
  const params = {
    ...rangeParams({ from: start, to: end + MARGIN_MS }),
    id: distinguishingId(component) ?? null,
  };
  return pathOf(subjectOf(clusterId, component)) + changedSearch('', params);
}

function summaryOf(count: number, hasMore: boolean): string {
  if (hasMore) return `The first ${count} matches. Add a cluster or a namespace to narrow them.`;
  if (count === 0) return 'Nothing that has been measured has that name.';
  return count === 1 ? '1 match.' : `${count} matches.`;
}

/** Searches the fleet once the typing pauses. */
export function useMatches(typed: string): Matches {
  const { linkTo } = useRange();
  const [text, setText] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(() => setText(typed), typed ? TYPING_PAUSE_MS : 0);
    return () => clearTimeout(timer);
  }, [typed]);

  const query = useRefreshingQuery({ query: SearchFleet, variables: { text }, frozen: true, pause: !text });
  const isCurrent = text === typed && !query.outdated && !query.fetching;
  if (isCurrent && query.error) return { matches: [], isCurrent, status: errorText(query.error) };
  const found = text ? query.data?.search : undefined;
  const matches = [
    ...(found?.clusters ?? []).map(({ id, name }) => ({
      name,
      details: 'cluster',
      href: linkTo({ clusterId: id, level: 'CLUSTER' }),
    })),
    ...(found?.components ?? []).map(({ cluster, ...component }) => ({
      name: component.name,
      details: detailsOf(cluster.name, component),
      href: component.alive ? linkTo(subjectOf(cluster.id, component)) : lastHourLink(cluster.id, component),
    })),
  ];
  return {
    matches,
    isCurrent,
    status: isCurrent && found ? summaryOf(matches.length, found.hasMore) : 'Searching…',
  };
}
