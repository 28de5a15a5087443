// The recording rules of kubernetes-mixin, computed when they are read. Each has a sample for each round.
import { cpu, Level } from '#core/processing';
import type { Labels, Series } from '../engine/source.js';
import { readCounters } from './counters.js';
import { countingNoSamples, passOn, sumSeries } from './derived.js';
import type { ClusterRead, SeriesEntry } from './entry.js';
import { currentForMs, LOOKBACK_MS, withoutSamples, type Grid, type Period } from './grid.js';
import { joinEqual } from './join.js';
import { toSeries, wasMeasured, type Row } from './measured.js';
import { objectEntries } from './objects/object-entries.js';
import { resourceSamples } from './objects/samples.js';

const OF_CONTAINER = 'node_namespace_pod_container:container';
const WINDOW_MS = 300_000;
const RESOURCE_WORDS = { cpu: 'CPU', memory: 'memory' };

const rule = (name: string, help: string, read: SeriesEntry['read']): SeriesEntry => ({
  name,
  type: 'gauge',
  help,
  read,
});

/** Replaces a counter with what `rate(counter[5m])` or `irate` gives at the time of each of its samples. */
function toRates({ values, from }: Row, { times, periods }: Grid, isInstant: boolean): void {
  const known = knownIndexes(values);
  const timeOf = (sample: number) => times[from + (known[sample] as number)] as number;
  // Going backward leaves the earlier values of the counter in place.
  for (let last = known.length - 1, first = last; last >= 0; last--) {
    const index = known[last] as number;
    const time = timeOf(last);
    const sinceMs = last > 0 ? time - timeOf(last - 1) : Infinity;
    const follows = known[last - 1] === index - 1 && sinceMs < currentForMs(periods[from + index] as Period);
    if (sinceMs >= WINDOW_MS && !follows) {
      values[index] = NaN;
      continue;
    }
    first = Math.min(first, last - 1);
    while (!isInstant && first > 0 && timeOf(first - 1) > time - WINDOW_MS) first--;
    const origin = values[known[first] as number] as number;
    const sampledMs = time - timeOf(first);
    const increase = (values[index] as number) - origin;
    let covered = 1;
    const beforeMs = WINDOW_MS - sampledMs;
    if (!isInstant && beforeMs > 0) {
      // Prometheus extends a series that begins inside the window by half an interval, and never to below 0.
      const intervalMs = sampledMs / (last - first);
      const extendedMs = beforeMs < 1.1 * intervalMs ? beforeMs : intervalMs / 2;
      const toZeroMs = increase > 0 ? (sampledMs * origin) / increase : Infinity;
      covered = (sampledMs + Math.min(extendedMs, toZeroMs)) / WINDOW_MS;
    }
    values[index] = (1000 * increase * covered) / sampledMs;
  }
}

let scratch = new Int32Array(0);

/** Returns the indexes of the values that are not NaN. The next call overwrites the array. */
function knownIndexes(values: Float64Array): Int32Array {
  if (scratch.length < values.length) scratch = new Int32Array(values.length);
  let count = 0;
  for (let index = 0; index < values.length; index++)
    if (!Number.isNaN(values[index])) scratch[count++] = index;
  return scratch.subarray(0, count);
}

const cpuRule = (suffix: string, isInstant: boolean): SeriesEntry => ({
  ...rule(
    `${OF_CONTAINER}_cpu_usage_seconds_total:${suffix}`,
    `A container's cores in use, over ${isInstant ? 'the last round' : '5 minutes'}.`,
    async (read) => {
      const columns = { node: 'node', namespace: 'namespace', pod: 'pod', container: 'name' } as const;
      const found = (await read.components(Level.CONTAINER, columns))
        .filter((component) => wasMeasured(read, component))
        .map((component) => {
          const { node, namespace, pod, name: container } = component;
          return {
            component,
            labels: { node: node ?? '', namespace: namespace ?? '', pod: pod ?? '', container },
          };
        });
      if (read.labelsOnly) return found.map(({ labels }) => withoutSamples(labels));
      const rangeMs = read.hints.rangeMs + LOOKBACK_MS + WINDOW_MS;
      const wider = read.with({
        startMs: read.startMs - WINDOW_MS,
        hints: { ...read.hints, rangeMs, func: 'rate' },
      });
      const request = { resource: cpu, field: cpu.seriesField('usageCores') };
      const { grid, rows, accumulate } = await readCounters(wider, found, request);
      const series = await toSeries(grid, rows, (row) => {
        accumulate(row);
        toRates(row, grid, isInstant);
      });
      return joinEqual(series, (a, b) => a + b);
    },
  ),
  labelsKey: 'CPU rule',
});

/** These rules only add the label `node`, which the series already have. */
const memoryRule = (suffix: string): SeriesEntry => ({
  ...rule(`${OF_CONTAINER}_memory_${suffix}`, `The same as container_memory_${suffix}.`, async (read) =>
    (await read.select(`container_memory_${suffix}`, read.matchers)).filter(({ labels }) => labels.image),
  ),
  labelsKey: 'memory rule',
});

function resourceRules(resource: 'cpu' | 'memory', amounts: 'requests' | 'limits'): SeriesEntry[] {
  const metric = `kube_pod_container_resource_${amounts}`;
  const [active] = objectEntries(
    'cluster:namespace:pod',
    { kind: 'Pod', label: 'pod', identity: ({ own }) => ({ uid: own.uid }) },
    {
      [`${resource}:active:${metric}`]: [
        `The ${RESOURCE_WORDS[resource]} ${amounts} of the containers of Pending and Running pods.`,
        ({ own: { node }, common: { phase, containers = [] } }) =>
          (phase === 'Pending' || phase === 'Running' ? containers : []).flatMap((container) => {
            const quantity = container[amounts]?.[resource];
            return quantity
              ? resourceSamples({ [resource]: quantity }, { container: container.name, node })
              : [];
          }),
      ],
    },
  ) as [SeriesEntry];
  const help = `The ${RESOURCE_WORDS[resource]} ${amounts} of a namespace's Pending and Running pods.`;
  return [
    active,
    rule(`namespace_${resource}:${metric}:sum`, help, async (read) => {
      const containers = await countingNoSamples(read).select(active.name, passOn(read, ['namespace']));
      return sumSeries(read, containers, ({ namespace = '' }) => ({ namespace }));
    }),
  ];
}

/** Returns the labels of each object's owner, by the object's namespace and name. */
async function ownersOf(read: ClusterRead, metric: string, label: string): Promise<Map<string, Labels>> {
  const owners = await countingNoSamples(read).select(metric, passOn(read, ['namespace']));
  return new Map(owners.map(({ labels }) => [`${labels.namespace}/${labels[label]}`, labels]));
}

/** The mixin writes these kinds in lower case, and any other as it is. */
const LOWER_CASE = new Set(['Deployment', 'ReplicaSet', 'DaemonSet', 'StatefulSet', 'Job']);

async function readWorkloads(read: ClusterRead): Promise<Series[]> {
  const [pods, ReplicaSet, Job] = await Promise.all([
    countingNoSamples(read).select('kube_pod_owner', passOn(read, ['namespace', 'pod'])),
    ownersOf(read, 'kube_replicaset_owner', 'replicaset'),
    ownersOf(read, 'kube_job_owner', 'job_name'),
  ]);
  const owners = new Map(Object.entries({ ReplicaSet, Job }));
  const found = pods.flatMap(({ labels, ...samples }) => {
    const { namespace = '', pod = '' } = labels;
    let { owner_kind: kind = '', owner_name: workload = '' } = labels;
    if (owners.has(kind)) {
      const owner = owners.get(kind)?.get(`${namespace}/${workload}`);
      if (!owner) return [];
      if (owner.owner_kind && owner.owner_kind !== 'Pod')
        [kind, workload] = [owner.owner_kind, owner.owner_name ?? ''];
    }
    if (kind === '' || kind === 'Node') [kind, workload] = [kind === '' ? 'barepod' : 'staticpod', pod];
    const type = LOWER_CASE.has(kind) ? kind.toLowerCase() : kind;
    return [{ ...samples, labels: { namespace, pod, workload, workload_type: type } }];
  });
  return joinEqual(found);
}

async function readPlacements(read: ClusterRead): Promise<Series[]> {
  const pods = await read.select('kube_pod_info', passOn(read, ['node', 'namespace', 'pod']));
  const found = pods.flatMap(({ labels: { node, namespace = '', pod = '' }, ...samples }) =>
    node ? [{ ...samples, labels: { node, namespace, pod } }] : [],
  );
  return joinEqual(found);
}

export const RULE_SERIES: readonly SeriesEntry[] = [
  cpuRule('sum_rate5m', false),
  cpuRule('sum_rate', false),
  cpuRule('sum_irate', true),
  ...['working_set_bytes', 'rss', 'cache', 'swap'].map(memoryRule),
  ...(['cpu', 'memory'] as const).flatMap((resource) => [
    ...resourceRules(resource, 'requests'),
    ...resourceRules(resource, 'limits'),
  ]),
  rule(
    'namespace_workload_pod:kube_pod_owner:relabel',
    "Each pod's workload. The value is always 1.",
    readWorkloads,
  ),
  rule('mixin_pod_workload', 'The old name of namespace_workload_pod:kube_pod_owner:relabel.', readWorkloads),
  rule(
    'node_namespace_pod:kube_pod_info:',
    "Each scheduled pod's node. The value is always 1.",
    readPlacements,
  ),
];
