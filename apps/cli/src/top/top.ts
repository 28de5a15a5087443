import pLimit from 'p-limit';
import { chosenClusters, isCollected, firstProblem, whyNoCluster } from '../api/clusters.js';
import type { Cluster } from '../api/operations.js';
import { requireVisibility } from '../api/permissions.js';
import type { Session } from '../client-command.js';
import { EXIT, CommandError } from '../command-error.js';
import { render, type OutputOptions } from '../output/render.js';
import { counted } from '../output/units.js';
import { rangeOf, type RangeOptions } from '../range-options.js';
import { namespacesOf, type ScopeOptions } from '../scope-options.js';
import { columnsFor } from './columns.js';
import { currentRange, fetchRows, type TopQuery, type Row } from './fetch-rows.js';
import { metricColumnsFor, wideColumnsFor, type MetricColumn, type Level } from './metric-columns.js';

const CLUSTERS_AT_ONCE = 4;

export interface TopOptions extends OutputOptions, RangeOptions, ScopeOptions {
  node?: string;
  pod?: string;
  sort: string;
  sortBy?: string;
  limit?: number;
  wide?: boolean;
}

/** Finds the column that --sort names. Over a time range, cpu means cpu-avg and disk means disk-peak. */
function sortColumn(metricColumns: MetricColumn[], given: string): MetricColumn | undefined {
  const wanted = given.toLowerCase();
  if (wanted === 'name') return undefined;
  const column = metricColumns.find(({ name }) => [wanted, `${wanted}-avg`, `${wanted}-peak`].includes(name));
  if (column) return column;
  if (wanted === 'restarts')
    throw new CommandError('--sort restarts needs a time range, such as --last 1h.', EXIT.usage);
  throw new CommandError(
    `--sort must be one of: name, ${metricColumns.map(({ name }) => name).join(', ')}.`,
    EXIT.usage,
  );
}

async function toQuery(level: Level, name: string | undefined, options: TopOptions): Promise<TopQuery> {
  const { node, pod, selector, limit = Infinity } = options;
  const range = await rangeOf(options);
  const overTime = range !== undefined;
  const [usual, wide] = [metricColumnsFor(level, overTime), wideColumnsFor(level, overTime)];
  const sort = sortColumn([...usual, ...wide], options.sortBy ?? options.sort);
  const metricColumns = [...usual, ...wide.filter((column) => options.wide || column === sort)];
  const filter = { name, node, pod, namespaces: namespacesOf(options), labelSelector: selector };
  const withWorkload = level === 'WORKLOAD' || options.output !== 'table';
  return { level, metricColumns, range, limit, sort, filter, withWorkload };
}

/** Returns why some of a cluster's current metrics are missing, or null if none are. */
function whyMetricsAreMissing(cluster: Cluster): string | null {
  const { state, nodesFailed } = cluster.collection;
  const problem = firstProblem(cluster) ?? '';
  return {
    HEALTHY: null,
    DEGRADED: `lacks current metrics for ${counted(nodesFailed, 'node')}, so its totals are too low. ${problem}`,
    FAILING: `has no current metrics; --last shows earlier ones. ${problem}`,
    PAUSED: 'is paused; --last shows earlier metrics.',
    PENDING: 'has not finished its first round.',
  }[state];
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
  const incomplete = new Set<string>();
  const notes: string[] = [];
  let rangeToFetch = range ?? null;

  async function rowsOf(cluster: Cluster): Promise<Row[]> {
    const gap = range ? null : whyMetricsAreMissing(cluster);
    if (gap) notes.push(`${cluster.name} ${gap}`);
    // A paused cluster is deliberate, so it does not make the fleet's output incomplete.
    if (gap && (options.cluster || cluster.collection.state !== 'PAUSED')) incomplete.add(cluster.name);
    try {
      if (!range && !isCollected(cluster)) return [];
      const known = rangeToFetch ?? (await currentRange(api, cluster.id));
      rangeToFetch ??= known;
      return known ? await fetchRows(api, cluster, query, known) : [];
    } catch (error) {
      if (clusters.length === 1 || !(error instanceof CommandError) || error.exitCode !== EXIT.failed)
        throw error;
      notes.push(`${cluster.name}: ${error.message}`);
      incomplete.add(cluster.name);
      return [];
    }
  }

  const rows = (await pLimit(CLUSTERS_AT_ONCE).map(clusters, rowsOf)).flat();
  // No value is negative, so unknown values sort last.
  if (sort) rows.sort((a, b) => (b.values[sort.key] ?? -1) - (a.values[sort.key] ?? -1));
  terminal.print(await render(columnsFor(query, clusters.length > 1), rows.slice(0, limit), options));

  for (const note of notes) terminal.note(note);
  if (incomplete.size > 0)
    throw new CommandError(`Metrics are missing for ${[...incomplete].join(', ')}.`, EXIT.incomplete);
  if (clusters.length === 0) terminal.note(whyNoCluster(options));
  else if (rows.length === 0) terminal.note(`No ${level.toLowerCase()}s were found.`);
}
