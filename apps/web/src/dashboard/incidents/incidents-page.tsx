import type { ReactNode } from 'react';
import { usePermissions } from '../api/permissions.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { formatCount } from '../format/units.js';
import { offsetIn } from '../navigation/query-string.js';
import { RangePicker } from '../navigation/range-picker.js';
import { setParams, useParams } from '../navigation/use-params.js';
import { setRange, useRange } from '../navigation/use-range.js';
import { ClusterSelect } from '../tables/cluster-select.js';
import { OffsetPager, PAGE_SIZE } from '../tables/pager.js';
import { SearchBox } from '../tables/search-box.js';
import { Button } from '../ui/button.js';
import { LoadingOrError } from '../ui/loading-or-error.js';
import { Page } from '../ui/page.js';
import { Panel } from '../ui/panel.js';
import { Select } from '../ui/select.js';
import { Empty } from '../ui/states.js';
import { IncidentTable } from './incident-table.js';
import { FILTER_PARAMS, NAME_PARAMS } from './links.js';
import { Incidents, type IncidentRow } from './operations.js';
import { incidentKindNames } from './wording.js';

const KINDS = Object.keys(incidentKindNames) as IncidentRow['kind'][];
const WIDEST = { last: '30d' };

export function IncidentsPage(): ReactNode {
  const params = useParams();
  const { range, input, past } = useRange();
  const { readsLogs, seesNodes } = usePermissions();
  const [clusterId, offset] = [params.get('cluster'), offsetIn(params)];
  const search = readsLogs ? params.get('search') : null;
  const kinds = KINDS.filter((each) => seesNodes || each !== 'NODE_NOT_READY');
  const kind = kinds.find((each) => each === params.get('kind'));
  const within = FILTER_PARAMS.filter((name) => params.get(name));
  const filter = Object.fromEntries(within.map((name) => [name, params.get(name)]));
  const query = useRefreshingQuery({
    query: Incidents,
    variables: { clusterId, kinds: kind && [kind], filter, search, range: input, first: PAGE_SIZE, offset },
    frozen: past,
  });
  const page = query.data?.incidents;

  const filters = (
    <div className="incident-filters row">
      {within.length > 0 && (
        <Button
          title="Remove this filter"
          onClick={() =>
            setParams({ ...Object.fromEntries(within.map((name) => [name, null])), after: null })
          }
        >
          In {NAME_PARAMS.flatMap((name) => params.get(name) ?? []).join(' / ')} ×
        </Button>
      )}
      <Select
        label="Kind"
        choices={[
          { id: '', label: 'All kinds' },
          ...kinds.map((id) => ({ id, label: incidentKindNames[id] })),
        ]}
        value={kind ?? ''}
        onChange={(id) => setParams({ kind: id, after: null })}
      />
      <ClusterSelect />
      {readsLogs && <SearchBox label="Search logs, events and names" />}
    </div>
  );

  return (
    <Page title="Incidents" actions={<RangePicker />}>
      <Panel title="Newest first" actions={filters}>
        {!page || query.error ? (
          <LoadingOrError query={query} />
        ) : page.totalCount === 0 ? (
          <Empty
            title={
              (kind ?? clusterId ?? search ?? within[0])
                ? 'No incident matches'
                : 'No incidents in this range'
            }
          >
            <div className="stack">
              <p>
                OOM kills, crashes, probe failures, evictions and node outages are recorded as they happen.
              </p>
              {!('last' in range && range.last === WIDEST.last) && (
                <p>
                  <Button onClick={() => setRange(WIDEST)}>Show the last 30 days</Button>
                </p>
              )}
            </div>
          </Empty>
        ) : (
          <div className="stack" aria-busy={query.outdated}>
            <IncidentTable rows={page.items} showsCluster={!clusterId} />
            <OffsetPager
              offset={offset}
              totalCount={page.totalCount}
              counted={
                page.occurrenceCount === page.totalCount
                  ? 'in this range'
                  : `in this range, or ${formatCount(page.occurrenceCount)} with repeats`
              }
              busy={query.outdated}
            />
          </div>
        )}
      </Panel>
    </Page>
  );
}
