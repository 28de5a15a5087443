import { join } from 'node:path';
import { SimulatedCluster } from '#simulator';
import { dataFolder, loadOnce } from '../harness/folders.js';
import { measure, warmUp, type RequestSet } from '../harness/interleave.js';
import {
  formatNumber,
  megabytes,
  NO_TARGET,
  progress,
  times,
  verdict,
  type Table,
} from '../harness/report.js';
import { mean } from '../harness/statistics.js';
import { HOUR } from '../harness/time.js';
import { uneventfulCluster, lastOfPast, loadDay, servePast } from '../loading/past.js';
import { loadPeers, startPeers, type PeersLoaded } from '../loading/peers.js';
import type { Options } from '../options.js';
import { disagreements, RATE_TOLERANCE } from '../queries/answer.js';
import { historyCases, overviewCases, type QueryCase } from '../queries/cases.js';
import { containerPathsThroughout } from '../queries/components.js';
import type { Api } from '../systems/api.js';
import type { Database } from '../systems/database.js';
import type { Peer } from '../systems/peer.js';

const COMPONENTS_CHECKED = 20;
/** The forecasts that the alert rules for filling disks read every ten minutes. */
const TRENDS = `{ clusters {
  nodes: metrics(level: NODE, first: 1000) { items { storage { fullAt } } }
  claims: metrics(level: CLAIM, first: 1000) { items { storage { fullAt } } } } }`;

/** Compares the disk usage and query latency of kubetide and the peers, on the same history. */
export async function queries({ nodes = 100, hours = 24, messy, keep, profile }: Options): Promise<Table[]> {
  const cluster = new SimulatedCluster(uneventfulCluster(nodes, messy));
  const folder = dataFolder(keep, `queries-${nodes}-nodes-${hours}-hours`, messy);
  const peersFolder = join(folder, 'peers');
  const [loaded, dataDir] = await Promise.all([
    loadOnce(peersFolder, () => loadPeers(peersFolder, cluster, hours)),
    loadDay(folder, nodes, hours, messy),
  ]);

  const [{ api, database }, peers] = await Promise.all([
    servePast(dataDir, profile),
    startPeers(peersFolder),
  ]);
  await database.requireSealedHours(hours);
  const histories = historyCases(containerPathsThroughout(cluster, lastOfPast(HOUR)));
  const overviews = (repeats: boolean) =>
    [1, hours].flatMap((length) => overviewCases(cluster.name, length, { repeats }));
  progress('Checking that the answers agree');
  const canAgree = ({ needsSteadyCluster }: QueryCase) => !messy || !needsSteadyCluster;
  for (const queryCase of histories.filter(canAgree))
    await requireAgreement(queryCase, COMPONENTS_CHECKED, api, peers);
  for (const queryCase of [...overviews(true), ...overviews(false)].filter(canAgree))
    await requireAgreement(queryCase, 1, api, peers);

  const size = `${nodes} ${messy ? 'fixed nodes of a messy cluster' : 'nodes'}, ${hours} sealed hours`;
  return [
    await diskTable(size, database, loaded),
    await latencyTable(await latencyCaption(size, api), [...histories, ...overviews(true)], api, peers),
    await latencyTable(
      'The same, over a range that has not been asked for before.',
      overviews(false),
      api,
      peers,
    ),
  ];
}

async function requireAgreement(queryCase: QueryCase, draws: number, api: Api, peers: Peer[]): Promise<void> {
  for (let draw = 0; draw < draws; draw++) {
    const { ours, theirs } = queryCase.draw();
    const { body: answer } = await ours(api);
    for (const peer of peers) {
      const [first] = disagreements(answer, (await theirs(peer)).body, queryCase);
      if (first) throw new Error(`kubetide and ${peer.name} disagree. ${queryCase.name}: ${first}`);
    }
  }
}

async function diskTable(size: string, database: Database, peers: PeersLoaded): Promise<Table> {
  const { sealed, blocks, rollups, rest, frames } = await database.bytes();
  const sizes = (bytes: number) => [megabytes(bytes), formatNumber(bytes / peers.values)];
  const peerCells = (bytes: number) => [...sizes(bytes), times(sealed / bytes)];
  return {
    caption:
      `Disk for ${size} and ${formatNumber(peers.values)} values. In ${await database.version()}, blocks take ` +
      `${megabytes(blocks)} MB, rollups ${megabytes(rollups)} and the rest ${megabytes(rest)}; ` +
      `the latest hours' frames, which are not counted, take ${megabytes(frames)}.`,
    columns: ['System', 'MB', 'Bytes a value', 'Ours / theirs', 'Target', 'Result'],
    rows: [
      ['kubetide', ...sizes(sealed), '', ...NO_TARGET],
      [
        'Prometheus',
        ...peerCells(peers.prometheusBytes),
        ...verdict('≤ 0.5×', sealed <= 0.5 * peers.prometheusBytes),
      ],
      [
        'VictoriaMetrics',
        ...peerCells(peers.victoriaMetricsBytes),
        ...verdict('≤ 0.75×', sealed <= 0.75 * peers.victoriaMetricsBytes),
      ],
    ],
  };
}

async function latencyCaption(size: string, api: Api): Promise<string> {
  const {
    medians: [floor = NaN],
  } = await measure(() => [() => api.ask('{ __typename }')]);
  const {
    medians: [trends = NaN],
  } = await measure(() => [() => api.ask(TRENDS)]);
  return (
    `Latency in ms, median (p95), at ${size} and 30 unsealed minutes. The answers that were compared agreed: gauges exactly, ` +
    `and the means of rates within ${100 * RATE_TOLERANCE}%. A query that reads nothing takes ${formatNumber(floor)}, and the trends of all nodes and PVCs ${formatNumber(trends)}.`
  );
}

async function latencyTable(caption: string, cases: QueryCase[], api: Api, peers: Peer[]): Promise<Table> {
  const requestsOf =
    (queryCase: QueryCase): RequestSet =>
    () => {
      const { ours, theirs } = queryCase.draw();
      return [() => ours(api), ...peers.map((peer) => () => theirs(peer))];
    };
  progress('Warming up');
  for (const queryCase of cases) await warmUp(requestsOf(queryCase));

  const rows = [];
  const speedUps = [];
  for (const queryCase of cases) {
    const { name } = queryCase;
    progress(name);
    const { medians, cells } = await measure(requestsOf(queryCase));
    const [ours = NaN, ...theirs] = medians;
    const speedUp = Math.min(...theirs) / ours;
    speedUps.push(speedUp);
    rows.push([name, ...cells, times(speedUp), ...verdict('≥ 0.6×', speedUp >= 0.6)]);
  }
  const overall = Math.exp(mean(speedUps.map(Math.log)));
  rows.push([
    'Geometric mean',
    '',
    ...peers.map(() => ''),
    '',
    times(overall),
    ...verdict('≥ 2.5×', overall >= 2.5),
  ]);
  return {
    caption,
    columns: [
      'Query',
      'kubetide',
      ...peers.map(({ name }) => name),
      'Runs',
      'Faster peer / ours',
      'Target',
      'Result',
    ],
    rows,
  };
}
