import { chosenClusterId } from '../api/clusters.js';
import { newestRows } from '../api/newest-rows.js';
import { requireVisibility } from '../api/permissions.js';
import type { Session } from '../client-command.js';
import { fieldColumn, render, type Column, type OutputOptions } from '../output/render.js';
import { rangeOf, timeFormatter, type RangeOptions } from '../range-options.js';
import { namespacesOf, type ScopeOptions } from '../scope-options.js';
import { CHANGE_FIELDS, getTimeline, type Change } from './operations.js';

export interface TimelineOptions extends ScopeOptions, RangeOptions, OutputOptions {
  workload?: string;
  pod?: string;
  node?: string;
  kind?: string[];
  search?: string;
  limit: number;
}

const column = fieldColumn<Change>;

const DATA_COLUMNS = CHANGE_FIELDS.map((key) => column(key));

const tableColumns = (formatTime: (time: string) => string): Column<Change>[] => [
  { key: 'at', header: 'TIME', value: ({ at }) => formatTime(at) },
  column('cluster', 'CLUSTER'),
  column('kind', 'KIND'),
  column('namespace', 'NAMESPACE'),
  { key: 'name', header: 'OBJECT', value: ({ objectKind, name }) => `${objectKind.toLowerCase()}/${name}` },
  {
    key: 'summary',
    header: 'SUMMARY',
    value: ({ summary, count, lastAt }) =>
      count > 1 ? `${summary} (${count} times, until ${formatTime(lastAt)})` : summary,
  },
];

export async function timeline({ api, terminal }: Session, options: TimelineOptions): Promise<void> {
  const { clusterSelector, workload, pod, node, selector, kind, search, limit } = options;
  const formatTime = await timeFormatter(options);
  const namespaces = namespacesOf(options);
  const variables = {
    range: await rangeOf(options),
    clusterId: await chosenClusterId(api, options),
    clusterSelector,
    filter: { namespaces, workload, pod, node, labelSelector: selector },
    kinds: kind,
    search,
  };
  await requireVisibility(api, { namespaces });
  const { rows, note } = await newestRows(api, getTimeline, variables, limit);

  terminal.print(
    await render(options.output === 'table' ? tableColumns(formatTime) : DATA_COLUMNS, rows, options),
  );
  if (rows.length === 0)
    terminal.note('Nothing matches in this range. To look further back, use --last or --from.');
  if (note) terminal.note(note);
}
