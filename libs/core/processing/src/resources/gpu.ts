import { Resource } from '../fields.js';
import { COMPUTE_LEVELS, NODE_LEVELS, NODES_ONLY, requestOfAllocatable } from './shared.js';

export const gpu = new Resource(
  'gpu',
  'GPUs, from extended resources such as nvidia.com/gpu. This is allocation, not utilization. GPUs from ResourceClaims are not counted, so a total with such a claim is null instead of 0. Null for a cluster, node, pod or container that has never had any, and for everything in such a cluster.',
  COMPUTE_LEVELS,
  [
    {
      kind: 'setting',
      id: 16,
      name: 'requestGpus',
      label: 'GPU request',
      unit: 'gpus',
      ranked: true,
      scale: 1e6,
      from: 'requests',
      description: 'GPUs requested, whether they are busy or not. A MIG slice or a shared GPU is a fraction.',
    },
    {
      kind: 'setting',
      id: 17,
      name: 'allocatableGpus',
      label: 'GPU allocatable',
      unit: 'gpus',
      levels: NODE_LEVELS,
      scale: 1e6,
      from: 'allocatable',
      description: `GPUs that are allocatable to pods, which excludes unhealthy ones. ${NODES_ONLY}`,
    },
    requestOfAllocatable(18, 'GPU', 'requestGpus', 'allocatableGpus'),
  ],
);
