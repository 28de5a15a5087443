import type { ReactNode } from 'react';
import { excludes, usePermissions } from '../api/permissions.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { RangePicker } from '../navigation/range-picker.js';
import { setParams, useParams } from '../navigation/use-params.js';
import { useRange } from '../navigation/use-range.js';
import { ClusterSelect } from '../tables/cluster-select.js';
import { PAGE_SIZE, Pager } from '../tables/pager.js';
import { SearchBox } from '../tables/search-box.js';
import { Button } from '../ui/button.js';
import { LoadingOrError } from '../ui/loading-or-error.js';
import { Page } from '../ui/page.js';
import { Panel } from '../ui/panel.js';
import { Select } from '../ui/select.js';
import { Empty } from '../ui/states.js';
import { ChangeTable } from './change-table.js';
import { CHANGE_KINDS, changeKindNames } from './kinds.js';
import { ComponentTimeline, FleetTimeline } from './operations.js';

export function TimelinePage(): ReactNode {
  const params = useParams();
  const { input, past } = useRange();
  const { seesNodes, namespaces } = usePermissions();
  const [clusterId, search, after] = [params.get('cluster'), params.get('search'), params.get('after')];
  const componentId = clusterId && params.get('component');
  const namespace = params.get('namespace')?.trim() || null;
  const kinds = CHANGE_KINDS.filter((each) => seesNodes || !each.startsWith('NODE_'));
  const kind = kinds.find((each) => each === params.get('kind'));

  const variables = { kinds: kind && [kind], search, range: input, first: PAGE_SIZE, after };
  const ofFleet = useRefreshingQuery({
    query: FleetTimeline,
    variables: { ...variables, clusterId, filter: { namespace } },
    pause: Boolean(componentId),
    frozen: past,
  });
  const ofComponent = useRefreshingQuery({
    query: ComponentTimeline,
    variables: { ...variables, clusterId: clusterId ?? '', componentId: componentId ?? '' },
    pause: !componentId,
    frozen: past,
  });
  const component = ofComponent.data?.cluster?.component;
  const query = componentId ? ofComponent : ofFleet;
  const page = componentId ? component?.timeline : ofFleet.data?.timeline;

  const filters = (
    <div className="timeline-filters row">
      {componentId ? (
        <Button title="Remove this filter" onClick={() => setParams({ component: null, after: null })}>
          About {component?.name ?? 'one component'} ×
        </Button>
      ) : (
        <>
          <ClusterSelect />
          <SearchBox label="Namespace" param="namespace" />
        </>
      )}
      <Select
        label="Kind"
        choices={[{ id: '', label: 'All kinds' }, ...kinds.map((id) => ({ id, label: changeKindNames[id] }))]}
        value={kind ?? ''}
        onChange={(id) => setParams({ kind: id, after: null })}
      />
      <SearchBox label="Search changes" />
    </div>
  );

  return (
    <Page title="Timeline" actions={<RangePicker />}>
      <Panel title="Newest first" actions={filters}>
        {!query.data || query.error ? (
          <LoadingOrError query={query} />
        ) : !componentId && excludes(namespaces, namespace) ? (
          <Empty title="You do not have access to this namespace">
            You can see only {namespaces?.join(', ')}.
          </Empty>
        ) : !page || (page.items.length === 0 && !after) ? (
          <Empty
            title={
              (kind ?? clusterId ?? namespace ?? search) ? 'No change matches' : 'No changes in this range'
            }
          >
            Rollouts, scaling, resizes, node changes, Warning events and incidents are recorded as they
            happen. Try a longer range.
          </Empty>
        ) : (
          <div className="stack" aria-busy={query.outdated}>
            <ChangeTable rows={page.items} showsCluster={!clusterId} />
            <Pager after={after} page={page} counted="in this range" busy={query.outdated} />
          </div>
        )}
      </Panel>
    </Page>
  );
}
