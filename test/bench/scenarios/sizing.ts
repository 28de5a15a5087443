import { tempFolder } from '../harness/folders.js';
import { formatNumber, megabytes, progress, type Table } from '../harness/report.js';
import { floorTo, HOUR, MINUTE, SECOND } from '../harness/time.js';
import { cpuSeconds, memoryBytes } from '../harness/usage.js';
import { loadPast, PAST_ENDS_AT, SEALED_UNTIL, servePast } from '../loading/past.js';
import { sealingCost } from '../loading/sealing-cost.js';
import type { Options } from '../options.js';
import { databaseNodes, type DatabaseNode } from '../systems/database-nodes.js';
import { startKubetide, startOfThisHour, type Kubetide } from '../systems/kubetide.js';
import { runSimulator, type ServedCluster } from '../systems/simulator.js';

/** The first round lists the objects, and the second is the first with rates. */
const WARM_UP_ROUNDS = 2;

interface Fleet {
  clusters: ServedCluster[];
  nodes: number;
  rounds: number;
  intervalMs: number;
}

/** In the result, `cpu` has the server and then each database node, in ms per cluster and round. */
async function measure(server: Kubetide, databases: DatabaseNode[], fleet: Fleet) {
  const { clusters, nodes, rounds, intervalMs } = fleet;
  for (const { name, connection } of clusters) await server.api.register(name, connection);
  const start = floorTo(server.now(), intervalMs) + (1 + WARM_UP_ROUNDS) * intervalMs;
  const end = start + rounds * intervalMs;
  progress(`Collecting clusters of ${nodes} nodes for ${formatNumber((end - server.now()) / SECOND)} s`);

  const usageAt = async (time: number) => {
    await server.sleepUntil(time);
    const own = { cpu: (await cpuSeconds(server.child.pid)).own, wal: 0, connections: 0 };
    return [own, ...(await Promise.all(databases.map((node) => node.usage())))];
  };
  const [before, after] = [await usageAt(start), await usageAt(end)];
  const memory = (await memoryBytes(server.child.pid)).own;

  const whole = (await server.database.rounds()).filter(
    ({ slot, nodesCollected }) => slot >= start && slot < end && nodesCollected >= nodes,
  );
  if (whole.length !== clusters.length * rounds)
    throw new Error(`${whole.length} of ${clusters.length * rounds} rounds were complete.`);
  const each = (name: 'cpu' | 'wal') =>
    after.map((usage, index) => (usage[name] - (before[index]?.[name] ?? NaN)) / whole.length);
  const cpu = each('cpu').map((seconds) => seconds * SECOND);
  return { cpu, wal: each('wal'), connections: after.map(({ connections }) => connections), memory };
}

async function collectionTable(options: Options): Promise<Table> {
  const {
    clusters: count = 40,
    nodes = 10,
    rounds = 3,
    interval: intervalMs = 20 * SECOND,
    databaseUrl,
    messy,
  } = options;
  const { clusters } = await runSimulator({ clusters: count, nodes, uneventful: true, messy });
  // An hour ends during the warm-up, so that partitions are created while rounds run.
  const clockStartsAt = startOfThisHour() - intervalMs;
  const server = await startKubetide({
    dataDir: tempFolder(),
    databaseUrl,
    intervalMs,
    clockStartsAt,
    profile: options.profile,
  });
  const databases = await databaseNodes(server.database, databaseUrl);
  const { cpu, wal, connections, memory } = await measure(server, databases, {
    clusters,
    nodes,
    rounds,
    intervalMs,
  });
  await server.child.stop();
  return {
    caption:
      `${count} clusters of ${nodes} nodes, with rounds ${intervalMs / SECOND} s apart. ` +
      `The server ended with ${megabytes(memory)} MB of memory.`,
    columns: ['Process', 'CPU ms a cluster and round', 'WAL kB a cluster and round', 'Connections'],
    rows: ['Server', ...databases.map(({ name }) => name)].map((name, index) => [
      name,
      formatNumber(cpu[index] ?? NaN),
      ...(index === 0 ? ['', ''] : [formatNumber((wal[index] ?? NaN) / 1000), String(connections[index])]),
    ]),
  };
}

async function diskTable({ nodes = 10, messy }: Options): Promise<Table> {
  const sealingMs = (await sealingCost(nodes)) * SECOND;
  const dataDir = tempFolder();
  await loadPast('a day', {
    dataDir,
    clusters: [{ name: 'bench', seed: 1, nodes, eventful: true, messy }],
    spans: [{ start: SEALED_UNTIL - 24 * HOUR, end: PAST_ENDS_AT, intervalMs: MINUTE }],
    maintenanceAt: PAST_ENDS_AT,
  });
  const { database } = await servePast(dataDir, undefined);
  const { frames, blocks, rollups, lasting, rest } = await database.bytes();
  return {
    caption: `A day of one cluster of ${nodes} nodes, with rollouts, in MB. Sealing takes ${formatNumber(sealingMs)} CPU ms a round.`,
    columns: ['Blocks', 'Rollups that expire with them', 'Lasting rollups', 'Unsealed frames', 'The rest'],
    rows: [[blocks, rollups - lasting, lasting, frames, rest].map(megabytes)],
  };
}

/** Measures the CPU, WAL and disk that each cluster needs. */
export async function sizing(options: Options): Promise<Table[]> {
  return [await collectionTable(options), ...(options.databaseUrl ? [] : [await diskTable(options)])];
}
