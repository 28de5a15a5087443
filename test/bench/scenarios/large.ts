import { setTimeout as sleep } from 'node:timers/promises';
import { SimulatedCluster } from '#simulator';
import { cleanUp } from '../harness/cleanup.js';
import { tempFolder } from '../harness/folders.js';
import { sendAtFixedRate, type Attempt } from '../harness/open-loop.js';
import { formatNumber, megabytes, NO_TARGET, progress, verdict, type Table } from '../harness/report.js';
import { highest, median, pick, quantile } from '../harness/statistics.js';
import { floorTo, HOUR, MINUTE, SECOND, type Span } from '../harness/time.js';
import { memoryDuring, type Usage } from '../harness/usage.js';
import { loadUnsealedHour, releaseHour } from '../loading/unsealed-hour.js';
import type { Options } from '../options.js';
import { containerPathsIn } from '../queries/components.js';
import { CPU_AND_MEMORY } from '../queries/metrics.js';
import { history } from '../queries/graphql.js';
import type { Round } from '../systems/database.js';
import { startKubetide, startOfThisHour, type Kubetide } from '../systems/kubetide.js';
import { runSimulator } from '../systems/simulator.js';

const QUERIES_PER_SECOND = 20;
/** Maintenance runs every minute after launch, so this offset makes sealing start at about the same time as a round. */
const LAUNCH_INTO_MINUTE_MS = 15 * SECOND;
/** The frames of a full hour take almost a megabyte for each node, so only this share of the nodes have them. */
const SEALED_SHARE = 1 / 4;
const API_LATENCY = '500ms';
/** Part of the simulator's reply for a node that is down. */
const FAILING_NODE = 'no route to';
const COLUMNS = ['Measurement', 'Value', 'Target', 'Result'];

/** Measures one very large cluster, first nearby and then behind a slow API server. */
export async function large(options: Options): Promise<Table[]> {
  const tables = await nearby(options);
  await cleanUp();
  return [...tables, await distant(options)];
}

async function distant({ nodes = 5000, rounds = 3, messy, profile }: Options): Promise<Table> {
  const [cluster] = (await runSimulator({ nodes, messy, latency: API_LATENCY })).clusters;
  const server = await startKubetide({ dataDir: tempFolder(), clockStartsAt: startOfThisHour(), profile });
  await server.api.register(cluster.name, cluster.connection);
  const memory = await memoryDuring(
    server.child.pid,
    server.sleepUntil(server.now() + (rounds + 2) * MINUTE),
  );
  const stored = (await server.database.rounds()).filter(({ finishedAt }) => finishedAt !== null);
  return {
    caption: `The same cluster behind an API server with ${API_LATENCY} of latency.`,
    columns: COLUMNS,
    rows: [...stored.map(roundRow), ...memoryRows(memory)],
  };
}

/** Measures round time, memory and query latency, including while an hour is sealed. */
async function nearby({ nodes = 5000, rounds = 3, messy, profile }: Options): Promise<Table[]> {
  const hour = await loadUnsealedHour(Math.ceil(nodes * SEALED_SHARE), messy);
  const [cluster] = (await runSimulator({ nodes, messy })).clusters;
  const paths = containerPathsIn(new SimulatedCluster(cluster.options), Date.now());
  const clockStartsAt = hour.loadedUntil + LAUNCH_INTO_MINUTE_MS;
  const server = await startKubetide({ dataDir: hour.dataDir, clockStartsAt, logLevel: 'debug', profile });
  await server.api.register(cluster.name, cluster.connection);

  const run = untilSealed(server, hour.loadedUntil, rounds);
  const [{ sealing, stored }, memory, attempts] = await Promise.all([
    run,
    memoryDuring(server.child.pid, run),
    sendAtFixedRate(QUERIES_PER_SECOND, server.now, run, async () => {
      const end = floorTo(server.now(), MINUTE) + MINUTE;
      const ask = history('pod', pick(paths), { start: end - HOUR, end }, CPU_AND_MEMORY);
      return (await ask(server.api)).body.length > 0;
    }),
  ]);
  return [roundsTable(nodes, stored, memory, sealing, hour.nodes), latencyTable(attempts, stored, sealing)];
}

/** Lets this many rounds run, and then has the loaded hour sealed beside those that follow. */
async function untilSealed({ child, database, now }: Kubetide, start: number, rounds: number) {
  const ticker = setInterval(() => progress(`${formatNumber((now() - start) / MINUTE)} minutes`), MINUTE);
  const liveRounds = async () => (await database.rounds()).filter(({ slot }) => slot >= start);
  try {
    await child.waitFor('to collect', (rounds + 3) * MINUTE, async () => {
      await sleep(SECOND);
      return (await liveRounds()).filter(({ finishedAt }) => finishedAt !== null).length >= rounds;
    });
    await releaseHour(database);
    const { time, ms } = await child.jsonLine<{ time: string; ms: number }>('Sealed an hour', 20 * MINUTE);
    // The log uses real time, not the shifted clock.
    const end = now() - (Date.now() - Date.parse(time));
    const sealing = { start: end - ms, end };
    const stored = await child.waitFor('to finish its round', 2 * MINUTE, async () => {
      const all = (await liveRounds()).filter(({ startedAt }) => startedAt < sealing.end);
      return all.every(({ finishedAt }) => finishedAt !== null) && all;
    });
    return { sealing, stored };
  } finally {
    clearInterval(ticker);
  }
}

const spanOf = ({ startedAt, finishedAt }: Round): Span => ({
  start: startedAt,
  end: finishedAt ?? Infinity,
});

const secondsOf = ({ start, end }: Span): number => (end - start) / SECOND;

function roundRow(round: Round, index: number): string[] {
  const readEveryNode = round.problems.every(({ message }) => message.includes(FAILING_NODE));
  return [
    `Round ${index + 1}, ${round.nodesCollected} nodes read`,
    `${formatNumber(secondsOf(spanOf(round)))} s`,
    ...verdict('every node that answers', readEveryNode),
  ];
}

function memoryRows(memory: Usage[]): string[][] {
  const peak = highest(memory.map(({ total }) => total));
  return [
    ['Peak memory', `${megabytes(peak)} MB`, ...verdict('< 2,000 MB', peak < 2e9)],
    ["Node's own peak", `${megabytes(highest(memory.map(({ own }) => own)))} MB`, ...NO_TARGET],
  ];
}

function roundsTable(
  nodes: number,
  rounds: Round[],
  memory: Usage[],
  sealing: Span,
  sealedNodes: number,
): Table {
  const later = median(rounds.slice(1).map(spanOf).map(secondsOf));
  const fullHourMinutes = ((sealing.end - sealing.start) * (nodes / sealedNodes)) / MINUTE;
  return {
    caption: `${nodes} nodes at 1m, with rollouts and failing nodes. The first round lists them and fills the catalog.`,
    columns: COLUMNS,
    rows: [
      ...rounds.map(roundRow),
      ['Median of the later rounds', `${formatNumber(later)} s`, "0.6 of 0.1.0's", 'needs a run of 0.1.0'],
      [
        `Sealing a full hour, scaled from ${sealedNodes} nodes`,
        `${formatNumber(fullHourMinutes)} min`,
        ...verdict('< 15 min', fullHourMinutes < 15),
      ],
      ...memoryRows(memory),
    ],
  };
}

function latencyTable(attempts: Attempt[], rounds: Round[], sealing: Span): Table {
  const during = (spans: Span[]) =>
    attempts.filter((attempt) => spans.some(({ start, end }) => attempt.start < end && attempt.end > start));
  const row = (name: string, chosen: Attempt[]) => {
    const latencies = chosen.map(({ start, end }) => end - start);
    const count = (wanted: Attempt['outcome']) => chosen.filter(({ outcome }) => outcome === wanted).length;
    const p99 = quantile(latencies, 0.99);
    const values = [
      chosen.length,
      count('empty'),
      count('failed'),
      median(latencies),
      p99,
      highest(latencies),
    ];
    return [name, ...values.map(formatNumber), ...verdict('p99 < 100', p99 < 100 && count('failed') === 0)];
  };
  const spans = rounds.map(spanOf);
  return {
    caption:
      `The last hour of a random pod, ${QUERIES_PER_SECOND} times a second, in ms. ` +
      `Sealing took ${formatNumber(secondsOf(sealing))} s.`,
    columns: ['During', 'Queries', 'Empty', 'Failed', 'Median', 'p99', 'Slowest', 'Target', 'Result'],
    rows: [
      row('The first round', during(spans.slice(0, 1))),
      row('Later rounds', during(spans.slice(1))),
      row('Sealing', during([sealing])),
      row('The whole run', attempts),
    ],
  };
}
