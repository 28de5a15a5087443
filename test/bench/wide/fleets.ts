import { SimulatedCluster } from '#simulator';
import { tempFolder } from '../harness/folders.js';
import { progress } from '../harness/report.js';
import { floorTo, HOUR, MINUTE } from '../harness/time.js';
import { loadPast } from '../loading/past.js';
import type { FleetName, Options } from '../options.js';
import { containerPathsIn, type ContainerPath } from '../queries/components.js';
import { startKubetide, type Kubetide } from '../systems/kubetide.js';
import { runSimulator } from '../systems/simulator.js';

interface FleetSize {
  clusters: number;
  nodes: number;
  shortPods?: number;
  /** The history is sparse, so that it loads in about half a minute. */
  history: { lengthMs: number; intervalMs: number };
}

export const FLEETS = {
  small: { clusters: 3, nodes: 5, history: { lengthMs: 26 * HOUR, intervalMs: 15 * MINUTE } },
  nodes: { clusters: 1, nodes: 1000, history: { lengthMs: 80 * MINUTE, intervalMs: 20 * MINUTE } },
  clusters: { clusters: 100, nodes: 5, history: { lengthMs: 80 * MINUTE, intervalMs: 20 * MINUTE } },
  churn: { clusters: 1, nodes: 50, shortPods: 2000, history: { lengthMs: 15 * MINUTE, intervalMs: MINUTE } },
} satisfies Record<FleetName, FleetSize>;

/** A server that has some history of simulated clusters, and is collecting them. */
export interface Fleet extends Kubetide {
  description: string;
  dataDir: string;
  /** The first cluster, with its running containers. Whatever needs one cluster uses this one. */
  cluster: { id: number; name: string; containers: ContainerPath[] };
}

/** Resolves when every cluster has finished a live round. */
export async function startFleet(name: FleetName, options: Options): Promise<Fleet> {
  const size: FleetSize = FLEETS[name];
  const { clusters: count = size.clusters, nodes = size.nodes, interval = MINUTE, messy, profile } = options;
  const { shortPods, history } = size;
  const { clusters } = await runSimulator({ clusters: count, nodes, 'short-pods': shortPods, messy });

  const dataDir = tempFolder();
  const end = floorTo(Date.now(), history.intervalMs);
  await loadPast(name, {
    dataDir,
    clusters: clusters.map((cluster) => cluster.options),
    spans: [{ start: end - history.lengthMs, end, intervalMs: history.intervalMs }],
    maintenanceAt: Date.now(),
  });

  progress('Collecting the first round');
  const server = await startKubetide({ dataDir, intervalMs: interval, clockStartsAt: Date.now(), profile });
  const { body } = await server.api.ask<{ clusters: { id: string; name: string }[] }>(
    '{ clusters { id name } }',
  );
  const idOf = (wanted: string) => Number(body.clusters.find((cluster) => cluster.name === wanted)?.id);
  for (const cluster of clusters)
    await server.api.update(idOf(cluster.name), { connection: cluster.connection, enabled: true });
  await server.child.waitFor('to collect every cluster', 5 * MINUTE, async () => {
    const live = (await server.database.rounds()).filter((round) => round.slot >= end && round.finishedAt);
    return new Set(live.map(({ clusterId }) => clusterId)).size === count;
  });

  const [first] = clusters;
  const containers = containerPathsIn(new SimulatedCluster(first.options), Date.now());
  const churn = shortPods ? `, and ${shortPods} one-minute pods a minute` : '';
  return {
    ...server,
    description: `${count} × ${nodes} nodes${churn}`,
    dataDir,
    cluster: { id: idOf(first.name), name: first.name, containers },
  };
}
