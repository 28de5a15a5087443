import pLimit from 'p-limit';
import type { ApiClient } from '../api/api-client.js';
import { chosenClusters, isCollected, whyNoCluster } from '../api/clusters.js';
import type { Cluster } from '../api/operations.js';
import { requireVisibility } from '../api/permissions.js';
import type { Session } from '../client-command.js';
import { render, type OutputOptions } from '../output/render.js';
import { counted } from '../output/units.js';
import type { ClusterOptions } from '../scope-options.js';
import { currentRange } from '../top/fetch-rows.js';
import { MissingMetrics } from '../top/missing-metrics.js';
import { columnsFor, type Row } from './columns.js';
import { getClusterPools, getFleetPools, getPlacements } from './operations.js';

const CLUSTERS_AT_ONCE = 4;

export interface CapacityOptions extends OutputOptions, ClusterOptions {
  pool?: string;
  removable?: boolean;
}

async function withPlacements(
  api: ApiClient,
  id: string,
  pool: string | undefined,
  rows: Row[],
): Promise<Row[]> {
  const place = (withRecommendations: boolean) =>
    api.run(getPlacements, { id, pool, with: withRecommendations });
  const [today, recommended] = await Promise.all([place(false), place(true)]);
  return rows.map((row) => ({
    ...row,
    today: today.find(({ name }) => name === row.name),
    recommended: recommended.find(({ name }) => name === row.name),
  }));
}

async function fetchRows(api: ApiClient, clusters: Cluster[], options: CapacityOptions): Promise<Row[]> {
  const [first] = clusters;
  if (!first) return [];
  const { pool, clusterSelector } = options;
  const variables = { id: first.id, clusterSelector, pool, range: await currentRange(api, first.id) };
  const found = await api.run(clusters.length === 1 ? getClusterPools : getFleetPools, variables);
  const byCluster = await pLimit(CLUSTERS_AT_ONCE).map(clusters, async (cluster) => {
    const rows = (found.find(({ id }) => id === cluster.id)?.nodePools ?? []).map((each) => ({
      ...each,
      cluster: cluster.name,
      metrics: isCollected(cluster) ? each.metrics : null,
    }));
    return options.removable && rows.length > 0 ? withPlacements(api, cluster.id, pool, rows) : rows;
  });
  return byCluster.flat();
}

function notesOn({ cluster, name, nodeCount, monthlyCost, unpricedNodes, today }: Row): string[] {
  const isPartial = monthlyCost !== null && unpricedNodes > 0;
  return [
    ...(isPartial ? [`The cost leaves out ${counted(unpricedNodes, 'node')} with no price.`] : []),
    // Pods move only within a pool, so it is plain why its only node stays.
    ...(today && today.removableNodes !== null && nodeCount > 1 ? [today.reason] : []),
  ].map((note) => `${cluster}/${name}: ${note}`);
}

export async function capacity({ api, terminal }: Session, options: CapacityOptions): Promise<void> {
  const clusters = await chosenClusters(api, options);
  await requireVisibility(api, { nodes: true, namespaces: [] });
  const rows = await fetchRows(api, clusters, options);
  terminal.print(await render(columnsFor(rows, options), rows, options));

  const isTable = options.output === 'table';
  if (isTable) for (const note of rows.flatMap(notesOn)) terminal.note(note);
  const missing = new MissingMetrics(options, { hasRanges: false });
  for (const cluster of clusters) {
    missing.check(cluster);
    const unread = rows.find(
      (row) => row.cluster === cluster.name && row.today?.removableNodes === null,
    )?.today;
    if (unread) missing.addFailure(cluster, { message: unread.reason });
  }
  missing.report(terminal);
  if (clusters.length === 0) terminal.note(whyNoCluster(options));
  else if (rows.length === 0)
    terminal.note(options.pool ? `No node pool is named ${options.pool}.` : 'No node pools were found.');
  else if (isTable && !options.removable)
    terminal.note('--removable counts the nodes that could be removed.');
}
