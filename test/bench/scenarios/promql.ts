import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { dataFolder, loadOnce, remove } from '../harness/folders.js';
import { formatNumber, progress, times, verdict, type Table } from '../harness/report.js';
import { mean, median } from '../harness/statistics.js';
import { HOUR, MINUTE, SECOND } from '../harness/time.js';
import { copyMetric } from '../loading/copy-series.js';
import { loadDay, PAST_ENDS_AT, SEALED_UNTIL, servePast, uneventfulCluster } from '../loading/past.js';
import type { Options } from '../options.js';
import { dashboardQueries, metricNamesIn } from '../queries/dashboards.js';
import { PrometheusClient, type Peer } from '../systems/peer.js';
import { snapshot, startPrometheus, startPrometheusForLoading } from '../systems/prometheus.js';
import { flushAndMerge, startVictoriaMetrics } from '../systems/victoria-metrics.js';

/** Grafana asks for about one point for each pixel of a panel. */
const POINTS = 720;
const MIN_STEP_MS = 30 * SECOND;
/** A query runs at least `min` times, and up to `max` times while it has used less than `limitMs`. */
const RUNS = { min: 3, max: 15, limitMs: 500 };
const SLOWEST_SHOWN = 5;

/** Gives the peers the series that the queries read, as kubetide serves them. Prometheus gets them as one block. */
async function loadPeers(folder: string, names: string[], hours: number, ours: PrometheusClient) {
  const loading = join(folder, 'prometheus-loading');
  const peers = await Promise.all([
    startPrometheusForLoading(loading, hours),
    startVictoriaMetrics(join(folder, 'victoria-metrics')),
  ]);
  let samples = 0;
  for (let start = SEALED_UNTIL - hours * HOUR; start < PAST_ENDS_AT; start += HOUR) {
    progress(`Loading the peers: ${hours + (start - SEALED_UNTIL) / HOUR} of ${hours} hours`);
    const span = { start, end: Math.min(start + HOUR, PAST_ENDS_AT) };
    for (const name of names) samples += await copyMetric(name, span, ours, peers);
  }
  const [blocks] = await Promise.all([snapshot(peers[0], loading), flushAndMerge(peers[1])]);
  await rename(blocks, join(folder, 'prometheus'));
  await Promise.all(peers.map(({ child }) => child.stop()));
  await remove(loading);
  return { samples };
}

/** Each system's median. Every run ends a step later, as when a dashboard refreshes. */
async function timeQuery(query: string, lengthMs: number, stepMs: number, systems: PrometheusClient[]) {
  const latencies = systems.map((): number[] => []);
  const deadline = performance.now() + RUNS.limitMs;
  for (let run = 0; run < RUNS.min || (run < RUNS.max && performance.now() < deadline); run++) {
    const end = (PAST_ENDS_AT - (RUNS.max - run) * stepMs) / SECOND;
    const range = { query, start: end - lengthMs / SECOND, end, step: stepMs / SECOND };
    for (const [index, system] of systems.entries()) latencies[index]?.push((await system.ask(range)).ms);
  }
  return latencies.map(median);
}

async function latencyTable(
  caption: string,
  queries: string[],
  hours: number,
  ours: PrometheusClient,
  peers: Peer[],
): Promise<Table> {
  const stepMs = Math.max(MIN_STEP_MS, (hours * HOUR) / POINTS);
  const timed: { query: string; medians: number[] }[] = [];
  for (const query of queries) {
    progress(`${hours} h: ${query}`);
    timed.push({ query, medians: await timeQuery(query, hours * HOUR, stepMs, [ours, ...peers]) });
  }
  const speedUp = ([mine = NaN, prometheus = NaN]: number[]) => prometheus / mine;
  const row = (name: string, medians: number[], least: number) => [
    name,
    ...medians.map(formatNumber),
    times(Math.min(...medians.slice(1)) / (medians[0] ?? NaN)),
    times(speedUp(medians)),
    ...verdict(`≥ ${times(least)}`, speedUp(medians) >= least),
  ];
  const means = [ours, ...peers].map((_, index) =>
    Math.exp(mean(timed.map(({ medians }) => Math.log(medians[index] ?? NaN)))),
  );
  const slowest = timed.toSorted((a, b) => speedUp(a.medians) - speedUp(b.medians)).slice(0, SLOWEST_SHOWN);
  return {
    caption: `${caption} Median latency in ms over ${hours} h, and the ${SLOWEST_SHOWN} queries that compare worst with Prometheus.`,
    columns: [
      'Query',
      'kubetide',
      ...peers.map(({ name }) => name),
      'Faster peer / ours',
      'Prometheus / ours',
      'Target',
      'Result',
    ],
    rows: [
      row('Geometric mean', means, 1),
      ...slowest.map(({ query, medians }) => row(`\`${query.replaceAll('|', '\\|')}\``, medians, 1 / 3)),
    ],
  };
}

/** Times the queries of public Grafana dashboards in kubetide and the peers, on the same samples. */
export async function promql({ nodes = 100, hours = 24, messy, keep, profile }: Options): Promise<Table[]> {
  const all = dashboardQueries(uneventfulCluster(nodes).name, `${5 * MINUTE}ms`);
  // kubetide's history is the same as in `queries`, so the two share a folder.
  const folder = dataFolder(keep, `queries-${nodes}-nodes-${hours}-hours`, messy);
  const { api } = await servePast(await loadDay(folder, nodes, hours, messy), profile);
  const ours = new PrometheusClient(api.url, api.key);

  // A query for series that no system has would measure only HTTP.
  const served = new Set<string>();
  for (const name of metricNamesIn(all)) {
    const { body } = await ours.ask({ query: `count(${name})`, time: PAST_ENDS_AT / SECOND });
    if (body.length > 0) served.add(name);
  }
  const queries = all.filter((query) => metricNamesIn([query]).every((name) => served.has(name)));

  const peersFolder = join(folder, 'promql-peers');
  const { samples } = await loadOnce(peersFolder, () => loadPeers(peersFolder, [...served], hours, ours));
  const peers = await Promise.all([
    startPrometheus(join(peersFolder, 'prometheus')),
    startVictoriaMetrics(join(peersFolder, 'victoria-metrics')),
  ]);
  progress('Warming up');
  for (const query of queries) await timeQuery(query, 5 * MINUTE, MINUTE, [ours, ...peers]);
  const caption = `The ${queries.length} of ${all.length} dashboard queries that have series, at ${nodes} nodes and ${formatNumber(samples)} samples.`;
  return [
    await latencyTable(caption, queries, 1, ours, peers),
    await latencyTable(caption, queries, hours, ours, peers),
  ];
}
