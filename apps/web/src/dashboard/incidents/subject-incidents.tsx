import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { formatCount } from '../format/units.js';
import type { Subject } from '../navigation/paths.js';
import { rangeInput, spanOf } from '../navigation/range.js';
import { useRange } from '../navigation/use-range.js';
import { Panel } from '../ui/panel.js';
import { IncidentTable } from './incident-table.js';
import { incidentFilter, incidentsOf, RECENT } from './links.js';
import { Incidents } from './operations.js';

const SHOWN = 5;

/** Nothing, if there are none. A short range that ends now would hide last night's, so it is widened. */
export function SubjectIncidents({ subject }: { subject: Subject }): ReactNode {
  const { range: chosen, past } = useRange();
  const isWidened = 'last' in chosen && spanOf(chosen, 0).from >= spanOf(RECENT, 0).from;
  const range = isWidened ? RECENT : chosen;
  const { data } = useRefreshingQuery({
    query: Incidents,
    variables: {
      clusterId: subject.clusterId,
      filter: incidentFilter(subject),
      range: rangeInput(range),
      first: SHOWN,
    },
    pause: subject.level === 'CLAIM',
    frozen: past,
  });
  if (!data?.incidents.items.length) return null;
  const { items, totalCount } = data.incidents;
  const all = (
    <Link href={incidentsOf(subject, range)}>
      {formatCount(totalCount)} in {isWidened ? `the last ${RECENT.last}` : 'this range'}
    </Link>
  );
  return (
    <Panel title="Incidents" actions={all}>
      <IncidentTable rows={items} showsCluster={false} />
    </Panel>
  );
}
