import { chosenClusterId } from '../api/clusters.js';
import { newestRows } from '../api/newest-rows.js';
import { requireVisibility } from '../api/permissions.js';
import type { Session } from '../client-command.js';
import { fieldColumn, render, type Column, type OutputOptions } from '../output/render.js';
import { rangeOf, timeFormatter, type RangeOptions } from '../range-options.js';
import { namespacesOf, type ScopeOptions } from '../scope-options.js';
import { ALERT_FIELDS, getAlerts, type Alert } from './operations.js';

export interface AlertsOptions extends ScopeOptions, RangeOptions, OutputOptions {
  state?: string[];
  limit: number;
}

const column = fieldColumn<Alert>;

const DATA_COLUMNS = ALERT_FIELDS.map((key) => column(key));

const tableColumns = (formatTime: (time: string) => string, hasRunbooks: boolean): Column<Alert>[] => [
  { key: 'since', header: 'SINCE', value: ({ since }) => formatTime(since) },
  column('cluster', 'CLUSTER'),
  {
    key: 'state',
    header: 'STATE',
    value: ({ state, silencedUntil }) => (silencedUntil ? `${state} (silenced)` : state),
  },
  column('severity', 'SEVERITY'),
  column('ruleName', 'RULE'),
  column('labels', 'LABELS'),
  column('summary', 'SUMMARY'),
  column('runbookUrl', hasRunbooks ? 'RUNBOOK' : undefined),
];

export async function alerts({ api, terminal }: Session, options: AlertsOptions): Promise<void> {
  const formatTime = await timeFormatter(options);
  const namespaces = namespacesOf(options);
  const range = await rangeOf(options);
  const variables = {
    range,
    clusterId: await chosenClusterId(api, options),
    clusterSelector: options.clusterSelector,
    filter: { namespaces, labelSelector: options.selector },
    states: options.state ?? (range ? ['FIRING', 'RESOLVED'] : ['FIRING']),
  };
  await requireVisibility(api, { namespaces });
  const { rows, note } = await newestRows(api, getAlerts, variables, options.limit);

  const hasRunbooks = rows.some(({ runbookUrl }) => runbookUrl);
  const columns = options.output === 'table' ? tableColumns(formatTime, hasRunbooks) : DATA_COLUMNS;
  terminal.print(await render(columns, rows, options));
  if (rows.length === 0) terminal.note('No alert matches.');
  if (note) terminal.note(note);
}
