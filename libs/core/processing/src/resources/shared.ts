import type { DetailField, RatioField } from '../fields.js';
import { Level } from '../level.js';

/** Nodes, and their total. */
export const NODE_LEVELS = [Level.CLUSTER, Level.NODE];
/** Containers and pods, and their totals. */
export const POD_LEVELS = [Level.NAMESPACE, Level.WORKLOAD, Level.POD, Level.CONTAINER];
/** Everything that uses CPU and memory, which is every level but PVCs. */
export const COMPUTE_LEVELS = [...NODE_LEVELS, ...POD_LEVELS];

// These phrases recur in descriptions.
export const LIMIT_RULE =
  'Null if any container has no limit. For a node or cluster, the sum of the limits that are set.';
export const NODES_ONLY = 'Nodes and clusters only. Virtual nodes have none.';
export const FROM_CADVISOR = 'From cAdvisor.';
export const FRACTION = 'as a fraction (1 is 100%)';

/** Declares how full a node or cluster is for the scheduler. */
export function requestOfAllocatable(id: number, resource: string, of: string, to: string): RatioField {
  return {
    kind: 'ratio',
    id,
    scale: 1e9,
    name: 'requestOfAllocatable',
    label: `${resource} request of allocatable`,
    of,
    to,
    addedLater: true,
    description: `The ${resource} request divided by what is allocatable, ${FRACTION}. At 1, no more can be scheduled. ${NODES_ONLY}`,
  };
}

/**
 * Declares a metric of pressure stall information (PSI), read from `section` of the kubelet's summary. `some` is the
 * time in which at least one task waited, and `full` is the time in which all tasks did.
 */
export function pressure(
  id: number,
  section: string,
  tasks: 'some' | 'full',
  waitedFor: string,
): DetailField {
  const isFull = tasks === 'full';
  return {
    kind: 'detail',
    id,
    name: isFull ? 'fullPressureFraction' : 'pressureFraction',
    label: `${waitedFor} pressure${isFull ? ' (all tasks)' : ''}`,
    unit: 'fraction',
    path: [section, 'psi', tasks, 'avg60'],
    divisor: 100,
    scale: 1e4,
    worstMember: true,
    levels: COMPUTE_LEVELS,
    description: `The share of the last minute in which ${isFull ? 'all' : 'some'} tasks waited for ${waitedFor} (PSI), ${FRACTION}. A total reports its highest member. Null where the node's kernel or kubelet does not measure it.`,
  };
}
