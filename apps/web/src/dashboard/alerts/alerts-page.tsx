import { useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { usePermissions } from '../api/permissions.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { choicesWithAll } from '../forms/choices.js';
import { findChoice } from '../navigation/query-string.js';
import { setParams, useParams } from '../navigation/use-params.js';
import '../tables/children-panel.css';
import { PAGE_SIZE, Pager } from '../tables/pager.js';
import { SearchBox } from '../tables/search-box.js';
import { LoadingOrError } from '../ui/loading-or-error.js';
import '../ui/panel.css';
import { Select } from '../ui/select.js';
import { Empty, Notice } from '../ui/states.js';
import { Tabs } from '../ui/tabs.js';
import { AlertTable } from './alert-table.js';
import { ListAlerts, ListChoices, type Alert } from './operations.js';
import { SectionPage } from './section-page.js';
import { SilenceDialog } from './silences/silence-dialog.js';

const STATES = [
  { id: 'firing', state: 'FIRING', label: 'Firing', none: 'Nothing is firing' },
  { id: 'pending', state: 'PENDING', label: 'Pending', none: 'Nothing is about to fire' },
  { id: 'resolved', state: 'RESOLVED', label: 'Resolved', none: 'No alert has resolved' },
] as const;

export function AlertsPage(): ReactNode {
  const params = useParams();
  const shown = findChoice(STATES, params.get('state'));
  const [clusterId, ruleId, after] = [params.get('cluster'), params.get('rule'), params.get('after')];
  const query = useRefreshingQuery({
    query: ListAlerts,
    variables: {
      state: shown.state,
      clusterId,
      ruleId,
      labelSelector: params.get('labels'),
      first: PAGE_SIZE,
      after,
    },
  });
  const { isAdmin, seesRules } = usePermissions();
  const choices = useRefreshingQuery({ query: ListChoices, variables: { isAdmin, seesRules } }).data;
  const [silencing, setSilencing] = useState<Alert | null>(null);
  const page = query.outdated ? undefined : query.data?.alerts;

  return (
    <SectionPage section="Alerts">
      {choices?.receivers?.every(({ enabled }) => !enabled) && (
        <Notice tone="neutral">
          <p>
            Alerts show only here until a <Link href="/alerts/receivers">receiver</Link> is set up.
          </p>
        </Notice>
      )}
      <section className="panel stack" aria-label="Alerts">
        <header className="row">
          <Tabs
            label="State"
            tabs={STATES}
            value={shown.id}
            onChange={(state) => setParams({ state, after: null })}
          />
          <div className="row">
            <SearchBox label="Labels, such as team=core" param="labels" />
            <Select
              label="Cluster"
              choices={choicesWithAll('All clusters', choices?.clusters, clusterId)}
              value={clusterId ?? ''}
              onChange={(cluster) => setParams({ cluster, after: null })}
            />
            {seesRules && (
              <Select
                label="Rule"
                choices={choicesWithAll('All rules', choices?.alertRules, ruleId)}
                value={ruleId ?? ''}
                onChange={(rule) => setParams({ rule, after: null })}
              />
            )}
          </div>
        </header>
        {!page && <LoadingOrError query={query} />}
        {page?.totalCount === 0 && (
          <Empty title={shown.none}>
            The {seesRules ? <Link href="/alerts/rules">rules</Link> : 'rules'} are evaluated after each
            round.
          </Empty>
        )}
        {page && page.totalCount !== 0 && (
          <>
            <AlertTable alerts={page.items} state={shown.state} onSilence={setSilencing} />
            <Pager after={after} page={page} counted={shown.id} busy={query.outdated} />
          </>
        )}
      </section>
      {silencing && <SilenceDialog alert={silencing} choices={choices} onClose={() => setSilencing(null)} />}
    </SectionPage>
  );
}
