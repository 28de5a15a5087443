// Two clusters in which every kind of object is relabelled, and the plain arithmetic that groups are held against.
import { ClusterRegistry } from '#core/clusters';
import { Backfill } from '#core/collection';
import { MINUTE } from './manual-clock.js';
import { MIB, podStats, summary } from './objects.js';

export const INTERVAL = 20 * MINUTE;
/** A time in March 2026, such as '03T01:20'. */
export const march = (text) => Date.parse(`2026-03-${text}:00Z`);

/** Returns a function from a time to the value that applied: changing(first, time, second, time, third). */
const changing =
  (first, ...changes) =>
  (time) =>
    changes.findLast((_, index) => index % 2 === 1 && march(changes[index - 1]) <= time) ?? first;

const POOL = 'karpenter.sh/nodepool';
const CLUSTERS = {
  east: changing({ env: 'test' }, '03T01:10', { env: 'prod' }),
  west: changing({ env: 'prod' }),
};
const NODES = {
  a: changing({ [POOL]: 'general', zone: 'one' }),
  b: changing({ [POOL]: 'general', zone: 'two' }, '03T00:40', { [POOL]: 'spot', zone: 'two' }),
  c: changing({ constructor: '' }, '03T23:00', { [POOL]: 'spot' }),
};
const NAMESPACES = {
  shop: changing({ team: 'retail' }, '03T02:20', { team: 'sales' }, '04T00:20', { team: 'retail' }),
  lab: changing({}, '02T23:20', { team: 'research' }),
};
const WORKLOADS = {
  web: changing({ team: 'front' }, '03T01:40', {}, '03T22:40', { team: 'core' }),
  api: changing({ tier: 'back' }),
  db: changing({ tier: 'back', team: '' }),
};
const PODS = [
  { name: 'web-1', workload: 'web', node: 'a', limit: 900 },
  { name: 'web-2', workload: 'web', node: 'b', limit: 800, until: '03T22:20' },
  {
    name: 'api-1',
    workload: 'api',
    node: 'b',
    limit: 700,
    labels: changing({ team: 'core' }, '03T00:20', { team: 'pay' }),
  },
  { name: 'api-2', workload: 'api', node: 'c', from: '03T00:40', labels: changing({ team: 'pay' }) },
  { name: 'db-1', workload: 'db', node: 'c', namespace: 'lab', limit: 600 },
  { name: 'bare', workload: null, node: 'a', limit: 500, from: '02T23:40', until: '04T00:40' },
];

/** The rounds of each cluster. The second misses an hour of those that the first has. */
const SPANS = [
  ['east', '02T22:00', '03T01:00'],
  ['west', '02T23:00', '03T01:00'],
  ['east', '03T01:00', '03T03:00'],
  ['west', '03T02:00', '03T03:00'],
  ['east', '03T22:00', '04T01:40'],
  ['west', '03T22:00', '04T01:40'],
];

function podsAt(cluster, time) {
  const round = time / INTERVAL;
  return PODS.map(({ namespace = 'shop', labels = () => ({}), limit, ...pod }, index) => ({
    ...pod,
    cluster,
    time,
    namespace,
    labels: labels(time),
    workingSetBytes: MIB * (10 + ((round * (2 * index + 3) + cluster.charCodeAt(0)) % 97)),
    rssBytes: MIB * (1 + ((round * (index + 5)) % 7)),
    requestBytes: MIB * 50 * (index + 1),
    limitBytes: limit ? MIB * limit : null,
  })).filter(({ from = '01T00:00', until = '09T00:00' }) => march(from) <= time && time < march(until));
}

function snapshotOf(pods, time) {
  const statsOf = ({ name, namespace, workingSetBytes, rssBytes }) => {
    const stats = podStats(name, time, { namespace, memory: workingSetBytes });
    for (const { memory } of [stats, ...stats.containers]) memory.rssBytes = rssBytes;
    return stats;
  };
  return {
    nodes: Object.entries(NODES).map(([name, labels]) => ({
      name,
      uid: name,
      labels: labels(time),
      windows: false,
      capacityCores: 4,
      allocatable: { cpuCores: 4 },
    })),
    summaryOf: (node) => summary(time, pods.filter((pod) => pod.node === node).map(statsOf)),
    facts: {
      labelsOf: ({ level, name }) => (level === 'NAMESPACE' ? NAMESPACES : WORKLOADS)[name]?.(time) ?? null,
      pod(_namespace, name) {
        const { labels, workload, requestBytes, limitBytes } = pods.find((pod) => pod.name === name);
        return {
          labels,
          hostNetwork: false,
          finished: false,
          containers: new Map(),
          requests: { memoryBytes: requestBytes },
          limits: { memoryBytes: limitBytes },
          workload: { kind: workload ? 'Deployment' : 'Pod', name: workload ?? name, certain: true },
        };
      },
    },
  };
}

/** Returns the value that a pod's sample has for a key of `by`. */
export function valueOf(pod, key) {
  const { time } = pod;
  const [kind, label] = key.split(':');
  const own = (labels) => (labels && Object.hasOwn(labels, label) ? labels[label] : null);
  if (kind === 'cluster-label') return own(CLUSTERS[pod.cluster](time));
  if (kind === 'node-label') return own(NODES[pod.node](time));
  if (kind === 'pool') return NODES[pod.node](time)[POOL] ?? null;
  if (kind !== 'label') return pod[kind];
  return own(WORKLOADS[pod.workload]?.(time)) || own(pod.labels) || own(NAMESPACES[pod.namespace](time));
}

/** Stores the past, and returns every pod's sample in every round, with a function that stores more. */
export async function labelledPast(fleet) {
  const toList = (labels) => Object.entries(labels).map(([key, value]) => ({ key, value }));
  const clusters = {};
  for (const [name, labels] of Object.entries(CLUSTERS)) {
    clusters[name] = await fleet.cluster(name);
    await clusters[name].register({ enabled: false, labels: toList(labels(0)) });
  }
  fleet.clock.time = march('03T01:10');
  await clusters.east.update({ labels: toList(CLUSTERS.east(fleet.clock.time)) });

  const samples = [];
  async function store(name, from, until) {
    const registered = await fleet.app.nest.get(ClusterRegistry).find(Number(clusters[name].id));
    const span = { start: march(from), end: march(until), intervalMs: INTERVAL };
    fleet.clock.time = Math.max(fleet.clock.time, span.end);
    await fleet.app.nest.get(Backfill).storeMetrics(registered, span, (time) => {
      const pods = podsAt(name, time);
      samples.push(...pods);
      return snapshotOf(pods, time);
    });
  }
  for (const span of SPANS) await store(...span);
  return { clusters, samples, store };
}
