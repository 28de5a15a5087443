import { DataSource } from 'typeorm';
import type { Span } from '#core/storage';
import { groupBy, TimeSlice } from '#platform/common';
import { readForCluster } from '#platform/database';
import type { Labels, Series } from '../../engine/source.js';
import { chooseAlias, listedValues } from '../aliases.js';
import { CADVISOR_JOBS, KUBELET_JOBS } from '../cadvisor.js';
import type { ClusterRead, SeriesEntry } from '../entry.js';
import { STATE_METRICS_JOB } from './object-entries.js';
import { ObjectHistory } from './object-history.js';
import { addRun, fromRuns, rangeFinder, spanOf, type RunSeries } from './runs.js';

interface FailedRound {
  start: number;
  nodesCollected: number;
  /** Null stands for the whole cluster. */
  nodes: (string | null)[];
}

async function failedRounds(read: ClusterRead, { start, end }: Span) {
  const rounds = await readForCluster<FailedRound>(
    read.provider(DataSource),
    `SELECT date_part('epoch', slot) * 1000 AS start, nodes_collected AS "nodesCollected",
       jsonb_path_query_array(problems, '$[*].node') AS nodes
     FROM round WHERE cluster_id = $1 AND slot >= $2 AND slot < $3 AND problems <> '[]'`,
    [read.cluster.id, new Date(start), new Date(end)],
  );
  return new Map(rounds.map((round) => [round.start, { ...round, nodes: new Set(round.nodes) }]));
}

const kubeletTargets = (read: ClusterRead, node: string): Labels[] =>
  [
    { job: chooseAlias(read.matchers, 'job', KUBELET_JOBS), metrics_path: '/metrics' },
    { job: chooseAlias(read.matchers, 'job', CADVISOR_JOBS), metrics_path: '/metrics/cadvisor' },
  ]
    .map((target) => ({ node, instance: node, ...target }))
    .filter((labels) => read.accepts(labels));

async function readUp(read: ClusterRead): Promise<Series[]> {
  const grid = await read.grid();
  const span = spanOf(grid);
  const history = read.provider(ObjectHistory);
  const wantsNodes = listedValues(read.matchers, 'job')?.some((job) => job !== STATE_METRICS_JOB) ?? true;
  const [failed, readable, nodes] = await Promise.all([
    failedRounds(read, span),
    history.readableSpans(read.cluster.id, 'Node', span),
    wantsNodes ? history.periods(read.cluster, 'Node', span) : [],
  ]);
  const failures = Array.from(grid.times, (time) => failed.get(time));
  const rangesOf = rangeFinder(grid, readable);
  const runsOf = (ranges: ReturnType<typeof rangesOf>, valueAt: (index: number) => number | null) => {
    const runs: RunSeries['runs'] = [];
    for (const { from, to } of ranges) {
      for (let index = from; index < to; index++) {
        const value = valueAt(index);
        if (value !== null) addRun(runs, { from: index, to: index + 1 }, value);
      }
    }
    return runs;
  };

  const found: RunSeries[] = [];
  if (read.accepts({ job: STATE_METRICS_JOB })) {
    const listed = rangesOf(span);
    const runs = runsOf(rangeFinder(grid, [span])(span), (index) => {
      const failure = failures[index];
      const wasReached = !failure?.nodes.has(null) || failure.nodesCollected > 0;
      return Number(wasReached || listed.some(({ from, to }) => from <= index && index < to));
    });
    found.push({ labels: { job: STATE_METRICS_JOB }, runs });
  }
  await new TimeSlice().forEach(
    groupBy(nodes, ({ name }) => name),
    ([name, periods]) => {
      const targets = kubeletTargets(read, name);
      if (targets.length === 0) return;
      const runs = runsOf(periods.flatMap(rangesOf), (index) => {
        const failure = failures[index];
        // An interrupted round does not record which nodes it had read.
        if (failure?.nodes.has(null)) return failure.nodesCollected > 0 ? null : 0;
        return Number(!failure?.nodes.has(name));
      });
      found.push(...targets.map((labels) => ({ labels, runs })));
    },
  );
  return fromRuns(read, grid, found);
}

export const UP: SeriesEntry = {
  name: 'up',
  type: 'gauge',
  help: 'Whether the round could read the API server (the job kube-state-metrics) or a node (the job kubelet).',
  isForEveryKey: true,
  read: readUp,
};
