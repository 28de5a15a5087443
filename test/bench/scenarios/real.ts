import { resources } from '#core/processing';
import { tempFolder } from '../harness/folders.js';
import { formatNumber, NO_TARGET, progress, verdict, type Table } from '../harness/report.js';
import { mean } from '../harness/statistics.js';
import { HOUR, MINUTE, SECOND } from '../harness/time.js';
import { loadPast } from '../loading/past.js';
import type { Options } from '../options.js';
import { countValues } from '../queries/count-values.js';
import { startKubetide, startOfThisHour, type Kubetide } from '../systems/kubetide.js';
import { RealCluster } from '../systems/real-cluster.js';
import { requireCadvisorRates } from '../systems/scraping-cost.js';

const NAME = 'real';

type Phase = 'idle' | 'connecting' | 'collecting';

/** In percent of one core. */
type Load = Awaited<ReturnType<RealCluster['cpuSeconds']>>;

/** Measures the load that collection puts on a real cluster, and optionally the stored size of its data. */
export async function real({ rounds = 3, minutes, profile }: Options): Promise<Table[]> {
  const cluster = new RealCluster();
  const tables = [await costToCluster(cluster, rounds, profile)];
  if (minutes) tables.push(await bytesPerValue(cluster, minutes));
  return tables;
}

/**
 * Starts kubetide with the cluster paused, and waits for a whole minute. Each phase starts before that minute's round
 * is due, so each minute of collection has exactly one round.
 */
async function startOnAMinute(cluster: RealCluster, dataDir: string, profile?: string) {
  const start = startOfThisHour();
  const server = await startKubetide({ dataDir, clockStartsAt: start - 15 * SECOND, profile });
  const id = await server.api.register(NAME, { kubeconfig: cluster.kubeconfig }, false);
  await server.sleepUntil(start);
  return { server, id, start };
}

async function requireRounds({ database }: Kubetide, expected: number): Promise<void> {
  const rounds = await database.rounds();
  const whole = rounds.filter(
    ({ nodesCollected, nodesExpected }) => nodesCollected > 0 && nodesCollected === nodesExpected,
  );
  if (whole.length !== expected)
    throw new Error(`${whole.length} rounds were collected, and not ${expected}.`);
}

async function costToCluster(cluster: RealCluster, rounds: number, profile?: string): Promise<Table> {
  const nodes = await cluster.nodeNames();
  const { server, id, start } = await startOnAMinute(cluster, tempFolder(), profile);
  const loads: Record<Phase, Load[]> = { idle: [], connecting: [], collecting: [] };
  const repeated = (phase: Phase, length: number) => Array.from({ length }, () => phase);
  // cAdvisor is read between two rounds, so the minutes of collection must follow one another.
  const phases = [
    ...repeated('idle', Math.ceil(rounds / 2)),
    ...repeated('connecting', 1),
    ...repeated('collecting', rounds),
    ...repeated('idle', Math.floor(rounds / 2)),
  ];
  const read = async () => ({ at: server.now(), ...(await cluster.cpuSeconds(nodes)) });
  let before = await read();
  for (const [minute, phase] of phases.entries()) {
    progress(`Minute ${minute + 1} of ${phases.length}: ${phase}`);
    if (phase !== 'collecting') await server.api.setEnabled(id, phase === 'connecting');
    await server.sleepUntil(start + (minute + 1) * MINUTE);
    const after = await read();
    const percent = (part: keyof Load) =>
      (100 * (after[part] - before[part])) / ((after.at - before.at) / SECOND);
    loads[phase].push({ apiServer: percent('apiServer'), kubelets: percent('kubelets') });
    before = after;
  }
  const { collecting, idle } = loads;
  await requireRounds(server, rounds + 1);
  await requireCadvisorRates(server, nodes.length, MINUTE);
  await server.child.stop();

  const row = (name: string, of: (load: Load) => number, hasTarget = false) => {
    const [busy, quiet] = [mean(collecting.map(of)), mean(idle.map(of))];
    const range = [Math.min(...idle.map(of)), Math.max(...idle.map(of))].map(formatNumber).join(' to ');
    const judged = hasTarget ? verdict('< 2', busy - quiet < 2) : NO_TARGET;
    return [
      name,
      formatNumber(busy),
      `${formatNumber(quiet)} (${range})`,
      formatNumber(busy - quiet),
      ...judged,
    ];
  };
  return {
    caption: `Percent of one core in a real cluster of ${nodes.length} nodes, over ${rounds} minutes of each kind. Collection includes cAdvisor.`,
    columns: ['Process', 'Collecting at 1m', 'Idle (range)', 'Difference', 'Target', 'Result'],
    rows: [
      row('API server', ({ apiServer }) => apiServer),
      row('Kubelets', ({ kubelets }) => kubelets),
      row('Both', ({ apiServer, kubelets }) => apiServer + kubelets, true),
    ],
  };
}

async function bytesPerValue(cluster: RealCluster, minutes: number): Promise<Table> {
  const dataDir = tempFolder();
  const { server: recorder, id, start } = await startOnAMinute(cluster, dataDir);
  progress(`Recording for ${minutes} minutes`);
  await recorder.api.setEnabled(id, true);
  await recorder.sleepUntil(start + minutes * MINUTE);
  await recorder.api.setEnabled(id, false);
  await requireRounds(recorder, minutes);
  await recorder.child.stop();

  const maintenanceAt = start + HOUR + 30 * MINUTE;
  await loadPast('the recorded hour', { dataDir, clusters: [], spans: [], maintenanceAt });
  const { api, database } = await startKubetide({
    dataDir,
    clockStartsAt: maintenanceAt,
    profile: undefined,
  });
  await database.requireSealedHours(1);
  const values = await countValues(api, NAME, { start, end: start + HOUR });
  const packedBytes = async (kind: string) => {
    const sums = resources.map(({ name }) => `(SELECT coalesce(sum(length(data)), 0) FROM ${name}_${kind})`);
    return (
      (await database.rows<{ bytes: number }>(`SELECT (${sums.join(' + ')})::float8 AS bytes`))[0]?.bytes ??
      NaN
    );
  };
  const row = (name: string, bytes: number) => [name, formatNumber(bytes), formatNumber(bytes / values)];
  return {
    caption: `A sealed hour of ${minutes} rounds from the real cluster, with ${formatNumber(values)} values.`,
    columns: ['What', 'Bytes', 'Bytes a value'],
    rows: [
      row('Packed blocks', await packedBytes('block')),
      row('Packed rollups', await packedBytes('rollup')),
      row('All tables but frames, with indexes and partly empty pages', (await database.bytes()).sealed),
    ],
  };
}
