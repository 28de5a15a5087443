import { Resource } from '../fields.js';
import { COMPUTE_LEVELS, NODE_LEVELS, NODES_ONLY, requestOfAllocatable } from './shared.js';

export const gpu = new Resource(
  'gpu',
  'GPUs, from extended resources such as nvidia.com/gpu. This is allocation, not utilization. Null for a node, pod or container without GPUs, and in a cluster that has never had any.',
  COMPUTE_LEVELS,
  [
    {
      kind: 'computed',
      id: 16,
      name: 'requestGpus',
      label: 'GPU request',
      unit: 'gpus',
      ranked: true,
      scale: 1e6,
      description: 'GPUs requested, whether they are busy or not. A MIG slice or a shared GPU is a fraction.',
    },
    {
      kind: 'computed',
      id: 17,
      name: 'allocatableGpus',
      label: 'GPU allocatable',
      unit: 'gpus',
      levels: NODE_LEVELS,
      scale: 1e6,
      description: `GPUs that are allocatable to pods, which excludes unhealthy ones. ${NODES_ONLY}`,
    },
    requestOfAllocatable(18, 'GPU', 'requestGpus', 'allocatableGpus'),
  ],
);
