// The kubelet's series that kubetide knows from the API server's objects.
import { chooseAlias } from './aliases.js';
import { CADVISOR_JOBS, KUBELET_JOBS } from './cadvisor.js';
import { countingNoSamples, passOn, sumSeries } from './derived.js';
import type { SeriesEntry } from './entry.js';
import { objectEntries } from './objects/object-entries.js';

const machine = (name: string, resource: string, help: string): SeriesEntry => ({
  name: `machine_${name}`,
  type: 'gauge',
  help,
  async read(read) {
    const job = chooseAlias(read.matchers, 'job', CADVISOR_JOBS);
    const capacities = await read.select('kube_node_status_capacity', passOn(read, ['node'], { resource }));
    return capacities.map(({ labels: { node = '' }, ...samples }) => ({
      ...samples,
      labels: { job, metrics_path: '/metrics/cadvisor', instance: node, node },
    }));
  },
});

/** Each is 1 for a pod or container, and is summed by node. */
const RUNNING = objectEntries(
  'kubelet_running',
  { kind: 'Pod', label: 'pod' },
  {
    pods: [
      'The pods on the node whose phase is Running.',
      ({ own: { node }, common }) => (node ? [[common.phase === 'Running', { node }]] : []),
    ],
    containers: [
      'The containers that run on the node.',
      ({ own: { node }, common: { containers = [], initContainers = [] } }) => {
        const running = [...containers, ...initContainers].filter(
          ({ status }) => status?.state === 'running',
        );
        return node ? [[running.length, { node, container_state: 'running' }]] : [];
      },
    ],
  },
).map((entry): SeriesEntry => ({
  ...entry,
  async read(read) {
    const job = chooseAlias(read.matchers, 'job', KUBELET_JOBS);
    const pods = await entry.read(countingNoSamples(read).with({ matchers: passOn(read, ['node']) }));
    return sumSeries(read, pods, ({ node = '', container_state }) => ({
      job,
      metrics_path: '/metrics',
      instance: node,
      node,
      ...(container_state && { container_state }),
    }));
  },
}));

export const MACHINE_SERIES: readonly SeriesEntry[] = [
  machine('cpu_cores', 'cpu', "The node's logical CPU cores."),
  machine('memory_bytes', 'memory', "The node's memory, in bytes."),
  ...RUNNING,
];
