import { setTimeout as sleep } from 'node:timers/promises';
import { CadvisorMode } from '#core/clusters';
import { CadvisorSchedule } from '#core/collection';
import type { Cost } from '../harness/cost.js';
import { tempFolder } from '../harness/folders.js';
import {
  formatNumber,
  megabytes,
  NO_TARGET,
  progress,
  times,
  verdict,
  type Table,
} from '../harness/report.js';
import { SECOND } from '../harness/time.js';
import { sealingCost } from '../loading/sealing-cost.js';
import type { Options } from '../options.js';
import { startKubetide, startOfThisHour } from '../systems/kubetide.js';
import { startPrometheus } from '../systems/prometheus.js';
import {
  measureKubetide,
  measurePeer,
  requireCadvisorRates,
  type OurCost,
} from '../systems/scraping-cost.js';
import { runSimulator, scrapeConfig } from '../systems/simulator.js';
import { startVictoriaMetrics } from '../systems/victoria-metrics.js';

const WARM_UP_ROUNDS = 3;
/** Prometheus takes this long to discover its targets. */
const DISCOVERY_MS = 5 * SECOND;

/** With cAdvisor, this size has each node read every fifth round, as any large cluster has at the default interval. */
const WITH_CADVISOR = { nodes: 250, intervalMs: 20 * SECOND };
const WITHOUT_CADVISOR = { nodes: 500, intervalMs: 40 * SECOND };

/** Compares the CPU and memory that kubetide and the peers use to scrape the same nodes. */
export async function ingest(options: Options): Promise<Table[]> {
  const { cadvisor, profile } = options;
  const size = cadvisor ? WITH_CADVISOR : WITHOUT_CADVISOR;
  const { nodes = size.nodes, interval: intervalMs = size.intervalMs } = options;
  const mode = cadvisor ? CadvisorMode.AUTO : CadvisorMode.OFF;
  // Whole cycles of cAdvisor reads are measured, after the two in which kubetide stores no values yet.
  const { period } = new CadvisorSchedule(mode, nodes, intervalMs);
  const rounds = Math.ceil((options.rounds ?? 3) / period) * period;
  const warmUpRounds = Math.max(WARM_UP_ROUNDS, 2 * period + 1);
  const fewNodes = Math.ceil(nodes / 10);
  const prepare = async (nodes: number, profile?: string) => {
    const [{ clusters }, server] = await Promise.all([
      runSimulator({ nodes, uneventful: true, aligned: `${intervalMs}ms` }),
      startKubetide({ dataDir: tempFolder(), intervalMs, clockStartsAt: startOfThisHour(), profile }),
    ]);
    const [cluster] = clusters;
    return {
      cluster,
      server,
      start: () => server.api.register(cluster.name, cluster.connection, true, mode),
    };
  };
  const sealing = await sealingCost(nodes, mode);
  const [full, small] = await Promise.all([
    prepare(nodes, profile),
    // A small cluster's cAdvisor is read in every round, so its cost says nothing about growth.
    cadvisor ? undefined : prepare(fewNodes),
  ]);

  const config = await scrapeConfig(full.cluster, intervalMs, cadvisor ? period * intervalMs : undefined);
  const [prometheus, victoriaMetrics] = await Promise.all([
    startPrometheus(tempFolder(), { config }),
    startVictoriaMetrics(tempFolder(), { config }),
  ]);
  await Promise.all([full.start(), small?.start()]);
  progress(`Warming up for ${warmUpRounds} rounds`);
  await sleep(DISCOVERY_MS + warmUpRounds * intervalMs);

  progress(`Measuring ${rounds} rounds`);
  const scrapes = { nodes: nodes * rounds, ...(cadvisor && { cadvisor: (nodes * rounds) / period }) };
  const [ours, oursSmall, ...peers] = await Promise.all([
    measureKubetide(full.server, nodes, rounds, intervalMs),
    small && measureKubetide(small.server, fewNodes, rounds, intervalMs),
    measurePeer(prometheus, scrapes, rounds, intervalMs),
    measurePeer(victoriaMetrics, scrapes, rounds, intervalMs),
  ]);
  if (cadvisor) await requireCadvisorRates(full.server, nodes, 2 * intervalMs);
  const caption =
    `${nodes} nodes, over ${rounds} rounds ${intervalMs / SECOND} s apart, ` +
    (cadvisor ? `with each node's cAdvisor read in 1 round of ${period}. ` : 'without cAdvisor. ') +
    "Sealing is measured on a loaded hour; the peers' compaction is not counted.";
  return [
    comparison(caption, ours, sealing, peers),
    ...(oursSmall ? [scaling([fewNodes, nodes], oursSmall, ours)] : []),
  ];
}

function comparison(caption: string, ours: Cost, sealing: number, peers: [Cost, Cost]): Table {
  const row = (name: string, own: number, of: (peer: Cost) => number) => {
    const theirs = peers.map(of);
    const ratios = theirs.map((peer) => own / peer);
    return [
      name,
      ...[own, ...theirs].map(formatNumber),
      ...ratios.map(times),
      ...verdict('≤ 0.5× of both', Math.max(...ratios) <= 0.5),
    ];
  };
  const part = (name: string, own: number) => [
    `of which ${name}`,
    formatNumber(own),
    '',
    '',
    '',
    '',
    ...NO_TARGET,
  ];
  const { cpu, memory } = ours;
  return {
    caption,
    columns: [
      'Measurement',
      'kubetide',
      'Prometheus',
      'VictoriaMetrics',
      'Ours / Prometheus',
      'Ours / VictoriaMetrics',
      'Target',
      'Result',
    ],
    rows: [
      row('CPU seconds a round', cpu.total + sealing, (peer) => peer.cpu.total),
      part('Node', cpu.own),
      part('PostgreSQL', cpu.total - cpu.own),
      part('sealing', sealing),
      row('Memory, MB', memory.total / 1e6, (peer) => peer.memory.total / 1e6),
      part('Node', memory.own / 1e6),
    ],
  };
}

function scaling([fewNodes, nodes]: [number, number], small: OurCost, full: OurCost): Table {
  const most = (1.1 * nodes) / fewNodes;
  const row = (name: string, of: (ours: OurCost) => number, show: (value: number) => string) => {
    const ratio = of(full) / of(small);
    return [
      name,
      show(of(small)),
      show(of(full)),
      times(ratio),
      ...verdict(`≤ ${times(most)}`, ratio <= most),
    ];
  };
  return {
    caption: 'kubetide at two sizes, in the same rounds.',
    columns: ['Measurement', `${fewNodes} nodes`, `${nodes} nodes`, 'Ratio', 'Target', 'Result'],
    rows: [
      row('CPU seconds a round, without sealing', ({ cpu }) => cpu.total, formatNumber),
      row('Memory, MB', ({ memory }) => memory.total, megabytes),
      row(
        'Disk a round before sealing, MB',
        ({ diskBytes, roundsStored }) => diskBytes / roundsStored,
        megabytes,
      ),
    ],
  };
}
