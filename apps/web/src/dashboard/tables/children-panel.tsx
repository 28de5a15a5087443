import type { ReactNode } from 'react';
import { usePermissions } from '../api/permissions.js';
import { childLevels } from '../history/filters.js';
import { levelNames } from '../history/identity.js';
import type { Scope } from '../history/scope.js';
import { setParams, useParams } from '../navigation/use-params.js';
import type { Level } from '../navigation/paths.js';
import { Select } from '../ui/select.js';
import '../ui/panel.css';
import { Tabs } from '../ui/tabs.js';
import './children-panel.css';
import { SearchBox } from './search-box.js';
import { FRESH_TABLE, podSelections, statisticsOf, tableState } from './table-state.js';
import { TroubledTable } from './troubled-table.js';
import { UsageTable } from './usage-table.js';

export const CHILDREN_PANEL_ID = 'contents';

const tabOf = (level: Level): string => levelNames[level].many.toLowerCase();

/** The tables of what is in the subject, one level at a time. */
export function ChildrenPanel({ scope }: { scope: Scope }): ReactNode {
  const params = useParams();
  const { seesNodes } = usePermissions();
  const levels = childLevels[scope.subject.level].filter((each) => seesNodes || each !== 'NODE');
  const level = levels.find((each) => tabOf(each) === params.get('tab')) ?? levels[0];
  if (!level) return null;
  const state = tableState(level, params);
  const troubled = state.selection.id === 'troubled';

  return (
    <section id={CHILDREN_PANEL_ID} className="panel children-panel stack" aria-label="Contents">
      <header className="row">
        <Tabs
          label="What to list"
          tabs={levels.map((id) => ({ id, label: levelNames[id].many }))}
          value={level}
          onChange={(id) => setParams({ ...FRESH_TABLE, tab: tabOf(id) })}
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
          {!troubled && (
            <Select
              label="Figures"
              choices={statisticsOf(level)}
              value={state.statistic.id}
              onChange={(stat) => setParams({ stat, after: null })}
            />
          )}
        </div>
      </header>
      {troubled ? (
        <TroubledTable subject={scope.subject} state={state} />
      ) : (
        <UsageTable key={level} scope={scope} state={state} />
      )}
    </section>
  );
}
