import type { ReactNode } from 'react';
import { Redirect } from 'wouter';
import { usePermissions } from '../api/permissions.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { SPARKLINE_POINTS } from '../charts/sparkline.js';
import { RangePicker } from '../navigation/range-picker.js';
import { stepFor } from '../navigation/range.js';
import { useRange } from '../navigation/use-range.js';
import { NoAnswer } from '../ui/no-answer.js';
import { Page } from '../ui/page.js';
import { Panel } from '../ui/panel.js';
import { ErrorNotice } from '../ui/states.js';
import { ClusterTable } from './cluster-table.js';
import { FleetCapacity } from './fleet-capacity.js';
import './fleet-page.css';
import { Fleet } from './fleet-query.js';
import { TopConsumers } from './top-consumers.js';

export function FleetPage(): ReactNode {
  const { range, input, past } = useRange();
  const { isAdmin } = usePermissions();
  const query = useRefreshingQuery({
    query: Fleet,
    variables: { range: input, step: stepFor(range, SPARKLINE_POINTS) },
    frozen: past,
  });
  const clusters = query.data?.clusters;
  if (clusters?.length === 0) return <Redirect to={isAdmin ? '/clusters/new' : '/clusters'} replace />;

  return (
    <Page title="Fleet" actions={<RangePicker />}>
      {clusters ? (
        <>
          {query.error && <ErrorNotice error={query.error} retry={query.retry} />}
          <div className="stack" aria-busy={query.outdated}>
            <FleetCapacity clusters={clusters} />
            <Panel title="Clusters">
              <ClusterTable clusters={clusters} />
            </Panel>
          </div>
          <div className="pairs">
            <TopConsumers resource="cpu" />
            <TopConsumers resource="memory" />
          </div>
        </>
      ) : (
        <NoAnswer query={query} />
      )}
    </Page>
  );
}
