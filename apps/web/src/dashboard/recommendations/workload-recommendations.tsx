import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { filterFor } from '../history/filters.js';
import type { Subject } from '../navigation/paths.js';
import { changedSearch } from '../navigation/search.js';
import { Panel } from '../ui/panel.js';
import { ErrorNotice } from '../ui/states.js';
import { ClusterAdvice } from './operations.js';
import { RecommendationTable } from './recommendation-table.js';

/** Nothing, if there are none. They rest on the last 14 days, whatever the range. */
export function WorkloadRecommendations({
  subject,
}: {
  subject: Subject & { level: 'WORKLOAD' };
}): ReactNode {
  const { clusterId, namespace } = subject;
  const { data, error, retry } = useRefreshingQuery({
    query: ClusterAdvice,
    variables: { clusterId, filter: filterFor(subject) },
    frozen: true,
  });
  const rows = data?.cluster?.recommendations?.items ?? [];
  if (rows.length === 0 && !error) return null;
  const others = (
    <Link href={`/recommendations${changedSearch('', { cluster: clusterId, namespace })}`}>
      All in {namespace}
    </Link>
  );
  return (
    <Panel title="Recommendations" actions={others}>
      {error ? <ErrorNotice error={error} retry={retry} /> : <RecommendationTable rows={rows} ofOne />}
    </Panel>
  );
}
