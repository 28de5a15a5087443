import { expect, test } from '@jest/globals';
import { countGpus } from './count-gpus.js';
import { podGpuDevices, toGpuDevices } from './gpu-devices.js';

const GPU = 'nvidia.com/gpu';
const MIG = 'nvidia.com/mig-3g.20gb';
const nvidia = (labels) =>
  Object.fromEntries(Object.entries(labels).map(([key, value]) => [`${GPU}.${key}`, `${value}`]));
const gke = (key, value) => ({ [`cloud.google.com/gke-${key}`]: value });

test.each([
  ['whole GPUs without labels', { [GPU]: 8 }, {}, 8],
  ['whole GPUs', { [GPU]: 4 }, nvidia({ product: 'NVIDIA-A100-SXM4-40GB', count: 4, replicas: 1 }), 4],
  ['fewer than were discovered', { [GPU]: 3 }, nvidia({ count: 4 }), 3],
  ['mixed MIG', { [GPU]: 1, [MIG]: 1, 'nvidia.com/mig-1g.5gb': 4 }, nvidia({ count: 2 }), 2],
  ['MIG with media extensions', { 'nvidia.com/mig-1g.10gb.me': 1 }, {}, 1 / 7],
  ['MIG compute instances', { 'nvidia.com/mig-1c.3g.20gb': 3 }, {}, 3 / 7],
  ['mixed MIG on an A30', { 'nvidia.com/mig-2g.12gb': 2 }, nvidia({ product: 'NVIDIA-A30' }), 1],
  ['single MIG', { [GPU]: 14 }, nvidia({ product: 'NVIDIA-A100-SXM4-40GB-MIG-1g.5gb', count: 14 }), 2],
  ['single MIG on an RTX PRO 6000', { [GPU]: 4 }, nvidia({ product: 'NVIDIA-RTX-PRO-6000-MIG-1g.24gb' }), 1],
  ['MIG on GKE', { [GPU]: 7 }, gke('gpu-partition-size', '1g.5gb'), 1],
  ['time-slicing', { [GPU]: 8 }, nvidia({ product: 'Tesla-T4-SHARED', count: 2, replicas: 4 }), 2],
  ['renamed replicas', { [GPU]: 0, [`${GPU}.shared`]: 8 }, nvidia({ count: 2, replicas: 4 }), 2],
  [
    'whole GPUs beside renamed ones',
    { [GPU]: 4, [`${GPU}.shared`]: 8 },
    nvidia({ count: 6, replicas: 4 }),
    6,
  ],
  ['replicas that the label misses', { [`${GPU}.shared`]: 50 }, nvidia({ count: 1, replicas: 1 }), 1],
  ['replicas that the plugin misses', { [GPU]: 1 }, nvidia({ count: 1, replicas: 4 }), 1],
  ['time-sliced mixed MIG', { [`${MIG}.shared`]: 6 }, { [`${MIG}.replicas`]: '3' }, 6 / 7],
  [
    'time-sliced single MIG',
    { [GPU]: 14 },
    nvidia({ product: 'H100-MIG-1g.10gb-SHARED', count: 7, replicas: 2 }),
    1,
  ],
  ['time-sharing on GKE', { [GPU]: 6 }, gke('max-shared-clients-per-gpu', '3'), 2],
  ['labels that are no numbers', { [GPU]: 2 }, nvidia({ count: 'two', replicas: '1e9' }), 2],
  ['AMD', { 'amd.com/gpu': 8 }, {}, 8],
  [
    'AMD partitions by label',
    { 'amd.com/gpu': 64 },
    { 'amd.com/gpu.compute-memory-partition': 'cpx_nps4' },
    8,
  ],
  ['AMD partitions by name', { 'amd.com/spx_nps1': 5, 'amd.com/cpx_nps1': 24 }, {}, 8],
  ['Intel', { 'gpu.intel.com/i915': 1, 'gpu.intel.com/xe': 2, 'gpu.intel.com/i915_monitoring': 1 }, {}, 3],
  [
    'a shared Intel card',
    { 'gpu.intel.com/i915': 10 },
    { 'gpu.intel.com/device-id.0300-9a49.count': '1' },
    1,
  ],
])('a node with %s', (_, capacity, labels, gpus) => {
  const gpuCapacity = toGpuDevices(capacity);
  expect(countGpus(gpuCapacity, { labels, gpuCapacity })).toBeCloseTo(gpus, 9);
});

test('an unhealthy GPU does not change the size of the replicas', () => {
  expect(countGpus({ [GPU]: 4 }, { labels: nvidia({ count: 2 }), gpuCapacity: { [GPU]: 8 } })).toBe(1);
});

test('other resources and malformed amounts are no GPUs', () => {
  const others = {
    cpu: '4',
    'nvidia.com/gpumem': '3000',
    'gpu.intel.com/millicores': '500',
    'nvidia.com/hostdev': '1',
  };
  for (const list of [others, null, 'x', { [GPU]: '-1' }, { [GPU]: 'many' }, { [GPU]: '1E' }])
    expect(toGpuDevices(list)).toBeNull();
});

test('a pod reserves the peak of each resource, as the scheduler counts it', () => {
  const container = (name, limits, restartPolicy?) => ({ name, resources: { limits }, restartPolicy });
  const { pod, containers } = podGpuDevices({
    spec: {
      initContainers: [
        container('sidecar', { [GPU]: '1' }, 'Always'),
        container('warm', { [GPU]: '4', [MIG]: '1' }),
      ],
      containers: [
        container('main', { [GPU]: '2' }),
        container('small', { [MIG]: '2' }),
        container('logs', { cpu: '1' }),
      ],
    },
  });
  expect(pod).toEqual({ [GPU]: 5, [MIG]: 2 });
  expect([...containers.keys()]).toEqual(['sidecar', 'warm', 'main', 'small']);
  expect(podGpuDevices({ spec: { containers: [container('main', { [GPU]: '0' })] } })).toBeNull();
});
