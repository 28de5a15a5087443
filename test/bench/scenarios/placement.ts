import { setTimeout as sleep } from 'node:timers/promises';
import { SimulatedCluster } from '#simulator';
import { tempFolder } from '../harness/folders.js';
import { sendAtFixedRate } from '../harness/open-loop.js';
import { formatNumber, NO_TARGET, progress, verdict, type Table } from '../harness/report.js';
import { highest, median, pick } from '../harness/statistics.js';
import { floorTo, HOUR, MINUTE, SECOND } from '../harness/time.js';
import type { Options } from '../options.js';
import { containerPathsIn } from '../queries/components.js';
import { history } from '../queries/graphql.js';
import { CPU_AND_MEMORY } from '../queries/metrics.js';
import { startKubetide, startOfThisHour } from '../systems/kubetide.js';
import { runSimulator } from '../systems/simulator.js';

const TARGET_MS = 2000;
const OTHERS_TARGET_MS = 100;
const QUERIES_PER_SECOND = 50;
/** By this time in each minute the round is over, and the objects that the last placement read are too old to reuse. */
const QUIET_FROM_MS = 45 * SECOND;

interface Pools {
  cluster: { nodePools: { nodeCount: number; removableNodes: number | null; reason: string }[] };
}

/** Measures the placements of one large cluster, and the latency of small queries meanwhile. */
export async function placement({ nodes = 1000, rounds = 3, messy, profile }: Options): Promise<Table[]> {
  // With a provider, all nodes of a cluster that is not messy are in one pool.
  const [cluster] = (await runSimulator({ nodes, messy, provider: 'eks' })).clusters;
  const paths = containerPathsIn(new SimulatedCluster(cluster.options), Date.now());
  const start = startOfThisHour();
  const { api, now, sleepUntil } = await startKubetide({
    dataDir: tempFolder(),
    clockStartsAt: start,
    profile,
  });
  const id = await api.register(cluster.name, cluster.connection);

  let result = '';
  async function place(withRecommendations: boolean): Promise<void> {
    const args = `(withRecommendations: ${withRecommendations})`;
    const { body } = await api.ask<Pools>(
      `{ cluster(id: ${id}) { nodePools { nodeCount removableNodes${args} reason${args} } } }`,
    );
    const counts = body.cluster.nodePools.map(({ nodeCount, removableNodes, reason }) => {
      if (removableNodes === null) throw new Error(reason);
      return `${formatNumber(removableNodes)} of ${formatNumber(nodeCount)}`;
    });
    if (!withRecommendations) result = counts.join(', ');
  }
  async function askForPod(): Promise<boolean> {
    const end = floorTo(now(), MINUTE) + MINUTE;
    const ask = history('pod', pick(paths), { start: end - HOUR, end }, CPU_AND_MEMORY);
    return (await ask(api)).body.length > 0;
  }

  const tasks = [
    { name: 'No placement', run: () => sleep(2 * SECOND), isPlacement: false },
    { name: 'Reading the cluster, and placing', run: () => place(false), isPlacement: true },
    { name: 'Placing again, with recommendations', run: () => place(true), isPlacement: true },
  ].map((task) => ({ ...task, times: [] as number[], others: [] as number[] }));
  for (let round = 1; round <= rounds; round++) {
    await sleepUntil(start + round * MINUTE + QUIET_FROM_MS);
    progress(`Placement ${round} of ${rounds}`);
    for (const { run, times, others } of tasks) {
      const began = now();
      const work = run().then(() => times.push(now() - began));
      const [attempts] = await Promise.all([sendAtFixedRate(QUERIES_PER_SECOND, now, work, askForPod), work]);
      if (attempts.some(({ outcome }) => outcome === 'failed')) throw new Error('A small query failed.');
      others.push(...attempts.map((attempt) => attempt.end - attempt.start));
    }
  }

  return [
    {
      caption:
        `The slowest of ${rounds} placements in ms, which found ${result} nodes removable, and the latency of ` +
        `${QUERIES_PER_SECOND} queries a second for a pod's history meanwhile.`,
      columns: ['Work', 'Placement', 'Queries, median', 'Queries, slowest', 'Target', 'Result'],
      rows: tasks.map(({ name, isPlacement, times, others }) => [
        name,
        isPlacement ? formatNumber(highest(times)) : '',
        formatNumber(median(others)),
        formatNumber(highest(others)),
        ...(isPlacement
          ? verdict(
              `< ${formatNumber(TARGET_MS)}, and queries < ${OTHERS_TARGET_MS}`,
              highest(times) < TARGET_MS && highest(others) < OTHERS_TARGET_MS,
            )
          : NO_TARGET),
      ]),
    },
  ];
}
