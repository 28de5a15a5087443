// The kubelet's series that kubetide knows from the API server's objects.
import { parseQuantity } from '#platform/common';
import { chooseAlias } from './aliases.js';
import { CADVISOR_JOBS, KUBELET_JOBS } from './cadvisor.js';
import { countingNoSamples, passOn, sumSeries } from './derived.js';
import type { SeriesEntry } from './entry.js';
import { objectEntries, type Definition } from './objects/object-entries.js';
import type { ObjectPeriod } from './objects/object-history.js';

/** A kubelet takes its node's capacity from cAdvisor. A virtual node has no machine. */
const capacity = (help: string, resource: string): Definition<ObjectPeriod<'Node'>> => [
  help,
  ({ name, common }, { matchers }) => {
    const job = chooseAlias(matchers, 'job', CADVISOR_JOBS);
    const labels = { job, metrics_path: '/metrics/cadvisor', instance: name };
    return common.virtual ? [] : [[parseQuantity(common.capacity?.[resource]), labels]];
  },
];

/** Each has a value for each pod, which is summed by node. */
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
  ...objectEntries(
    'machine',
    { kind: 'Node', label: 'node' },
    {
      cpu_cores: capacity("The node's logical CPU cores.", 'cpu'),
      memory_bytes: capacity("The node's memory, in bytes.", 'memory'),
    },
  ),
  ...RUNNING,
];
