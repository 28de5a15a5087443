import pLimit from 'p-limit';
import { chosenClusters, isCollected, whyNoCluster } from '../api/clusters.js';
import type { Cluster } from '../api/operations.js';
import { requireVisibility } from '../api/permissions.js';
import type { Session } from '../client-command.js';
import { EXIT, CommandError } from '../command-error.js';
import { render } from '../output/render.js';
import { rangeOf } from '../range-options.js';
import { namespacesOf } from '../scope-options.js';
import { columnsFor } from './columns.js';
import { currentRange, fetchRows, type TopQuery, type Row } from './fetch-rows.js';
import { metricColumnsFor, wideColumnsFor, type Level } from './metric-columns.js';
import { MissingMetrics } from './missing-metrics.js';
import { chooseColumns, type TopOptions } from './options.js';

const CLUSTERS_AT_ONCE = 4;

async function toQuery(level: Level, name: string | undefined, options: TopOptions): Promise<TopQuery> {
  const { node, pod, selector, limit = Infinity } = options;
  const range = await rangeOf(options);
  const overTime = range !== undefined;
  const { metricColumns, sort } = chooseColumns(
    metricColumnsFor(level, overTime),
    wideColumnsFor(level, overTime),
    options,
  );
  const filter = { name, node, pod, namespaces: namespacesOf(options), labelSelector: selector };
  return { level, metricColumns, range, limit, sort, filter, isTable: options.output === 'table' };
}

export async function top(
  { api, terminal }: Session,
  level: Level,
  name: string | undefined,
  options: TopOptions,
): Promise<void> {
  const query = await toQuery(level, name, options);
  const { sort, range, limit } = query;
  const clusters = await chosenClusters(api, options);
  await requireVisibility(api, { nodes: level === 'NODE', namespaces: query.filter.namespaces });
  const missing = new MissingMetrics(options);
  let rangeToFetch = range ?? null;

  async function rowsOf(cluster: Cluster): Promise<Row[]> {
    if (!range) missing.check(cluster);
    try {
      if (!range && !isCollected(cluster)) return [];
      const known = rangeToFetch ?? (await currentRange(api, cluster.id));
      rangeToFetch ??= known;
      return known ? await fetchRows(api, cluster, query, known) : [];
    } catch (error) {
      if (clusters.length === 1 || !(error instanceof CommandError) || error.exitCode !== EXIT.failed)
        throw error;
      missing.addFailure(cluster, error);
      return [];
    }
  }

  const rows = (await pLimit(CLUSTERS_AT_ONCE).map(clusters, rowsOf)).flat();
  // No value is negative, so unknown values sort last.
  if (sort) rows.sort((a, b) => (b.values[sort.key] ?? -1) - (a.values[sort.key] ?? -1));
  terminal.print(await render(columnsFor(query, clusters.length > 1), rows.slice(0, limit), options));

  missing.report(terminal);
  if (range && options.selector?.trim())
    terminal.note('-l matched the labels last seen. For totals by the labels at the time, add --by.');
  if (clusters.length === 0) terminal.note(whyNoCluster(options));
  else if (rows.length === 0) terminal.note(`No ${level.toLowerCase()}s were found.`);
}
