import pLimit from 'p-limit';
import { clusterNamed, firstProblem } from '../api/clusters.js';
import { listClusters, type Cluster } from '../api/operations.js';
import { requireSight } from '../api/permissions.js';
import type { Session } from '../client-command.js';
import { EXIT, Failure } from '../failure.js';
import { render, type OutputOptions } from '../output/render.js';
import { counted } from '../output/units.js';
import { columnsFor } from './columns.js';
import { fetchRows, type Question, type Row } from './fetch-rows.js';
import { figuresFor, type Figure, type Level } from './figures.js';

const CLUSTERS_AT_ONCE = 4;

export interface TopOptions extends OutputOptions {
  cluster?: string;
  namespace?: string;
  allNamespaces?: boolean;
  selector?: string;
  last?: string;
  sort: string;
  sortBy?: string;
  limit?: number;
}

/** With --last, cpu stands for cpu-avg, and disk for disk-peak. */
function sortFigure(figures: Figure[], given: string): Figure | undefined {
  const wanted = given.toLowerCase();
  if (wanted === 'name') return undefined;
  const figure = figures.find(({ name }) => [wanted, `${wanted}-avg`, `${wanted}-peak`].includes(name));
  if (figure) return figure;
  throw new Failure(
    `--sort must be one of: name, ${figures.map(({ name }) => name).join(', ')}.`,
    EXIT.usage,
  );
}

function toQuestion(level: Level, name: string | undefined, options: TopOptions): Question {
  const { last, limit = Infinity } = options;
  const figures = figuresFor(level, last !== undefined);
  const namespace = options.allNamespaces ? undefined : options.namespace;
  const sort = sortFigure(figures, options.sortBy ?? options.sort);
  return { level, figures, last, limit, sort, filter: { name, namespace, labelSelector: options.selector } };
}

const isCollected = ({ collection: { state } }: Cluster): boolean =>
  state === 'HEALTHY' || state === 'DEGRADED';

/** Why some of a cluster's current figures are missing, or null. */
function gapIn(cluster: Cluster): string | null {
  const { state, nodesFailed } = cluster.collection;
  const problem = firstProblem(cluster) ?? '';
  return {
    HEALTHY: null,
    DEGRADED: `lacks current figures for ${counted(nodesFailed, 'node')}, so its totals are too low. ${problem}`,
    FAILING: `has no current figures; --last shows earlier ones. ${problem}`,
    PAUSED: 'is paused; --last shows earlier figures.',
    PENDING: 'has not finished its first round.',
  }[state];
}

export async function top(
  { api, terminal }: Session,
  level: Level,
  name: string | undefined,
  options: TopOptions,
): Promise<void> {
  const question = toQuestion(level, name, options);
  const { sort, last, limit } = question;
  const clusters =
    options.cluster === undefined
      ? (await api.run(listClusters)).clusters
      : [await clusterNamed(api, options.cluster)];
  const shortfalls = new Set<string>();
  const notes: string[] = [];

  async function rowsOf(cluster: Cluster): Promise<Row[]> {
    const gap = last ? null : gapIn(cluster);
    if (gap) notes.push(`${cluster.name} ${gap}`);
    // A pause is deliberate, so it is no shortfall of the fleet.
    if (gap && (options.cluster || cluster.collection.state !== 'PAUSED')) shortfalls.add(cluster.name);
    try {
      return last || isCollected(cluster) ? await fetchRows(api, cluster, question) : [];
    } catch (error) {
      if (clusters.length === 1 || !(error instanceof Failure) || error.exitCode !== EXIT.failed) throw error;
      notes.push(`${cluster.name}: ${error.message}`);
      shortfalls.add(cluster.name);
      return [];
    }
  }

  const rows = (await pLimit(CLUSTERS_AT_ONCE).map(clusters, rowsOf)).flat();
  if (rows.length === 0)
    await requireSight(api, { nodes: level === 'NODE', namespace: question.filter.namespace });
  // No figure is negative, so unknown ones come last.
  if (sort) rows.sort((a, b) => (b.values[sort.key] ?? -1) - (a.values[sort.key] ?? -1));
  terminal.print(await render(columnsFor(question, clusters.length > 1), rows.slice(0, limit), options));

  for (const note of notes) terminal.note(note);
  if (shortfalls.size > 0)
    throw new Failure(`Figures are missing for ${[...shortfalls].join(', ')}.`, EXIT.incomplete);
  if (clusters.length === 0) terminal.note('No cluster is registered. Run `kubetide cluster add`.');
  else if (rows.length === 0) terminal.note(`No ${level.toLowerCase()}s were found.`);
}
