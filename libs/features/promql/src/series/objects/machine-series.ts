import { parseQuantity } from '#platform/common';
import { chooseAlias } from '../aliases.js';
import { CADVISOR_JOBS } from '../cadvisor.js';
import { objectEntries, type Definition } from './object-entries.js';
import type { ObjectPeriod } from './object-history.js';

/** A kubelet takes its node's capacity from cAdvisor. A virtual node has no machine. */
const capacity = (help: string, resource: string): Definition<ObjectPeriod<'Node'>> => [
  help,
  ({ name, common }, { matchers }) => {
    const job = chooseAlias(matchers, 'job', CADVISOR_JOBS);
    const labels = { job, metrics_path: '/metrics/cadvisor', instance: name };
    return common.virtual ? [] : [[parseQuantity(common.capacity?.[resource]), labels]];
  },
];

export const MACHINE_SERIES = objectEntries(
  'machine',
  { kind: 'Node', label: 'node' },
  {
    cpu_cores: capacity("The node's logical cores.", 'cpu'),
    memory_bytes: capacity("The node's memory.", 'memory'),
  },
);
