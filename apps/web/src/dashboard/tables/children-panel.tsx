import type { ReactNode } from 'react';
import { usePermissions, namespacesIn } from '../api/permissions.js';
import { levelNames } from '../history/component-identity.js';
import { childLevels } from '../history/filters.js';
import type { PageScope } from '../history/page-scope.js';
import type { Level } from '../navigation/paths.js';
import { setParams, useParams } from '../navigation/use-params.js';
import '../ui/panel.css';
import { Select } from '../ui/select.js';
import { Tabs } from '../ui/tabs.js';
import './children-panel.css';
import { NotReadyTable } from './not-ready-table.js';
import { SearchBox } from './search-box.js';
import { podSelections, RESET_TABLE_PARAMS, statisticsOf, tableState } from './table-state.js';
import { UsageTable } from './usage-table.js';

export const CHILDREN_PANEL_ID = 'contents';

const tabOf = (level: Level): string => levelNames[level].many.toLowerCase();

/** Lists the components inside this one, with a tab for each level. */
export function ChildrenPanel({ scope }: { scope: PageScope }): ReactNode {
  const params = useParams();
  const seesNodes = namespacesIn(usePermissions(), scope.address.clusterId) === null;
  const levels = childLevels[scope.address.level].filter((each) => seesNodes || each !== 'NODE');
  const level = levels.find((each) => tabOf(each) === params.get('tab')) ?? levels[0];
  if (!level) return null;
  const state = tableState(level, params);
  const notReady = state.selection.id === 'troubled';

  return (
    <section id={CHILDREN_PANEL_ID} className="panel children-panel stack" aria-label="Contents">
      <header className="row">
        <Tabs
          label="What to list"
          tabs={levels.map((id) => ({ id, label: levelNames[id].many }))}
          value={level}
          onChange={(id) => setParams({ ...RESET_TABLE_PARAMS, tab: tabOf(id) })}
        />
        <div className="row">
          <SearchBox key={level} label={`Search ${tabOf(level)}`} />
          {level === 'POD' && (
            <Select
              label="Which pods"
              choices={podSelections}
              value={state.selection.id}
              onChange={(show) => setParams({ show, after: null })}
            />
          )}
          {!notReady && (
            <Select
              label="Statistic"
              choices={statisticsOf(level)}
              value={state.statistic.id}
              onChange={(stat) => setParams({ stat, after: null })}
            />
          )}
        </div>
      </header>
      {notReady ? (
        <NotReadyTable address={scope.address} state={state} />
      ) : (
        <UsageTable key={level} scope={scope} state={state} />
      )}
    </section>
  );
}
