// Past rounds with known values, and the plain arithmetic that the server's answers are held against.
import { ClusterRegistry } from '#core/clusters';
import { Backfill } from '#core/collection';
import { Maintenance } from '#core/storage';
import { podStats, summary } from './objects.js';

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;

/**
 * A paused cluster whose past is `podsAt(time)`: a list of { name, node, memory, limit?, workload? }. A node fails
 * while `fails(node, time)`. `samples` gets every value that a query should be able to see.
 */
export async function clusterWithPast(
  fleet,
  { name = 'past', nodes = ['a'], podsAt, cadvisorAt, fails = () => false },
) {
  const cluster = await fleet.cluster(name, { nodes });
  await cluster.register({ enabled: false });
  const samples = [];

  const moment = (time, seconds) => {
    const pods = podsAt(time).filter(({ node }) => !fails(node, time));
    for (const pod of pods) samples.push({ ...pod, time, seconds });
    const facts = {
      labelsOf: () => null,
      pod(_namespace, podName) {
        const { limit = null, workload } = pods.find((pod) => pod.name === podName);
        const owner = workload ? { kind: 'Deployment', name: workload } : { kind: 'Pod', name: podName };
        return {
          labels: {},
          hostNetwork: false,
          finished: false,
          containers: new Map(),
          limits: { memoryBytes: limit },
          workload: { ...owner, certain: true },
        };
      },
    };
    const summaryOf = (node) =>
      fails(node, time)
        ? null
        : summary(
            time,
            pods.filter((pod) => pod.node === node).map((pod) => podStats(pod.name, time, pod)),
          );
    return {
      facts,
      summaryOf,
      cadvisorOf: (node) => cadvisorAt?.(time, node),
      nodes: nodes.map((node) => ({ name: node, uid: node, labels: {}, windows: false, capacityCores: 4 })),
    };
  };

  return Object.assign(cluster, {
    samples,
    /** Stores rounds, with all the upkeep that would have been due by `end`, and sets the clock to that. */
    async live(start, end, intervalMs) {
      const registered = await fleet.app.nest.get(ClusterRegistry).find(Number(cluster.id));
      fleet.clock.time = end;
      await fleet.app.nest
        .get(Backfill)
        .storeMetrics(registered, { start, end, intervalMs }, (time) => moment(time, intervalMs / 1000));
    },
  });
}

/** Two passes: one releases, and the next drops. */
export async function upkeep(fleet, time = fleet.clock.now()) {
  fleet.clock.time = time;
  for (let pass = 0; pass < 2; pass++) await fleet.app.nest.get(Maintenance).run(time);
}

/** Of samples { time, seconds, value }, oldest first. */
export function statisticsOf(samples) {
  if (samples.length === 0) return { AVERAGE: null, MIN: null, MAX: null, LATEST: null, TOTAL: null };
  const values = samples.map(({ value }) => value);
  const total = samples.reduce((sum, { value, seconds }) => sum + value * seconds, 0);
  const seconds = samples.reduce((sum, sample) => sum + sample.seconds, 0);
  return {
    AVERAGE: total / seconds,
    MIN: Math.min(...values),
    MAX: Math.max(...values),
    LATEST: values.at(-1),
    TOTAL: total,
  };
}
